import assert from "node:assert/strict";
import fc from "fast-check";
import { distanceTransform, expandLabels } from "voxkiln/image";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { coordinatesOf } from "../support/grid.js";
import { download, filled, fromPoints, mapped, numbered } from "../support/host-arrays.js";
import { forAll, seeds, shapes } from "../support/properties.js";

const CASES = loadCases("distance");
const backgroundOf = (labels) => mapped(labels, "bool", (label) => Number(label) === 0);

/** Tries every label for every voxel. */
function nearestLabels(labels, spacing) {
  const fromLastAxis = (a, b) => a.point.reduce((order, at, axis) => at - b.point[axis] || order, 0);
  const sites = [...labels.data.entries()]
    .filter(([, label]) => label !== 0)
    .map(([index, label]) => ({ label, point: coordinatesOf(index, labels.shape) }))
    .sort(fromLastAxis);
  return Array.from(labels.data, (_, index) => {
    const here = coordinatesOf(index, labels.shape);
    let best = { label: 0, distance: Infinity };
    for (const { label, point } of sites) {
      const distance = Math.sqrt(point.reduce((sum, at, axis) => sum + ((at - here[axis]) * spacing[axis]) ** 2, 0));
      if (distance < best.distance) best = { label, distance };
    }
    return best;
  });
}

async function assertDistances(array, expected, tolerance = 1e-6) {
  const found = await array.read();
  assert.equal(found.length, expected.length);
  const wrong = found.findIndex(
    (value, at) => value !== expected[at] && !(Math.abs(value / expected[at] - 1) <= tolerance),
  );
  assert.equal(wrong, -1, `element ${wrong} is ${found[wrong]}, not ${expected[wrong]}`);
}

async function assertLikeModel(device, labels, spacing, distance) {
  const model = nearestLabels(labels, spacing);
  await assertDistances(
    distanceTransform(device.array(backgroundOf(labels)), { spacing }),
    model.map((best) => best.distance),
  );
  const expected = mapped(labels, labels.dtype, (_, index) =>
    model[index].distance <= distance ? model[index].label : 0,
  );
  assertArraysEqual(await download(expandLabels(device.array(labels), { spacing, distance })), expected);
}

onEveryDevice("distances", { bothShapes: true }, (test) => {
  for (const { name, labels, options, distances, expanded } of CASES) {
    test(`equal SciPy's and scikit-image's for ${name}`, async (device) => {
      const found = distanceTransform(device.array(backgroundOf(labels)), { spacing: options.spacing });
      assert.deepEqual([found.dtype, found.shape], ["float32", labels.shape]);
      await assertDistances(found, distances.data);
      assertArraysEqual(await download(expandLabels(device.array(labels), options)), expanded);
    });
  }

  test("are made in float64 on request, from any dtype", { dtypes: ["float64"] }, async (device) => {
    const { labels, options, distances } = CASES.find(({ name }) => name.includes("irrational"));
    const mask = mapped(labels, "float32", (label, index) => (label === 0 ? [Number.NaN, -0.5][index % 2] : 0));
    await assertDistances(
      distanceTransform(device.array(mask), { spacing: options.spacing, dtype: "float64" }),
      distances.data,
      1e-14,
    );
  });

  test("equal a search of all sites, ties included", (device) => {
    const spacing = fc
      .array(fc.constantFrom(1, 1, 0.5, 1.5), { minLength: 3, maxLength: 3 })
      .filter((sizes) => Math.min(...sizes) !== 1.5);
    const arbitraries = {
      shape: shapes(3),
      seed: seeds,
      spacing,
      sites: fc.constantFrom(1, 3, 30),
      distance: fc.constantFrom(1, 2.5, 9, Infinity),
    };
    const check = ({ shape, seed, spacing, sites, distance }) => {
      const noise = uniformNoise(shape, { seed });
      const labels = mapped(noise, "int32", (value, index) => (value * noise.data.length < sites ? index + 1 : 0));
      return assertLikeModel(device, labels, spacing, distance);
    };
    return forAll(arbitraries, check, { runs: 25 });
  });

  test("reach along axes above 4,096, and past what float32 counts exactly", async (device) => {
    await assertLikeModel(
      device,
      numbered(
        [2, 5000, 3],
        [
          [0, 0, 0],
          [1, 4998, 2],
        ],
      ),
      [1, 1, 1],
      2499,
    );
    await assertLikeModel(
      device,
      numbered(
        [3, 70_000],
        [
          [0, 3],
          [2, 100],
        ],
      ),
      [1, 1],
      50,
    );
    await assertLikeModel(device, numbered([4200, 1, 2], [[4199, 0, 1]]), [1, 1, 1], 4000);
  });

  test("tell neighbouring labels apart from far away", { dtypes: ["float64"] }, async (device) => {
    for (const [height, spacing] of [
      [6000, 1],
      [1500, [4, 1]],
      [3000, [1.25, 1]],
    ]) {
      const labels = fromPoints([height, 3], "int32", ([y, x]) => (y === 0 ? x + 1 : 0));
      const columns = fromPoints([height, 3], "int32", ([, x]) => x + 1);
      assertArraysEqual(await download(expandLabels(device.array(labels), { distance: Infinity, spacing })), columns);
    }
  });

  test("are refused for a spacing so uneven that their squares would overflow", async (device) => {
    const mask = device.array(fromPoints([2, 3], "bool", ([y, x]) => y + x > 0));
    for (const [name, call] of Object.entries({ distanceTransform, expandLabels }))
      await assertRefuses(() => call(mask, { spacing: [1e-12, 1e12] }), name, "`spacing`");
  });

  test("are infinite without a zero, 0 without anything else, and 1 on a checkerboard", async (device) => {
    const shape = [3, 20, 70];
    const board = fromPoints(shape, "bool", ([z, y, x]) => (z + y + x) % 2);
    for (const [mask, expected] of [
      [filled(shape, "bool", 1), filled(shape, "float32", Infinity)],
      [filled(shape, "bool", 0), filled(shape, "float32", 0)],
      [board, board],
    ]) {
      await assertDistances(distanceTransform(device.array(mask)), expected.data);
    }
    const none = filled(shape, "int32", 0);
    assertArraysEqual(await download(expandLabels(device.array(none), { distance: Infinity })), none);
    const empty = device.zeros([0, 3], { dtype: "int32" });
    assert.deepEqual(
      [distanceTransform(empty).shape, expandLabels(empty).shape],
      [
        [0, 3],
        [0, 3],
      ],
    );
  });

  const spacing = [0, -1, [1, 1, 1], Infinity];
  testBadInput(test, {
    operation: "distanceTransform",
    call: ({ mask, ...options }) => distanceTransform(mask, options),
    valid: { mask: filled([2, 3], "bool", 0) },
    invalid: { mask: [FOUR_DIMENSIONS], spacing, dtype: ["int32"], sampling: [1] },
  });
  testBadInput(test, {
    operation: "expandLabels",
    call: ({ labels, ...options }) => expandLabels(labels, options),
    valid: { labels: filled([2, 3], "int32", 0) },
    invalid: { labels: [filled([2, 3], "float32", 0)], spacing, distance: [-1, Number.NaN, [1]] },
  });
});
