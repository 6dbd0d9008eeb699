import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { readImage, writeImage } from "voxkiln/io";
import { cellsUnder } from "../../../dist/io/boxes.js";
import { withImage } from "../../../dist/io/open-image.js";
import { slabsOf } from "../../../dist/io/slabs.js";
import { writeStoredImage } from "../../../dist/io/write-stored-image.js";
import { sizeOf } from "../../../dist/shape.js";
import { temporaryFolder } from "../../support/temporary-folder.js";
import { noiseImage } from "../support.js";
import { chunked, contentsOf } from "./support.js";

const TARGETS = [["a.tif"], ["b.tif", "deflate"], ["a.npy"], ["a.nii"], ["a.nii.gz"], ["a.zarr"]];

test("what is written depends neither on the source's chunks nor on the memory", async (t) => {
  const lengths = (max) => fc.array(fc.integer({ min: 1, max }), { minLength: 4, maxLength: 4 });
  const cases = fc.record({
    shape: lengths(9),
    chunkShape: lengths(10),
    memoryBytes: fc.integer({ min: 1, max: 4000 }),
    dtype: fc.constantFrom("bool", "uint8", "int16", "float64"),
    axes: fc.constantFrom("ZCYX", "TZYX", "ZYXS", "ZSYX"),
  });
  async function isTheSame({ shape, chunkShape, memoryBytes, dtype, axes }) {
    const image = noiseImage(dtype, shape, { axes });
    const [whole, streamed] = [temporaryFolder(t), temporaryFolder(t)];
    for (const [name, compression] of TARGETS) {
      await writeImage(join(whole, name), image, { compression });
      await writeStoredImage("test", join(streamed, name), chunked(image, chunkShape), { compression, memoryBytes });
    }
    // Compressed pieces may lie in another order, or be cut elsewhere.
    const [expected, actual] = await Promise.all(
      [whole, streamed].map(async (folder) => ({
        ...contentsOf(folder),
        "b.tif": (await readImage(join(folder, "b.tif"))).data,
        "a.nii.gz": gunzipSync(readFileSync(join(folder, "a.nii.gz"))),
      })),
    );
    assert.deepEqual(actual, expected);
    assert.deepEqual([actual["b.tif"], actual["a.nii.gz"]], [image.data, readFileSync(join(whole, "a.nii"))]);
  }
  await fc.assert(fc.asyncProperty(cases, isTheSame), { numRuns: 30, seed: 1 });
});

test("each chunk is read once and within the memory, even if a layer of chunks does not fit", async (t) => {
  const image = noiseImage("uint16", [8, 260, 1024], { axes: "ZYX" });
  const [chunkShape, memoryBytes] = [[4, 64, 256], 3 * 2 ** 20];
  for (const [name, options] of [
    ["a.tif"],
    ["b.tif", { compression: "deflate" }],
    ["a.nii"],
    ["a.zarr", { chunkShape: [8, 128, 128], compression: "none" }],
  ]) {
    const [source, path, shares] = [chunked(image, chunkShape), join(temporaryFolder(t), name), []];
    await writeStoredImage("test", path, source, {
      ...options,
      memoryBytes,
      onProgress: (share) => shares.push(share),
    });
    assert.equal(source.reads.flatMap((box) => [...cellsUnder(box, chunkShape)]).length, 2 * 5 * 4, name);
    assert.ok(source.reads.every(({ shape }) => 2 * sizeOf(shape) <= memoryBytes / 3));
    assert.deepEqual([shares, shares.at(-1)], [shares.toSorted((a, b) => a - b), 1]);
    if (name.endsWith(".tif")) assert.deepEqual((await readImage(path)).data, image.data);
  }
});

test("the next slab is read while this one is in use, and an image in memory is not copied", async () => {
  const image = noiseImage("uint8", [4, 10, 10], { axes: "ZYX" });
  const source = chunked(image, [1, 10, 10]);
  const readsSoFar = [];
  for await (const _ of slabsOf(source, { memoryBytes: 300 })) readsSoFar.push(source.reads.length);
  assert.deepEqual(readsSoFar, [2, 3, 4, 4]);
  const buffers = new Set();
  for await (const { values } of slabsOf(image, { memoryBytes: 300 })) buffers.add(values.buffer);
  assert.ok(buffers.size === 1 && buffers.has(image.data.buffer));
});

test("a source that fails leaves the earlier result, nothing else, and no read under way", async (t) => {
  const image = noiseImage("uint8", [6, 10, 10], { axes: "ZYX" });
  for (const [name, compression] of TARGETS) {
    const folder = temporaryFolder(t);
    await writeImage(join(folder, name), image);
    const before = contentsOf(folder);
    let [started, ended] = [0, 0];
    const failure = new Error("the source broke");
    async function readBox() {
      const turn = ++started;
      await sleep(2);
      ended++;
      if (turn === 3) throw failure;
    }
    const options = { compression, memoryBytes: 300, chunkShape: name === "a.zarr" ? [1, 10, 10] : undefined };
    const source = { ...chunked(image, [1, 10, 10]), readBox };
    await assert.rejects(writeStoredImage("test", join(folder, name), source, options), failure);
    assert.deepEqual([contentsOf(folder), readdirSync(folder), ended], [before, [name], started]);
  }
});

const skip = !process.env.VOXKILN_LARGE_FILES && "set VOXKILN_LARGE_FILES to write files of 4 GiB and more";

test("a volume of more than 2^32 voxels arrives with each slice in its place", { skip }, async (t) => {
  const [depth, side] = [4100, 1024];
  const markOf = (z) => 1 + (z % 251);
  const volume = {
    shape: [depth, side, side],
    axes: "ZYX",
    dtype: "uint8",
    chunkShape: [1, side, side],
    async readBox({ start, shape }, target) {
      const area = shape[1] * shape[2];
      for (let z = 0; z < shape[0]; z++) target.fill(markOf(start[0] + z), z * area, (z + 1) * area);
    },
  };
  for (const [name, compression] of [["a.ome.tif"], ...TARGETS]) {
    await t.test(name, async (each) => {
      const path = join(temporaryFolder(each), name);
      await writeStoredImage("test", path, volume, { compression, memoryBytes: 2 ** 27 });
      const column = new Uint8Array(8);
      const box = { start: [depth - 8, side - 1, side - 1], shape: [8, 1, 1] };
      await withImage("test", path, (written) => written.readBox(box, column));
      assert.deepEqual(
        column,
        column.map((_, z) => markOf(depth - 8 + z)),
      );
    });
  }
  assert.ok(process.resourceUsage().maxRSS < 2 ** 19, "it took more than 512 MiB");
});
