import assert from "node:assert/strict";
import { surfacePoints } from "voxkiln/image";
import {
  buildIndex,
  chamferDistance,
  medianSpacing,
  nearestNeighbors,
  radiusCounts,
  radiusSearch,
} from "voxkiln/points";
import { assertNear } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { fromPoints, mapped } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { asView } from "../support/views.js";
import {
  allPairs,
  assertAllWithin,
  CASES,
  cloudOf,
  generated,
  HARD_CLOUDS,
  NOT_CLOUDS,
  SMALL_CLOUD,
  withWarnings,
} from "./support.js";

const relative = (distance) => 1e-6 * distance;

async function listsOf({ offsets, indices }) {
  const [starts, all] = await Promise.all([offsets.read(), indices.read()]);
  return Array.from(starts.subarray(1), (end, row) => [...all.subarray(starts[row], end)]);
}

async function assertNearest({ indices, distances }, pairs, count, k) {
  const absent = { index: count, squared: Infinity };
  const best = pairs.flatMap((row) => {
    const sorted = row.toSorted((a, b) => a.squared - b.squared);
    return Array.from({ length: k }, (_, column) => sorted[column] ?? absent);
  });
  assert.deepEqual([indices.shape, distances.shape], new Array(2).fill([pairs.length, k]));
  assertAllWithin(
    await indices.read(),
    best.map(({ index }) => index),
    0,
  );
  assertAllWithin(
    await distances.read(),
    best.map(({ squared }) => Math.sqrt(squared)),
    relative,
  );
}

onEveryDevice("searches equal SciPy's k-d tree", { bothShapes: true }, (test) => {
  for (const { name, radius, nearest, within, spacing, toQueries, ...hosts } of CASES) {
    test(name, { dtypes: [hosts.points.dtype] }, async (device) => {
      const [points, queries] = [device.array(hosts.points), device.array(hosts.queries)];
      const { indices, distances } = await nearestNeighbors(points, queries, { k: 7 });
      assert.deepEqual(await indices.read(), nearest.indices.data);
      assert.equal(distances.dtype, points.dtype);
      assertAllWithin(await distances.read(), nearest.distances.data, relative);
      assert.deepEqual(await listsOf(await radiusSearch(points, queries, { radius })), within);
      assertNear(await medianSpacing(points), spacing, 1e-6 * spacing);

      const directions = [toQueries.data, nearest.distances.data.filter((_, i) => i % 7 === 0)];
      for (const power of [1, 2]) {
        const [there, back] = directions.map((all) => all.reduce((sum, one) => sum + one ** power, 0) / all.length);
        assertNear(
          await chamferDistance(points, queries, { squared: power === 2 }),
          there + back,
          1e-5 * (there + back),
        );
      }
    });
  }
});

onEveryDevice("searches equal a comparison of all pairs, ties included", (test) => {
  for (const { name, points: host, radius } of HARD_CLOUDS) {
    test(name, async (device) => {
      const points = device.array(host);
      const pairs = allPairs(host, host);
      for (const k of [1, 7, 100])
        await assertNearest(await nearestNeighbors(points, points, { k }), pairs, host.shape[0], k);

      const near = pairs.map((row) => row.filter(({ squared }) => squared <= Math.fround(radius ** 2)));
      const found = await radiusSearch(points, points, { radius });
      assert.deepEqual(
        await listsOf(found),
        near.map((row) => row.map(({ index }) => index)),
      );
      assertAllWithin(
        await found.distances.read(),
        near.flat().map(({ squared }) => Math.sqrt(squared)),
        relative,
      );
      assertAllWithin(
        await (await radiusCounts(points, points, { radius })).read(),
        near.map((row) => row.length),
        0,
      );

      const gaps = pairs
        .filter((row, own) => !row.some(({ index, squared }) => squared === 0 && index < own))
        .map((row) => Math.min(...row.map(({ squared }) => squared || Infinity)))
        .filter(Number.isFinite)
        .sort((a, b) => a - b);
      const spacing = Math.sqrt(gaps[(gaps.length - 1) >> 1] ?? 0);
      assertNear(await medianSpacing(points), spacing, 1e-6 * spacing);
    });
  }

  test("with one index, for each of the hard clouds as queries", async (device) => {
    const host = generated(300, (point) => point, { seed: 9 });
    const points = device.array(host);
    const index = await buildIndex(points);
    points.assign(0);
    for (const { points: queries } of HARD_CLOUDS) {
      await assertNearest(
        await nearestNeighbors(index, device.array(queries), { k: 7 }),
        allPairs(host, queries),
        300,
        7,
      );
    }
  });

  test("for every size of list", { once: true }, async (device) => {
    const [host, queries] = [generated(400, (point) => point), generated(70, (point) => point, { seed: 2 })];
    const pairs = allPairs(host, queries);
    for (const k of [2, 4, 5, 16, 30, 64, 96, 97, 401]) {
      await assertNearest(await nearestNeighbors(device.array(host), device.array(queries), { k }), pairs, 400, k);
    }
  });

  test("in float64 if either cloud is", { dtypes: ["float64"] }, async (device) => {
    const [narrow, wide] = ["float32", "float64"].map((dtype, seed) =>
      generated(200, (p) => p.map((v) => v / 3), { seed, dtype }),
    );
    for (const [host, queries] of [
      [narrow, wide],
      [wide, narrow],
    ]) {
      const found = await nearestNeighbors(device.array(host), device.array(queries), { k: 7 });
      assert.equal(found.distances.dtype, "float64");
      await assertNearest(found, allPairs(host, queries, "float64"), 200, 7);
    }
  });

  test("below distanceUpperBound, which a point at that distance is not", async (device) => {
    const { points: host } = HARD_CLOUDS.find(({ name }) => name.includes("lattice"));
    const pairs = allPairs(host, host).map((row) => row.filter(({ squared }) => squared < 1));
    const points = device.array(host);
    for (const k of [7, 100])
      await assertNearest(await nearestNeighbors(points, points, { k, distanceUpperBound: 1 }), pairs, 600, k);
  });

  test("in a sample of a large cloud with a far outlier and a pile", { large: true, slow: true }, async (device) => {
    const count = 300_000;
    const host = generated(count, ([x, y], i) =>
      i === 5 ? [-1e9, 0, 0] : i % 4 === 0 ? [0, 0, 0] : [x ** 3, y, x * y],
    );
    const points = device.array(host);
    const rows = Array.from({ length: 12 }, (_, row) => (row === 0 ? 5 : row * 24_989));
    const pairs = allPairs(host, cloudOf(rows.map((row) => [...host.data.subarray(3 * row, 3 * row + 3)])));
    const { indices, distances } = await nearestNeighbors(points, points, { k: 30 });
    for (const [i, row] of rows.entries()) {
      const own = { indices: indices.slice([row, row + 1]), distances: distances.slice([row, row + 1]) };
      await assertNearest(own, [pairs[i]], count, 30);
    }
  });
});

onEveryDevice("searches", (test) => {
  test("take views, and the integers of surfacePoints", async (device) => {
    const ball = fromPoints([9, 9, 9], "int32", (point) => Math.hypot(...point.map((value) => value - 4)) < 4);
    const surface = await surfacePoints(device.array(ball));
    const host = mapped({ data: await surface.read(), shape: surface.shape }, "float32");
    const found = await nearestNeighbors(surface, asView(device, host, "transposed"), { k: 7 });
    await assertNearest(found, allPairs(host, host), host.shape[0], 7);
  });

  test("keep only their results", async (device) => {
    const { points } = HARD_CLOUDS.find(({ name }) => name === "far outliers");
    await assertLeavesNoTrace(device, { points, queries: SMALL_CLOUD }, async ({ points, queries }) => {
      const index = await buildIndex(points);
      await chamferDistance(points, queries);
      for (const array of Object.values(await radiusSearch(index, queries, { radius: 0.2 }))) array.dispose();
      for (const array of Object.values(await nearestNeighbors(points, queries))) array.dispose();
      const counts = await radiusCounts(index, queries, { radius: 0.2 });
      index.dispose();
      return counts;
    });
  });

  test("refuse an index that was disposed of, or whose scope ended", async (device) => {
    const points = device.array(SMALL_CLOUD);
    const scope = device.scope();
    const [own, scoped] = [await buildIndex(points), await buildIndex(scope.array(SMALL_CLOUD))];
    assert.deepEqual([own.count, own.dtype], [20, "float32"]);
    own.dispose();
    scope.dispose();
    for (const index of [own, scoped])
      await assertRefuses(() => nearestNeighbors(index, points), "nearestNeighbors", "disposed");
  });

  test(
    "count within a huge radius at once, and refuse to list more than an array holds",
    { once: true },
    async (device, t) => {
      const points = device.array(generated(50_000, (point) => point));
      assert.deepEqual(new Set(await (await radiusCounts(points, points, { radius: 1e30 })).read()), new Set([50_000]));
      const { warnings } = await withWarnings(t, () =>
        assertRefuses(() => radiusSearch(points, points, { radius: 2 }), "radiusSearch", "2500000000", "radiusCounts"),
      );
      assert.equal(warnings.length, 1);
    },
  );

  test("leave missing points out of the Chamfer distance, and refuse a cloud of nothing else", async (device) => {
    const [missing, a, b] = [
      [Number.NaN, 0, 0],
      [0, 0, 0],
      [3, 4, 0],
    ];
    assert.equal(await chamferDistance(device.array([missing, a]), device.array([b, missing, a])), 2.5);
    await assertRefuses(() => chamferDistance(device.array([a]), device.array([missing])), "chamferDistance", "`b`");
  });
});

const valid = { points: SMALL_CLOUD, queries: SMALL_CLOUD };
const badRadii = [undefined, -1, Number.NaN, Infinity, "1"];
for (const [search, options, invalid] of [
  [nearestNeighbors, {}, { k: [0, 1.5, "2"], distanceUpperBound: [0, Number.NaN], radius: [1] }],
  [radiusSearch, { radius: 1 }, { radius: badRadii }],
  [radiusCounts, { radius: 1 }, { radius: badRadii }],
]) {
  onEveryDevice(search.name, (test) =>
    testBadInput(test, {
      operation: search.name,
      call: ({ points, queries, ...rest }) => search(points, queries, rest),
      valid: { ...valid, ...options },
      invalid: { points: NOT_CLOUDS, queries: NOT_CLOUDS.slice(0, 1), ...invalid },
    }),
  );
}
