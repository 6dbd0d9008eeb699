// Labels are painted from runs that are made here, so that the volume can be large enough for threads.
import assert from "node:assert/strict";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { readImage } from "voxkiln/io";
import { paintedImage } from "../../dist/blocks/labels/paint.js";
import { paintIntoFile, paintIntoStore } from "../../dist/blocks/labels/store.js";
import { Grid } from "../../dist/blocks/plan/grid.js";
import { RunFolder } from "../../dist/blocks/run/folder.js";
import { indicesIn, wholeBox } from "../../dist/io/boxes.js";
import { planZarrLayout } from "../../dist/io/zarr/write-layout.js";
import { ZarrWriter } from "../../dist/io/zarr/write-steps.js";
import { temporaryFolder } from "../support/temporary-folder.js";

const LABELS = { type: "painted", runs: "runs", ids: "ids" };
const LARGE = { shape: [70, 500, 490], blockShape: [33, 251, 303] };

const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);
const isSame = (a, b) => Buffer.from(a.buffer, a.byteOffset, a.byteLength).equals(Buffer.from(b.buffer));

function recordOf(own, depth) {
  const [starts, values, layers] = [[], [], []];
  for (let place = 0; place < own.length; place++) {
    if (own[place] !== values.at(-1)) starts.push(place) && values.push(own[place]);
    if (place % (own.length / depth) === 0) layers.push(starts.length - 1);
  }
  return {
    starts: Int32Array.from(starts),
    values: Int32Array.from(values),
    layers: Int32Array.of(...layers, starts.length),
  };
}

/** A run whose blocks hold long and short stripes, and the volume that they make up. */
async function stripedRun(t, { shape, blockShape }) {
  const [grid, folder] = [new Grid(shape, blockShape), new RunFolder("test", temporaryFolder(t))];
  const expected = new Int32Array(sizeOf(shape));
  for (const step of ["runs", "ids"]) await folder.writeJson({}, step, "step.json");
  for (const block of grid.blocks) {
    const core = grid.boxOf(block);
    const own = new Int32Array(sizeOf(core.shape));
    for (let place = 0, stripe = block; place < own.length; stripe++) {
      const end = place + [1, 2, 3, 40, 7, 1, 1, 2 * core.shape.at(-1)][stripe % 8];
      own.fill(stripe % 5, place, end);
      place = end;
    }
    const ids = Int32Array.of(0, 70_000 + block, 0, 1 + block, 9);
    let from = 0;
    for (const first of indicesIn({ start: core.start, shape: core.shape.with(-1, 1) })) {
      const to = first.reduce((place, at, axis) => place * shape[axis] + at, 0);
      for (let x = 0; x < core.shape.at(-1); x++) expected[to + x] = ids[own[from++]];
    }
    await folder.writeRecord("runs", block, recordOf(own, core.shape[0]));
    await folder.writeRecord("ids", block, { ids });
  }
  return { context: { input: { shape, dtype: "int32", axes: "ZYX".slice(-shape.length) }, grid, folder }, expected };
}

function thinned(values, shape, factors) {
  const reduced = shape.map((length, axis) => Math.ceil(length / factors[axis]));
  const result = new Int32Array(sizeOf(reduced));
  let to = 0;
  for (const first of indicesIn(wholeBox(reduced.with(-1, 1)))) {
    const from = first.reduce((place, at, axis) => place * shape[axis] + at * factors[axis], 0);
    for (let x = 0; x < reduced.at(-1); x++) result[to++] = values[from + x * factors.at(-1)];
  }
  return result;
}

test("painting takes every so many voxels along each axis, also of blocks that have none", async (t) => {
  const cuts = [
    [[101], [7], [[1], [4], [16]]],
    [
      [37, 90],
      [5, 41],
      [
        [1, 1],
        [8, 2],
        [2, 64],
      ],
    ],
    [
      [19, 23, 70],
      [3, 9, 33],
      [
        [1, 1, 1],
        [1, 2, 2],
        [4, 16, 8],
      ],
    ],
  ];
  for (const [shape, blockShape, allFactors] of cuts) {
    const { context, expected } = await stripedRun(t, { shape, blockShape });
    for (const factors of allFactors) {
      const image = paintedImage(context, LABELS, "int32", factors);
      const values = new Int32Array(sizeOf(image.shape)).fill(-1);
      await image.readBox(wholeBox(image.shape), values);
      assert.deepEqual(values, thinned(expected, shape, factors));
    }
  }
});

test("a large volume of labels is written by threads", async (t) => {
  const { context, expected } = await stripedRun(t, LARGE);
  const path = join(context.folder.path, "values");
  // A task that fails on a thread is done again without one, so right labels alone would prove nothing.
  const answers = [];
  process.on("worker", (worker) => worker.on("message", (answer) => answers.push(answer)));
  const assertThreadsDidIt = () =>
    assert.deepEqual([...new Set(answers.splice(0))], availableParallelism() > 1 ? [true] : []);

  await t.test("into a file, after its head", async () => {
    const descriptor = openSync(path, "w");
    let count = 0;
    await paintIntoFile(context, LABELS, "int32", { descriptor, offset: 6 }, (more) => (count += more));
    closeSync(descriptor);
    assert.ok(isSame(readFileSync(path).subarray(6), expected));
    assert.equal(count, expected.length);
    assertThreadsDidIt();
  });

  await t.test("into each level of a store", async () => {
    const [store, layout] = [`${path}.zarr`, planZarrLayout("test", context.input, { labels: true })];
    const writer = await ZarrWriter.open("test", store, layout);
    await writer.createArrays();
    for (const [level, { shape }] of layout.levels.entries())
      await paintIntoStore(context, LABELS, { path: store, layout, level }, wholeBox(shape));
    await writer.finish();
    for (const [level, { factors }] of layout.levels.entries())
      assert.ok(isSame((await readImage(store, { level })).data, thinned(expected, LARGE.shape, factors)));
    assertThreadsDidIt();
  });

  await t.test("whose failure arrives as it is", async () => {
    writeFileSync(join(context.folder.path, "runs", "5.bin"), "cut");
    const descriptor = openSync(path, "w");
    await assert.rejects(paintIntoFile(context, LABELS, "int32", { descriptor, offset: 0 }), {
      name: "FileError",
      message: /5\.bin/,
    });
    closeSync(descriptor);
  });
});
