import assert from "node:assert/strict";
import fc from "fast-check";
import { openVolume, readVolume } from "voxkiln/blocks";
import { assertArraysEqual } from "../support/assertions.js";
import { isSoftwareAdapter } from "../support/devices.js";
import { download } from "../support/host-arrays.js";
import { forAll, seeds } from "../support/properties.js";

/** Two to four blocks along most axes. */
function cutsOf(sides) {
  const axis = ([least, most]) =>
    fc
      .tuple(fc.integer({ min: least, max: most }), fc.integer({ min: 25, max: 110 }))
      .map(([length, percent]) => [length, Math.ceil((length * percent) / 100)]);
  return fc
    .tuple(...sides.map(axis))
    .map((axes) => ({ shape: axes.map(([length]) => length), blockShape: axes.map(([, block]) => block) }));
}

const PLANES = cutsOf([
  [30, 70],
  [30, 70],
]);
const VOLUMES = cutsOf([
  [1, 22],
  [20, 36],
  [20, 36],
]);

/** Runs `check` on drawn shapes, block shapes, seeds and `others`. VOXKILN_RANDOM_VOLUMES multiplies their number. */
export function forAllCuts(device, others, runs, check) {
  const count = isSoftwareAdapter(device) ? 1 : runs * (process.env.VOXKILN_RANDOM_VOLUMES ?? 1);
  const cut = isSoftwareAdapter(device)
    ? fc.constant({ shape: [24, 30], blockShape: [13, 30] })
    : fc.oneof(PLANES, VOLUMES);
  return forAll(
    { cut, seed: seeds, ...others },
    ({ cut: { shape, blockShape }, ...drawn }) => check({ ...drawn, shape, where: { device, blockShape } }),
    { runs: count },
  );
}

export async function assertSameVolume(volume, array, where) {
  const { data, shape, dtype } = await readVolume(volume, where);
  assertArraysEqual({ data, shape, dtype }, await download(array));
}

/** Sums of floats depend on their order. All else is the same to the bit. */
export function assertSameTable(actual, expected, hasFloatSums = false) {
  assert.deepEqual(Object.keys(actual), Object.keys(expected));
  for (const [name, column] of Object.entries(expected)) {
    const isRounded = name === "intensity_std" || (hasFloatSums && /^(weighted|intensity_(mean|sum))/.test(name));
    if (!isRounded) assert.deepEqual(actual[name], column, name);
    else
      assert.ok(
        column.every(
          (value, row) =>
            Object.is(actual[name][row], value) || Math.abs(actual[name][row] - value) <= 1e-4 * (1 + Math.abs(value)),
        ),
        name,
      );
  }
}

/** Runs a job of voxkiln/blocks and its namesake of voxkiln/workflows, and gives the number of objects. */
export async function assertSameJob([inBlocks, inMemory], image, options, where) {
  const { labels: wanted, objects: table, timings: _, ...facts } = await inMemory(where.device.array(image), options);
  const { labels, objects, uncertain, ...found } = await inBlocks(await openVolume(image), { ...options, ...where });
  try {
    await assertSameVolume(labels, wanted);
    assertSameTable(objects, table, image.dtype.startsWith("float"));
    assert.deepEqual(
      [JSON.stringify(found, Object.keys(facts).sort()), found.noiseFloor, uncertain],
      [JSON.stringify(facts, Object.keys(facts).sort()), facts.noiseFloor, { labels: [], boxes: [] }],
    );
  } finally {
    await labels.close();
  }
  return facts.count;
}
