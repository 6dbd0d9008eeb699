import assert from "node:assert/strict";
import { addOrigin, guidedFilter, subtractOrigin } from "voxkiln/points";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { mapped, rowsOf } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import {
  assertAllWithin,
  CASES,
  cloudOf,
  generated,
  HARD_CLOUDS,
  isPresent,
  NOT_CLOUDS,
  SMALL_CLOUD,
  withWarnings,
} from "./support.js";

const filtered = async (points, options) => (await guidedFilter(points, options)).read();

onEveryDevice("guidedFilter equals NumPy in float64", (test) => {
  for (const { name, points, radius, spacing, ...expected } of CASES) {
    for (const dtype of new Set([points.dtype, "float64"])) {
      test(`${name}, in ${dtype}`, { dtypes: [dtype] }, async (device) => {
        const cloud = device.array(mapped(points, dtype));
        const margin = radius * (dtype === "float32" ? 1e-5 : 1e-8);
        assert.equal((await guidedFilter(cloud)).dtype, dtype);
        assertAllWithin(await filtered(cloud, { radius }), expected.filtered.data, margin);
        const options = { radius, epsilon: radius ** 2 / 100, iterations: 3 };
        assertAllWithin(await filtered(cloud, options), expected.filteredThrice.data, 3 * margin);
        assertAllWithin(await filtered(cloud), await filtered(cloud, { radius: 4 * spacing }), 1e-5 * radius);
      });
    }
  }

  test("map coordinates, in float32 about an origin", async (device) => {
    const { points, radius, filtered: expected } = CASES.find(({ name }) => name === "map coordinates");
    const positions = Float64Array.of(...points.data, 0, 0, 0, Number.NaN, 1, 1);
    const centered = subtractOrigin(device, { positions });
    assert.equal(centered.points.dtype, "float32");
    const moved = await addOrigin(await guidedFilter(centered.points, { radius }), centered.origin);
    assertAllWithin(moved.subarray(0, -6), expected.data, 1e-5 * radius);
  });
});

onEveryDevice("guidedFilter", (test) => {
  const line = (...xs) => cloudOf(xs.map((x) => [x, 0, 0]));

  test("divides the covariance by one less than the count, and takes in the rim", async (device) => {
    for (const radius of [3, 2]) {
      assertAllWithin(
        await filtered(device.array(line(0, 1, 2)), { radius, epsilon: 1 }),
        line(0.5, 1, 1.5).data,
        1e-6,
      );
    }
  });

  test("leaves a point with one neighbour where it is, and all points with no iteration", async (device) => {
    assert.deepEqual(await filtered(device.array(line(0, 1, 5)), { radius: 2 }), line(0, 1, 5).data);
    assert.deepEqual(await filtered(device.array(SMALL_CLOUD), { iterations: 0 }), SMALL_CLOUD.data);
  });

  test("counts each point of a pile", async (device) => {
    // The mean is 0.01 and the variance 0.01, so each point goes half of the way to the mean.
    const xs = [1, ...new Array(99).fill(0)];
    const found = await filtered(device.array(line(...xs)), { radius: 2, epsilon: 0.01 });
    assertAllWithin(found, line(...xs.map((x) => (x + 0.01) / 2)).data, 1e-4);
  });

  for (const { name, points, radius } of HARD_CLOUDS) {
    test(`stays within the radius on ${name}, whatever epsilon`, async (device) => {
      const cloud = device.array(points);
      for (const epsilon of [undefined, 1e-300, radius ** 2 * 1e-9, 1e300]) {
        assertAllWithin(await filtered(cloud, { radius, epsilon }), points.data, radius);
      }
      const rows = rowsOf({ data: await filtered(cloud, { iterations: 2 }), shape: points.shape });
      assert.deepEqual(rows.map(isPresent), rowsOf(points).map(isPresent));
    });
  }

  test("passes missing points through, and lets them move no other", async (device) => {
    const { points, radius } = HARD_CLOUDS.find(({ name }) => name === "holes");
    const rows = rowsOf(points);
    const alone = await filtered(device.array(cloudOf(rows.filter(isPresent))), { radius });
    const found = rowsOf({ data: await filtered(device.array(points), { radius }), shape: points.shape });
    assertAllWithin(found.filter(isPresent).flat(), alone, 1e-6);
    assert.deepEqual(...[found, rows].map((all) => all.filter((row) => !isPresent(row))));
  });

  test("warns of a radius that takes in the whole cloud, with a better one", { once: true }, async (device, t) => {
    const points = device.array(generated(1600, (_, i) => [i % 40, (i / 40) | 0, 0]));
    const { warnings } = await withWarnings(t, async () => {
      for (const radius of [undefined, 10, 1000]) await guidedFilter(points, { radius });
      await guidedFilter(device.array(generated(1600, () => [1, 1, 1])), { radius: 1000 });
    });
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], /radius of 1000 takes in about 1,600 of the 1,600 points.* try 4,/);
  });

  test("keeps only its result", (device) =>
    assertLeavesNoTrace(device, { points: CASES[0].points }, ({ points }) => guidedFilter(points, { iterations: 2 })));

  test("needs under 100 bytes for each point, however far one strays", { large: true }, async (device) => {
    const count = 200_000;
    const points = device.array(generated(count, ([x, y], i) => (i === 0 ? [1e12, 0, 0] : [x, y, x * y])));
    device.resetPeakMemory();
    const before = device.memory().liveBytes - 12 * count;
    await guidedFilter(points, { iterations: 2 });
    assert.ok(device.memory().peakBytes - before <= 100 * count, `${device.memory().peakBytes - before} bytes`);
  });

  testBadInput(test, {
    operation: "guidedFilter",
    call: ({ points, ...options }) => guidedFilter(points, options),
    valid: { points: SMALL_CLOUD },
    invalid: { points: NOT_CLOUDS, radius: [0, Number.NaN, "1"], epsilon: [0, -1], iterations: [-1, 1.5], eps: [1] },
  });
});

onEveryDevice("subtractOrigin and addOrigin", (test) => {
  test("keep the millimetres of map coordinates", async (device) => {
    const positions = Float64Array.of(4684683.677, 5317204.125, 412.501, 4684983.001, 5316999.999, 398.25);
    const { points, origin } = subtractOrigin(device, positions);
    assertAllWithin(await addOrigin(points, origin), positions, 2e-5);
    const other = subtractOrigin(device, positions.subarray(0, 3), { origin });
    assert.deepEqual(await other.points.read(), await points.slice(0).read());
  });

  test("refuse what is no cloud and no origin", async (device) => {
    await assertRefuses(() => subtractOrigin(device, new Float64Array(4)), "subtractOrigin", "`cloud`", "4 numbers");
    await assertRefuses(() => subtractOrigin(new Float64Array(3)), "subtractOrigin", "`device`");
    await assertRefuses(() => addOrigin(device.array(SMALL_CLOUD), [1, 2]), "addOrigin", "`origin`");
  });
});
