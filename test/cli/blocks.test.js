import assert from "node:assert/strict";
import { mkdirSync, readFileSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readImage, readPoints, writeImage } from "voxkiln/io";
import { filesOf, folderWith } from "../io/folders.js";
import { assertArraysClose, assertArraysEqual } from "../support/assertions.js";
import { smoothNoise } from "../support/generators.js";
import { fromPoints } from "../support/host-arrays.js";
import { SLOW } from "../support/tiers.js";
import { RESULT_FILES, SLOW_ON_UNIX, sandbox, UNIX_ONLY, withoutProgress } from "./support.js";

const RUN = "out/unfinished.voxkiln";
const SPOTS = "spots in.tif --sigma 1 --threshold 600";
const IN_BLOCKS = `${SPOTS} --memory 6M -o out`;

const blobs = (seed, shape = [30, 90, 100]) => ({
  ...smoothNoise(shape, { seed, dtype: "uint16", low: 0, high: 1000 }),
  spacing: [2, 0.5, 0.5],
  unit: "µm",
});

async function withInput(t, shape) {
  const box = sandbox(t);
  await box.save("in.tif", blobs(1, shape));
  return {
    ...box,
    assertSameFiles(names) {
      for (const name of names)
        assert.ok(readFileSync(box.path(`out/${name}`)).equals(readFileSync(box.path(`whole/${name}`))), name);
    },
    keptBlocks: () => box.list(RUN).filter((name) => /^objects-.*\.bin$/.test(name)),
    assertUnfinished: () =>
      assert.deepEqual(
        box.list("out").filter((name) => RESULT_FILES.includes(name)),
        [],
      ),
  };
}

test("spots in blocks writes the files of a run in memory", async (t) => {
  const { succeeds, json, list, assertSameFiles } = await withInput(t, [30, 170, 190]);
  succeeds("spots in.tif --sigma 1 -o whole");
  succeeds("spots in.tif --sigma 1 --memory 40M --device cpu,cpu -o out");
  assert.deepEqual(list("out"), RESULT_FILES);
  assertSameFiles(["labels.tif", "objects.csv"]);
  const [{ blocks, timings: _, ...record }, { timings: __, ...wanted }] = [
    json("out/run.json"),
    json("whole/run.json"),
  ];
  assert.deepEqual(record, wanted);
  assert.ok(blocks.count > 2 && record.count > 50);
  assert.deepEqual(blocks.uncertain, { labels: [], boxes: [] });
});

test("particles in blocks has the same surfaces", SLOW, async (t) => {
  const { succeeds, json, path, assertSameFiles } = await withInput(t);
  const command = "particles in.tif --threshold 680 --no-split --surface-points --mesh";
  succeeds(`${command} -o whole`);
  succeeds(`${command} --memory 6M -o out`);
  assert.ok(json("out/run.json").blocks.count > 1);
  assertSameFiles(["labels.tif", "surface-points.ply"]);
  const [mesh, wanted] = await Promise.all(["out", "whole"].map((folder) => readPoints(path(`${folder}/meshes.ply`))));
  assert.deepEqual([mesh.faces, mesh.attributes.label], [wanted.faces, wanted.attributes.label]);
  const positionsOf = ({ positions }) => ({ data: positions, shape: [positions.length], dtype: "float32" });
  assertArraysClose(positionsOf(mesh), positionsOf(wanted), 1e-6);
});

test("--format zarr holds the labels of labels.tif, whole or in blocks", async (t) => {
  const { succeeds, path, list } = await withInput(t);
  succeeds(`${SPOTS} -o whole`);
  const wanted = await readImage(path("whole/labels.tif"));
  for (const command of [`${SPOTS} -o out`, IN_BLOCKS]) {
    succeeds(`${command} --format zarr --force`);
    const labels = await readImage(path("out/labels.ome.zarr"));
    assertArraysEqual(labels, wanted);
    assert.deepEqual([labels.spacing, labels.unit], [wanted.spacing, "micrometer"]);
    assert.deepEqual(
      list("out").filter((name) => !name.includes("/")),
      ["labels.ome.zarr", ...RESULT_FILES.slice(1)],
    );
  }
  succeeds("view out --no-open -o out.html");
});

test("a run that is stopped resumes with the blocks that it kept", UNIX_ONLY, async (t) => {
  const { succeeds, run, path, list, keptBlocks, assertUnfinished, assertSameFiles } = await withInput(t);
  succeeds(`${SPOTS} -o whole`);
  assert.equal(run(IN_BLOCKS, { fault: "killAtBlock" }).signal, "SIGKILL");
  assertUnfinished();
  const [damaged, ...kept] = keptBlocks().map((name) => path(`${RUN}/${name}`));
  assert.equal(kept.length, 2);
  const identities = () => kept.map((name) => statSync(name).ino);
  const before = identities();
  // As after a power cut.
  truncateSync(damaged, 100);

  const full = run(IN_BLOCKS, { fault: "fullDiskAtBlock" });
  assert.equal(full.status, 1);
  assert.match(withoutProgress(full.stderr).at(-1), /unfinished\.voxkiln.*disk is full/);
  assert.notEqual(run(IN_BLOCKS, { fault: "interruptAtBlock" }).status, 0);
  assert.equal(run(IN_BLOCKS, { fault: "killWriting" }).signal, "SIGKILL");
  assertUnfinished();
  assert.deepEqual(identities(), before);

  assert.match(run(IN_BLOCKS).stderr, /resuming the run in out.unfinished\.voxkiln/);
  assert.deepEqual(list("out"), RESULT_FILES);
  assertSameFiles(["labels.tif", "objects.csv"]);
});

test("an unfinished run is not mixed with another", SLOW_ON_UNIX, async (t) => {
  const { succeeds, fails, run, save, assertSameFiles } = await withInput(t);
  run(IN_BLOCKS, { fault: "killAtBlock" });
  fails(`${IN_BLOCKS} --min-distance 2`, 1, /unfinished run with other parameters.*--force/);
  fails(`${IN_BLOCKS} --memory 3M`, 1, /unfinished run in blocks of .* need more memory/);
  await save("in.tif", blobs(2));
  fails(IN_BLOCKS, 1, /unfinished run of another input/);
  succeeds(`${IN_BLOCKS} --force`);
  succeeds(`${SPOTS} -o whole`);
  assertSameFiles(["labels.tif", "objects.csv"]);
});

test("several images resume at the one that was stopped", SLOW_ON_UNIX, async (t) => {
  const { succeeds, fails, run, save, path, list, assertSameFiles } = await withInput(t);
  await save("small.tif", blobs(2, [4, 20, 20]));
  const command = IN_BLOCKS.replace("in.tif", "small.tif in.tif");
  succeeds(command.replace("--memory 6M -o out", "-o whole"));
  assert.equal(run(command, { fault: "killAtBlock" }).signal, "SIGKILL");
  const { ino } = statSync(path("out/small/labels.tif"));
  fails(`${command} --min-distance 2`, 1, /small.labels\.tif already exists/);
  assert.match(run(command, { fault: "fullDiskAtBlock" }).stderr, /1 of 2 images failed\. The same command goes on/);
  assert.ok(!list("out").includes("objects.csv"));
  succeeds(command);
  assert.equal(statSync(path("out/small/labels.tif")).ino, ino);
  assert.deepEqual(list("out"), list("whole"));
  assertSameFiles(["objects.csv", "in/labels.tif"]);
});

test("a result or a log within the input's folder is no change of the input", SLOW_ON_UNIX, async (t) => {
  const { run, fails, save, path } = sandbox(t);
  const slice = (seed) => smoothNoise([200, 200], { seed, dtype: "uint16", low: 0, high: 1000 });
  mkdirSync(path("slices"));
  for (const z of [0, 1]) await save(`slices/z${z}.tif`, slice(z));
  await save("in.zarr", slice(2));
  const commandFor = (input) => `spots ${input} --sigma 1 --threshold 600 --memory 1M -o ${input}/found/out`;
  for (const input of ["slices", "in.zarr"]) {
    assert.equal(run(commandFor(input), { fault: "killAtBlock" }).signal, "SIGKILL");
    writeFileSync(path("slices/job.log"), input);
    assert.match(run(commandFor(input), { fault: "killAtBlock" }).stderr, /resuming/);
  }
  await save("slices/z1.tif", slice(3));
  fails(commandFor("slices"), 1, /another input/);
  await save("other.zarr", slice(3));
  writeFileSync(path("in.zarr/0/c/0/0"), readFileSync(path("other.zarr/0/c/0/0")));
  fails(commandFor("in.zarr"), 1, /another input/);
});

test("a change in another file of an OME-TIFF is a change of the input", SLOW_ON_UNIX, (t) => {
  const { run, fails } = sandbox(t);
  const files = filesOf("ome-tiff");
  const folder = folderWith(t, files);
  const [first, second] = Object.keys(files).map((name) => join(folder, name));
  const command = ["particles", first, ..."--labels --channel 0 --memory 3K -o out".split(" ")];
  assert.equal(run(command, { fault: "killWriting" }).signal, "SIGKILL");
  utimesSync(second, 1, 1);
  fails(command, 1, /another input/);
});

test("a corrupt chunk is named, and the blocks before it are kept", SLOW, async (t) => {
  const { run, path, list, keptBlocks, assertUnfinished } = await withInput(t);
  await writeImage(path("in.ome.zarr"), smoothNoise([4, 200, 1200], { seed: 1, dtype: "uint16", low: 0, high: 1000 }));
  const chunk = list("in.ome.zarr").findLast((name) => name.startsWith("0/c/"));
  writeFileSync(path(`in.ome.zarr/${chunk}`), "not zstd");
  const { status, stderr } = run(IN_BLOCKS.replace("in.tif", "in.ome.zarr"));
  assert.equal(status, 1);
  assert.match(stderr, /in\.ome\.zarr.*chunk \[0, 0, 2\].*damaged/);
  assert.ok(keptBlocks().length > 0);
  assertUnfinished();
});

test("objects that no halo holds are named", SLOW, async (t) => {
  const { run, save, json } = sandbox(t);
  await save(
    "ridge.tif",
    fromPoints([120, 400], "uint16", ([y, x]) => (Math.abs(y - 60) < 30 ? 500 + x - 4 * Math.abs(y - 60) : 0)),
  );
  const { status, stderr } = run("spots ridge.tif --sigma 1 --threshold 100 --memory 500K -o out");
  assert.equal(status, 0);
  assert.match(stderr, /warning: ridge\.tif: .* may be cut or counted twice: 1, 2/);
  const { count, blocks } = json("out/run.json");
  assert.equal(blocks.uncertain.labels.length, count);
});

test("NaN voxels get their warning in blocks too", SLOW, async (t) => {
  const { run, save, json } = sandbox(t);
  const image = smoothNoise([200, 200], { seed: 1, dtype: "float32", low: 0, high: 1000 });
  for (const isWarned of [false, true]) {
    if (isWarned) image.data[100] = Number.NaN;
    await save("in.tif", image);
    assert.equal(/in\.tif has NaN voxels/.test(run(`${SPOTS} --memory 1M -o out --force`).stderr), isWarned);
    assert.ok(json("out/run.json").blocks.count > 1);
  }
});

test("a memory that holds no block is refused", async (t) => {
  const { fails } = await withInput(t);
  fails(`${SPOTS} --memory 100K -o out`, 1, /in\.tif.*smallest block/);
  fails(`${SPOTS} --memory plenty -o out`, 2, /--memory/);
});
