import assert from "node:assert/strict";
import { test } from "node:test";
import { DeviceError, OutOfMemoryError, openDevice } from "voxkiln";
import { blursDiffer, segmentationsDiffer } from "../../dist/cli/bench/agreement.js";
import { compareOn } from "../../dist/cli/bench/measure.js";
import { describeBench, tabulate } from "../../dist/cli/bench/report.js";
import { shrunkTo } from "../../dist/cli/bench/subject.js";
import { gaussianTask } from "../../dist/cli/bench/tasks.js";
import { sandbox, twoSpots } from "./support.js";

test("bench times a generated stack on the CPU alone, and writes nothing", (t) => {
  const box = sandbox(t);
  const text = box.succeeds("bench --size 12,40,48 --device cpu");
  assert.match(text, /^A generated stack: uint16, 12 x 40 x 48\n/);
  assert.match(text, /gaussian --sigma 2\n.*compute.*upload.*download.*first run.*\n {2}cpu +[\d.]+ ms +1x /);
  assert.match(text, /spots .*--sigma 2 --min-distance 3 .*: [1-9]\d* objects\n/);
  assert.match(text, /No GPU was timed\.\nOn the CPU, gaussian gets through [\d.]+ million voxels a second/);
  assert.deepEqual(box.list(), []);
});

test("bench takes the central part of a file that is too large for the memory", async (t) => {
  const box = sandbox(t);
  const [side, data] = [1024, new Uint16Array(1024 * 1024)];
  const dots = [500, 512, 524].map((at) => at * side + at);
  for (const dot of [...dots, 20 * side + 20, 1000 * side + 512]) data[dot] = 1000;
  await box.save("a.tif", { data, shape: [side, side] });
  const env = { NODE_OPTIONS: "--import=data:text/javascript,process.constrainedMemory=()=>2**20" };
  const { input, tasks } = JSON.parse(box.succeeds("bench a.tif --sigma 1 --threshold 9 --device cpu --json", { env }));
  assert.deepEqual([input.name, input.wholeShape, input.reducedFor], ["a.tif", [side, side], "memory"]);
  assert.ok(input.shape[0] === input.shape[1] && input.shape[0] < side / 2);
  assert.deepEqual([tasks[0].parameters.sigma, tasks[1].parameters.threshold, tasks[1].count], [1, 9, dots.length]);
  for (const { rows } of tasks) {
    assert.deepEqual(Object.keys(rows[0].milliseconds), ["compute", "upload", "download", "firstRun"]);
    assert.deepEqual([rows.length, rows[0].status, rows[0].speedUp], [1, "ok", { compute: 1, withTransfers: 1 }]);
  }
});

test("bench refuses bad flags and files", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots([24, 40]));
  box.fails("bench --size 0", 2, /--size.*whole number above 0/);
  box.fails("bench --channel 1", 2, /--channel needs an image/);
  box.fails("bench --size 8,8 --sigma 1,2,2", 2, /--sigma has 3 numbers.*2D/);
  box.fails("bench a.tif --size 8,8,8", 2, /--size has 3 numbers, but a\.tif is 2D/);
  box.fails("bench b.tif", 1, /b\.tif/);
  box.fails("bench --device abacus", 1, /No device matches "abacus"/);
});

test("a part keeps the short axes whole", () => {
  assert.deepEqual(shrunkTo([10, 5000, 4000], 100_999), [10, 100, 100]);
  assert.deepEqual(shrunkTo([10, 20, 30], 6000), [10, 20, 30]);
});

test("a device that is wrong, fails or lacks the memory gets no time, and the others go on", async () => {
  const cpu = await openDevice("cpu");
  const stack = twoSpots();
  const [right, wrong] = [gaussianTask(2), gaussianTask(2.1)];
  const throwing = (error) => () => Promise.reject(error);
  // The CPU plays every device. Each one's turn begins with a word to the progress bar.
  const behaviours = [
    right.run,
    wrong.run,
    (image, runs) => (runs === 0 ? right : wrong).run(image),
    throwing(new OutOfMemoryError("gaussian", "There is no room.")),
    throwing(new DeviceError("gaussian", "It was unplugged.")),
    right.run,
  ];
  let [turn, runs] = [0, 0];
  const progress = { count: ({ done }) => ([turn, runs] = [done, 0]) };
  const task = { ...right, run: (image) => behaviours[turn](image, runs++) };
  const rivals = behaviours.slice(1).map(() => ({ info: cpu }));
  const comparison = await compareOn(cpu, rivals, stack, task, progress);
  assert.equal(cpu.memory().liveBytes, 0);

  const report = describeBench(
    { path: "a.tif", header: stack },
    { shape: [8, 8, 8], reducedFor: "memory" },
    [comparison],
    [],
  );
  const { rows } = report.tasks[0];
  assert.deepEqual(
    rows.map(({ status }) => status),
    ["ok", "wrong", "wrong", "skipped", "failed", "ok"],
  );
  for (const { status, milliseconds } of rows) assert.equal(milliseconds !== undefined, status === "ok");
  assert.equal(rows[5].speedUp.compute, rows[0].milliseconds.compute / rows[5].milliseconds.compute);
  const text = tabulate(report).join("\n");
  assert.match(text, /^a\.tif: .*the central 8 x 8 x 8 of 16 x 24 x 40, since more does not fit/);
  assert.match(text, /wrong: \d+ of 15360 voxels differ.*skipped: it ran out of memory.*failed: It was unplugged/s);
});

test("blurs may differ by rounding alone", () => {
  const expected = Float32Array.of(1000, 0, Number.NaN, Infinity);
  assert.equal(blursDiffer(Float32Array.of(1000.001, 0.001, Number.NaN, Infinity), expected), undefined);
  assert.match(blursDiffer(expected.with(1, 0.1), expected), /^1 of 4/);
  assert.match(blursDiffer(expected.with(0, Number.NaN).with(2, 5), expected), /^2 of 4/);
});

test("segmentations may differ by their numbering alone", () => {
  const segmentation = (labels, volume = [2, 3]) => ({
    labels: Int32Array.from(labels),
    objects: { label: Int32Array.from(volume, (_, row) => row + 1), volume: Float64Array.from(volume) },
  });
  const faultOf = (...found) => segmentationsDiffer(segmentation(...found), segmentation([0, 1, 1, 2, 2, 2]));
  assert.equal(faultOf([0, 2, 2, 1, 1, 1], [3, 2]), undefined);
  assert.match(faultOf([0, 1, 1, 1, 1, 1], [5]), /found 1 objects, and the CPU 2/);
  assert.match(faultOf([0, 1, 1, 1, 2, 2]), /^1 of 5 voxels/);
  assert.match(faultOf([1, 1, 1, 2, 2, 2]), /^1 of 6 voxels/);
  assert.match(faultOf([0, 1, 1, 1, 1, 1]), /^3 of 5 voxels/);
  assert.match(faultOf([0, 0, 0, 0, 0, 0]), /^5 of 5 voxels/);
  assert.match(faultOf([0, 1, 1, 2, 2, 2], [2, 4]), /volume differs/);
});
