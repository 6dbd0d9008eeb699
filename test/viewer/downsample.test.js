import assert from "node:assert/strict";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { inMemory } from "../../dist/io/stored-image.js";
import { Blocks, totalBytes } from "../../dist/viewer/html/blocks.js";
import { chooseStep, downsampleImage, downsampleLabels } from "../../dist/viewer/html/downsample.js";
import { volumeLayers } from "../../dist/viewer/html/volume-layers.js";
import { uniformNoise } from "../support/generators.js";
import { fromPoints } from "../support/host-arrays.js";

const stored = (image) => inMemory({ ...image, axes: "ZYX".slice(-image.shape.length) });

test("the finest axes are coarsened first, and none outgrows a texture", () => {
  assert.deepEqual(chooseStep([512, 512, 256], [1, 1, 1], 2 ** 24), [2, 2, 1]);
  assert.deepEqual(chooseStep([2048, 2048, 64], [0.1, 0.1, 2], 2 ** 24), [4, 4, 1]);
  assert.deepEqual(chooseStep([256, 256, 1024], [1, 1, 0.1], 2 ** 24), [1, 1, 4]);
  assert.deepEqual(chooseStep([5000, 100, 1], [1, 1, 1], 2 ** 24), [3, 1, 1]);
});

test("a file is averaged from whole chunks, each read once, and never held whole", async () => {
  const [shape, chunkShape, step] = [
    [41, 500, 515],
    [16, 64, 64],
    [4, 3, 2],
  ];
  const ramp = (z, y, x) => 1000 * z + 8 * y + 2 * x;
  const reads = [];
  const readBox = async ({ start, shape: [depth, height, width] }, target) => {
    reads.push(target.length);
    assert.ok(start.every((first, axis) => first % chunkShape[axis] === 0));
    for (let z = 0, at = 0; z < depth; z++) {
      for (let y = 0; y < height; y++) {
        for (let x = 0; x < width; x++) target[at++] = ramp(start[0] + z, start[1] + y, start[2] + x);
      }
    }
  };
  const source = { shape, chunkShape, axes: "ZYX", dtype: "uint16", readBox };
  const means = await downsampleImage(source, { size: shape.toReversed(), step });
  // A ramp's mean is its value in the middle, also in the smaller cells at the far ends.
  const middleOf = (place, axis) =>
    (place * step[2 - axis] + Math.min((place + 1) * step[2 - axis], shape[axis]) - 1) / 2;
  assert.deepEqual(means, fromPoints([21, 167, 129], "uint16", (cell) => ramp(...cell.map(middleOf))).data);
  assert.equal(
    reads.reduce((sum, length) => sum + length),
    41 * 500 * 515,
  );
  assert.ok(Math.max(...reads) <= 2 ** 22);
});

test("NaN does not spread over a cell", async () => {
  const image = { data: Float32Array.of(1, NaN, NaN, NaN, 2, 4), shape: [1, 6], dtype: "float32" };
  assert.deepEqual([...(await downsampleImage(stored(image), { size: [6, 1, 1], step: [2, 1, 1] }))], [1, NaN, 3]);
});

test("labels keep their ids and sizes, and a small object is not lost", async () => {
  const [large, small] = [2n ** 60n + 1n, 70_000n];
  const data = BigUint64Array.of(0n, 0n, large, large, large, large, small, 0n, 0n, 0n, 0n, 0n);
  const labels = await downsampleLabels(stored({ data, shape: [1, 12], dtype: "uint64" }), {
    size: [12, 1, 1],
    step: [3, 1, 1],
  });
  assert.deepEqual([...labels], [0n, large, small, 0n]);
});

test("noise that does not fit is quantised, then downsampled, and the notes say which", async () => {
  const noise = uniformNoise([32, 32, 32], { seed: 1, dtype: "uint16", high: 65536 });
  const fitInto = async (mostBytes) => {
    const content = {
      volumes: [{ kind: "image", name: "noise", stored: stored(noise), size: noise.shape }],
      notes: new Set(),
    };
    const blocks = new Blocks();
    const [{ isExact }] = await volumeLayers(content, { spacingOf: () => [1, 1, 1] }, blocks, mostBytes);
    assert.ok(totalBytes(blocks.arrays) <= mostBytes);
    return { isExact, notes: [...content.notes], planes: inflateSync(blocks.arrays[0].bytes) };
  };
  const [roomy, tight, tiny] = await Promise.all([70_000, 50_000, 20_000].map(fitInto));
  assert.deepEqual([roomy.isExact, roomy.notes], [true, []]);
  assert.deepEqual([tight.isExact, tight.notes], [false, ["noise is quantised to multiples of 32."]]);
  const errorAt = (value, at) => Math.abs(tight.planes[at] + 256 * tight.planes[at + noise.data.length] - value);
  assert.ok(noise.data.every((value, at) => errorAt(value, at) <= (value < 65520 ? 16 : 31)));
  assert.deepEqual(tiny.notes, [
    "Downsampled from 32 × 32 × 32 to 32 × 16 × 16: each value stands for 1 × 2 × 2 voxels.",
  ]);
});
