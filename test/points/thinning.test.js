import assert from "node:assert/strict";
import { removeOutliers, voxelDownsample } from "voxkiln/points";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { download, rowsOf } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { assertAllWithin, CASES, generated, HARD_CLOUDS, isPresent, NOT_CLOUDS, SMALL_CLOUD } from "./support.js";

async function assertKeeps(device, points, options, expected) {
  const kept = await removeOutliers(device.array(points), options);
  assert.deepEqual([...(await kept.indices.read())], expected);
  const rows = rowsOf(points);
  assert.deepEqual(
    rowsOf(await download(kept.points)),
    expected.map((index) => rows[index]),
  );
}

onEveryDevice("removeOutliers", (test) => {
  for (const { name, points, radius, statisticalInliers, radiusInliers } of CASES) {
    test(`equals Open3D on ${name}`, { dtypes: [points.dtype] }, async (device) => {
      await assertKeeps(device, points, { k: 12, stdRatio: 1 }, statisticalInliers);
      await assertKeeps(device, points, { radius, minNeighbors: 16 }, radiusInliers);
    });
  }

  const all = ({ shape: [count] }) => Array.from({ length: count }, (_, index) => index);
  for (const { name, points } of HARD_CLOUDS.filter(({ name }) =>
    /^(no|one|two|only missing|identical) point/.test(name),
  )) {
    test(`finds none among ${name}`, (device) => assertKeeps(device, points, {}, all(points)));
  }

  test("drops a stray point and keeps a missing one", async (device) => {
    const points = generated(200, (point, i) => ({ 3: [Number.NaN, 0, 0], 8: [9, 9, 9] })[i] ?? point);
    for (const options of [{}, { radius: 0.5 }])
      await assertKeeps(device, points, options, all(points).toSpliced(8, 1));
  });

  test("refuses a mix of the two methods", async (device) => {
    const points = device.array(SMALL_CLOUD);
    await assertRefuses(() => removeOutliers(points, { radius: 1, stdRatio: 2 }), "removeOutliers", "`stdRatio`");
    await assertRefuses(() => removeOutliers(points, { minNeighbors: 2 }), "removeOutliers", "`minNeighbors`");
  });

  testBadInput(test, {
    operation: "removeOutliers",
    call: ({ points, ...options }) => removeOutliers(points, options),
    valid: { points: SMALL_CLOUD },
    invalid: { points: NOT_CLOUDS, k: [1, 2.5], stdRatio: [-1], radius: [0] },
  });
});

/** The indices of the points in each voxel, by the definition in float64. */
function voxelMembers(rows, size) {
  const present = [...rows.entries()].filter(([, point]) => isPresent(point));
  const origin = [0, 1, 2].map((axis) => Math.min(...present.map(([, point]) => point[axis])) - size / 2);
  const voxels = new Map();
  for (const [index, point] of present) {
    const key = point.map((value, axis) => String(Math.floor((value - origin[axis]) / size)).padStart(12, "0")).join();
    if (!voxels.has(key)) voxels.set(key, []);
    voxels.get(key).push(index);
  }
  return [...voxels.keys()].sort().map((key) => voxels.get(key));
}

async function assertDownsamples(device, points, voxelSize) {
  const rows = rowsOf(points);
  const members = voxelMembers(rows, voxelSize);
  const found = await voxelDownsample(device.array(points), { voxelSize });
  const inverse = new Int32Array(rows.length).fill(-1);
  for (const [voxel, indices] of members.entries()) for (const index of indices) inverse[index] = voxel;
  assert.deepEqual(await found.inverse.read(), inverse);
  assert.deepEqual(
    [...(await found.counts.read())],
    members.map((indices) => indices.length),
  );
  assert.deepEqual(
    [...(await found.indices.read())],
    members.map(([first]) => first),
  );
  const means = members.flatMap((indices) =>
    [0, 1, 2].map((axis) => indices.reduce((sum, index) => sum + rows[index][axis], 0) / indices.length),
  );
  assertAllWithin(await found.points.read(), means, (mean) => 1e-5 * Math.min(voxelSize, 1) + 2e-7 * Math.abs(mean));
}

onEveryDevice("voxelDownsample", (test) => {
  for (const { name, points, radius, voxels } of CASES) {
    test(`equals Open3D on ${name}`, { dtypes: [points.dtype] }, async (device) => {
      const found = await voxelDownsample(device.array(points), { voxelSize: radius });
      assertAllWithin(await found.points.read(), voxels.data, 1e-5 * radius);
    });
  }

  for (const { name, points, radius } of HARD_CLOUDS.filter(({ name }) => name !== "far outliers")) {
    test(`equals its definition on ${name}`, (device) => assertDownsamples(device, points, radius));
  }

  test("with thousands of points in a voxel, or a billion voxels a side", async (device) => {
    const points = generated(6000, (point) => point.map((value) => value - 0.3));
    for (const voxelSize of [0.9, 1e300, 2 ** -30]) await assertDownsamples(device, points, voxelSize);
  });

  test("puts points on the faces of voxels where float64 does", (device) =>
    assertDownsamples(
      device,
      generated(900, (_, i) => [i, 3 * i, -7 * i]),
      14,
    ));

  test("keeps only its results", (device) =>
    assertLeavesNoTrace(device, { points: SMALL_CLOUD }, async ({ points }) => {
      const { points: means, ...rest } = await voxelDownsample(points, { voxelSize: 0.3 });
      for (const array of Object.values(rest)) array.dispose();
      return means;
    }));

  testBadInput(test, {
    operation: "voxelDownsample",
    call: ({ points, ...options }) => voxelDownsample(points, options),
    valid: { points: SMALL_CLOUD, voxelSize: 1 },
    invalid: { points: NOT_CLOUDS, voxelSize: [undefined, 0, Infinity, 1e-12] },
  });
});
