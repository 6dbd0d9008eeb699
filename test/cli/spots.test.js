import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, realpathSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { decode } from "fast-png";
import { listDevices, openDevice } from "voxkiln";
import { readImage } from "voxkiln/io";
import { processImage, startReading } from "../../dist/cli/analysis/process-image.js";
import { spotsAnalysis } from "../../dist/cli/analysis/spots.js";
import { InputOpener } from "../../dist/cli/read-input.js";
import { ResultFolder } from "../../dist/cli/result-folder.js";
import { assertSpacing, checksum } from "../io/support.js";
import { assertNear } from "../support/assertions.js";
import { isSoftwareAdapter } from "../support/devices.js";
import { fromPoints, mapped } from "../support/host-arrays.js";
import { PYTHON, withoutPython } from "../support/python.js";
import { sum } from "../support/reductions.js";
import { NO_SAMPLE_DATA, sampleVolume } from "../support/sample-data.js";
import { SLOW } from "../support/tiers.js";
import { RESULT_FILES, sandbox, twoSpots, withoutProgress } from "./support.js";

const COLUMNS = (
  "label voxel_count volume centroid_z centroid_y centroid_x weighted_centroid_z weighted_centroid_y " +
  "weighted_centroid_x peak_z peak_y peak_x intensity_mean intensity_max intensity_sum " +
  "bbox_min_z bbox_min_y bbox_min_x bbox_max_z bbox_max_y bbox_max_x intensity_min"
).split(" ");
const PLAIN = { split: "intensity", background: false, channel: null, time: null };

test("writes labels, a table, a preview and a record that agree", async (t) => {
  const box = sandbox(t);
  const stack = { ...twoSpots(), spacing: [2, 0.5, 0.25], unit: "µm" };
  await box.save("größe 1.tif", stack);
  assert.match(
    box.succeeds(["spots", "größe 1.tif", "-o", "new/out", "--sigma", "2"]),
    /^größe 1\.tif: 2 objects .*out\n$/,
  );
  assert.deepEqual(box.list("new/out"), RESULT_FILES);

  const labels = await readImage(box.path("new/out/labels.tif"));
  assert.deepEqual(
    [labels.dtype, labels.shape, labels.spacing, labels.unit],
    ["uint16", stack.shape, stack.spacing, "µm"],
  );
  const rows = box.rows("new/out/objects.csv");
  assert.deepEqual(Object.keys(rows[0]), COLUMNS);
  assert.deepEqual(
    rows.map((row) => `${row.peak_z} ${row.peak_y} ${row.peak_x}`),
    ["8 8 10", "6 15 30"],
  );
  for (const row of rows) {
    const values = [...stack.data].filter((_, voxel) => labels.data[voxel] === row.label);
    assert.deepEqual([row.voxel_count, row.volume, row.intensity_sum], [values.length, values.length / 4, sum(values)]);
    assertNear(row.centroid_z, 2 * row.peak_z, 0.5);
  }
  assert.equal(decode(readFileSync(box.path("new/out/preview.png"))).channels, 3);

  const { threshold, noiseFloor, timings, device, ...record } = box.json("new/out/run.json");
  assert.deepEqual(record, {
    formatVersion: 1,
    voxkilnVersion: box.succeeds("--version").trim(),
    command: "spots",
    input: {
      name: "größe 1.tif",
      path: realpathSync(box.path("größe 1.tif")),
      open: {},
      shape: stack.shape,
      axes: "ZYX",
      dtype: "uint16",
      spacing: stack.spacing,
      unit: "µm",
    },
    parameters: { ...PLAIN, sigma: 2, minDistance: 3, threshold: "auto" },
    count: 2,
  });
  assert.ok(threshold > noiseFloor.background);
  assertNear(noiseFloor.noise, 5, 1);
  assert.equal(device.id, "cpu");
  assert.equal(
    Object.keys(timings).join(" "),
    "read upload size blur threshold peaks watershed measure preview write total",
  );
});

test("says what it chose, in flags that repeat the run", SLOW, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", { ...twoSpots(), spacing: [2, 0.5, 0.5], unit: "µm" });
  const printed = box.succeeds("spots a.tif -o first");
  const [, diameter, rest] = /\n {2}Chose (--diameter [\d.,]+) \(µm\) (--split \w+ --sigma [\d.,]+)\. /.exec(printed);
  assert.doesNotMatch(box.succeeds(`spots a.tif -o second ${diameter} ${rest}`), /Chose/);
  assert.equal(box.text("second/objects.csv"), box.text("first/objects.csv"));
  assert.equal(box.rows("first/objects.csv").length, 2);
});

test("takes a 2D image and each parameter, and prints the record as JSON", async (t) => {
  const box = sandbox(t);
  await box.save("flat.npy", twoSpots([24, 40]));
  const printed = JSON.parse(
    box.succeeds("spots flat.npy -o out --sigma 1,1.5 --min-distance 25 --threshold 3e2 --json"),
  );
  assert.deepEqual(printed, { ...box.json("out/run.json"), output: "out" });
  assert.deepEqual(printed.parameters, { ...PLAIN, sigma: [1, 1.5], minDistance: 25, threshold: 300 });
  assert.deepEqual([printed.count, printed.threshold, printed.noiseFloor], [1, 300, null]);
  assert.deepEqual(
    Object.keys(box.rows("out/objects.csv")[0]),
    COLUMNS.filter((name) => !name.endsWith("_z")),
  );
});

test("--channel counts from 0, and a flat channel has no objects", async (t) => {
  const box = sandbox(t);
  const { data } = twoSpots([24, 40]);
  await box.save("two.tif", { ...fromPoints([2, 24, 40], "uint16", ([c, y, x]) => c * data[40 * y + x]), axes: "CYX" });
  assert.match(box.succeeds("spots two.tif -o first --channel 0"), / 0 objects/);
  assert.match(box.text("first/objects.csv"), /^label,[^\n]*\n$/);
  assert.match(box.succeeds("spots two.tif -o second --channel 1"), / 2 objects/);
});

test("ignores other axes of length 1", SLOW, async (t) => {
  const box = sandbox(t);
  await box.save("padded.npy", { ...twoSpots(), shape: [1, 1, 16, 24, 40] });
  assert.deepEqual(JSON.parse(box.succeeds("spots padded.npy -o out --json")).input.shape, [16, 24, 40]);
});

test("70,000 objects give 32-bit labels", SLOW, async (t) => {
  const box = sandbox(t);
  const image = fromPoints([20, 140, 200], "uint8", (point) => point.every((at) => at % 2 === 0) * 9);
  await box.save("many.tif", { ...image, spacing: [2, 0.5, 0.5], unit: "µm" });
  assert.match(box.succeeds("spots many.tif -o out --sigma 0 --min-distance 1 --threshold 1"), / 70000 objects/);
  const { data, dtype, shape, spacing } = await readImage(box.path("out/labels.tif"));
  assert.deepEqual([dtype, shape, spacing, new Set(data).size], ["int32", image.shape, [2, 0.5, 0.5], 70_001]);
  assert.equal(box.rows("out/objects.csv").length, 70_000);

  await t.test("which tifffile reads", { skip: withoutPython("tifffile") }, () => {
    const script = fileURLToPath(new URL("../io/describe-files.py", import.meta.url));
    const { stdout, stderr } = spawnSync(PYTHON, [script, box.path("out/labels.tif")], { encoding: "utf8" });
    assert.equal(stderr, "");
    const expected = { convention: "ome", axes: "ZYX", spacing, unit: "µm", shape, dtype, sha256: checksum(data) };
    assert.deepEqual(JSON.parse(stdout), [expected]);
  });
});

test("subtracts the background and filters by size on request", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  const { parameters, count } = JSON.parse(
    box.succeeds("spots a.tif -o out --json --background 4,8,8 --min-size 2 --max-size 20"),
  );
  assert.deepEqual([parameters.background, parameters.minSize, parameters.maxSize, count], [[4, 8, 8], 2, 20, 0]);
});

test("device memory is back at zero after each image, good or bad", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  const job = { path: box.path("a.tif"), title: "a", folder: new ResultFolder(box.path("out"), RESULT_FILES) };
  const device = await openDevice();
  const session = { analysis: spotsAnalysis({}), flags: {}, opener: new InputOpener({}), devicesFor: () => [device] };
  t.after(() => session.opener.close());
  const runJob = () => processImage(job, startReading(job, session), session);
  assert.equal((await runJob()).record.count, 2);
  assert.equal(device.memory().liveBytes, 0);
  await assert.rejects(runJob, /already exists/);
  assert.equal(device.memory().liveBytes, 0);
});

const embryo = sampleVolume("embryo-16-nuclei.tif");
for (const { id, details } of await listDevices()) {
  const skip = embryo ? isSoftwareAdapter({ details }) && SLOW.skip : NO_SAMPLE_DATA;
  test(`finds the embryo's 16 nuclei on ${id}`, { skip }, (t) => {
    const box = sandbox(t);
    box.succeeds(["spots", embryo, "--sigma", "2", "--min-distance", "3", "-o", "out", "--device", id]);
    assert.deepEqual([box.rows("out/objects.csv").length, box.json("out/run.json").device.id], [16, id]);
  });
}

const hyperstack = sampleVolume("spots-two-channel-hyperstack.tif");
test("keeps the calibration of a real hyperstack", { skip: hyperstack ? SLOW.skip : NO_SAMPLE_DATA }, async (t) => {
  const box = sandbox(t);
  box.fails(["spots", hyperstack, "-o", "out"], 1, /2 channels: 0, 1\. Choose one with --channel/);
  box.succeeds(["spots", hyperstack, "-o", "out", "--channel", "0"]);
  const [stack, labels] = [await readImage(hyperstack), await readImage(box.path("out/labels.tif"))];
  assert.deepEqual([labels.shape, labels.unit], [[17, 88, 89], stack.unit]);
  assertSpacing(labels.spacing, stack.spacing);
  const [{ volume, voxel_count }] = box.rows("out/objects.csv");
  assertNear(volume / voxel_count, stack.spacing[0] * stack.spacing[1] * stack.spacing[2], 1e-12);
});

test("NaN voxels get one warning, and the spots away from them are found", async (t) => {
  const box = sandbox(t);
  const image = mapped(twoSpots(), "float32");
  await box.save("clean.tif", image);
  image.data[image.data.length - 40] = Number.NaN;
  await box.save("holed.tif", image);
  const { status, stderr } = box.run("spots clean.tif holed.tif -o out --sigma 1");
  assert.equal(status, 0, stderr);
  assert.match(withoutProgress(stderr).join("\n"), /^voxkiln: warning: holed\.tif has NaN voxels\.[^\n]*$/);
  assert.equal(box.rows("out/holed/objects.csv").length, 2);
});
