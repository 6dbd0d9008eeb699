import assert from "node:assert/strict";
import { particles } from "voxkiln/workflows";
import { assertArraysEqual, assertNear } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { matchedDiameters, packBalls, scanOf } from "../support/ball-pack.js";
import { onEveryDevice } from "../support/devices.js";
import { download, filled, fromPoints, mapped } from "../support/host-arrays.js";

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Two discs that overlap, the first with a hole; a third on the edge; and a speck of four pixels. */
const DISCS = fromPoints([40, 70], "uint8", ([y, x]) => {
  const within = (centreY, centreX, radius) => Math.hypot(y - centreY, x - centreX) <= radius;
  const isSolid =
    (within(15, 14, 9) && !within(15, 14, 2)) || within(15, 30, 8) || within(39, 55, 7) || within(4.5, 60.5, 1);
  return isSolid ? 200 : 10;
});
const SHARP = { sigma: 0, threshold: 100 };

onEveryDevice("particles", (test) => {
  for (const spacing of [
    [1, 1, 1],
    [2, 1, 1],
  ]) {
    test(`finds 98% of 500 touching balls, and their median diameter within 2%, at spacing ${spacing}`, {
      large: true,
      slow: spacing[0] === 1,
    }, async (device) => {
      const balls = packBalls(500, 1);
      const { count, objects } = await particles(device.array(scanOf(balls, { spacing, noise: 380 })), { spacing });
      assert.ok(matchedDiameters(balls, objects).length >= 490 && count <= 510, `${count} particles`);
      assertNear(median(objects.equivalent_diameter) / median(balls.map(({ radius }) => 2 * radius)), 1, 0.02);
    });
  }

  test("separates and measures a small pack, and leaves only its labels behind", async (device) => {
    const balls = packBalls(6, 2);
    const image = device.array(scanOf(balls, { noise: 100 }));
    const [stages, { liveBytes }] = [[], device.memory()];
    const { count, objects, labels, timings } = await particles(image, { onProgress: (stage) => stages.push(stage) });
    assert.equal(count, 6);
    for (const [place, diameter] of matchedDiameters(balls, objects).entries())
      assertNear(diameter, 2 * balls[place].radius, 0.4);
    for (const sphericity of objects.sphericity) assertNear(sphericity, 1, 0.04);
    assert.deepEqual([stages.join(" "), Object.keys(timings)], ["blur threshold fill split filter measure", stages]);
    assert.equal(device.memory().liveBytes - liveBytes, 4 * labels.size);
  });

  test("fills, splits and filters as it is asked to", { once: true }, async (device) => {
    const image = device.array(DISCS);
    const outcome = async (options) => {
      const { count, dropped, objects } = await particles(image, { ...SHARP, ...options });
      assert.deepEqual(
        [...objects.label],
        Array.from({ length: count }, (_, row) => row + 1),
      );
      return { count, dropped, voxels: objects.voxel_count.reduce((sum, voxels) => sum + voxels, 0) };
    };
    const [solid, hole, speck, onEdge] = [DISCS.data.filter((value) => value > 100).length, 13, 4, 82];
    assert.deepEqual(await outcome({}), { count: 3, dropped: 1, voxels: solid + hole - speck });
    assert.deepEqual(await outcome({ split: false, fill: false, minSize: 0 }), { count: 3, dropped: 0, voxels: solid });
    assert.deepEqual(await outcome({ neck: 30, minSize: 4 }), { count: 3, dropped: 0, voxels: solid + hole });
    assert.deepEqual(await outcome({ clearBorder: true }), {
      count: 2,
      dropped: 2,
      voxels: solid + hole - speck - onEdge,
    });
    assert.deepEqual(await outcome({ maxSize: 4 }), { count: 1, dropped: 3, voxels: speck });
  });

  test("keeps the pores of a dense pack, and fills hollow particles", async (device) => {
    const step = 11 / Math.SQRT2;
    const balls = Array.from({ length: 125 }, (_, n) => [Math.floor(n / 25), Math.floor(n / 5) % 5, n % 5])
      .filter(([z, y, x]) => (z + y + x) % 2 === 0)
      .map((site) => ({ centre: site.map((at) => 9.3 + at * step), radius: 6 }));
    const pack = device.array(scanOf(balls));
    const dense = await particles(pack);
    assert.deepEqual([dense.count, dense.filled, matchedDiameters(balls, dense.objects).length], [63, false, 63]);
    assert.ok((await particles(pack, { fill: true })).count < 50, "filling welds it");

    const hollow = fromPoints([22, 22, 37], "uint8", ([z, y, x]) =>
      Number([10.5, 25.5].some((centre) => Math.abs(Math.hypot(z - 10.5, y - 10.5, x - centre) - 6) <= 2)),
    );
    const shells = await particles(device.array(hollow));
    assert.deepEqual([shells.count, shells.filled], [2, true]);
    for (const diameter of shells.objects.equivalent_diameter) assertNear(diameter, 16, 0.4);
  });

  test("segments a single slice like the 2D image", { once: true }, async (device) => {
    const expected = await (await particles(device.array(DISCS), SHARP)).labels.read();
    for (const axis of [0, 1, 2]) {
      const slice = device.array({ ...DISCS, shape: DISCS.shape.toSpliced(axis, 0, 1) });
      assert.deepEqual(await (await particles(slice, SHARP)).labels.read(), expected);
    }
  });

  test("takes an image with no particle, and one that is all particle", { once: true }, async (device) => {
    const flat = device.array(filled([4, 5, 6], "uint8", 9));
    assert.equal((await particles(flat)).count, 0);
    assert.equal((await particles(device.array(filled([5, 6], "float32", Number.NaN)))).count, 0);
    assert.equal((await particles(device.zeros([0, 6]))).count, 0);
    assert.deepEqual([...(await particles(flat, { threshold: 0 })).objects.voxel_count], [120]);
  });

  test("keeps the ids of a label image, and memory in proportion to their number", async (device) => {
    const ids = fromPoints([3, 4, 9], "uint32", ([, y, x]) =>
      y === 0 ? 0 : ([185_284_129, 185_284_128, 185_284_128, 7][x >> 1] ?? 0),
    );
    const image = device.array(ids);
    device.resetPeakMemory();
    const all = await particles(image, { labels: true, spacing: [2, 1, 1] });
    assert.deepEqual(
      [[...all.objects.label], [...all.objects.volume]],
      [
        [7, 185_284_128, 185_284_129],
        [36, 72, 36],
      ],
    );
    assertArraysEqual(await download(all.labels), mapped(ids, "int32"));
    assert.ok(device.memory().peakBytes - device.memory().liveBytes < 2 ** 20);

    const large = await particles(image, { labels: true, minSize: 19 });
    assert.deepEqual([[...large.objects.label], large.dropped], [[185_284_128], 2]);
    assertArraysEqual(
      await download(large.labels),
      mapped(ids, "int32", (id) => (id === 185_284_128 ? id : 0)),
    );
  });

  test("drops all pieces of a label that touches the edge, also in a single slice", async (device) => {
    const rows = [
      [9, 0, 0, 0, 0, 0],
      [0, 0, 9, 0, 4, 0],
      [0, 0, 9, 0, 0, 0],
      [0, 4, 0, 0, 7, 0],
      [0, 0, 0, 0, 7, 0],
    ];
    for (const nested of [rows, [rows]]) {
      const image = device.array(nested, { dtype: "uint8" });
      const { labels, count, dropped } = await particles(image, { labels: true, clearBorder: true });
      const expected = rows.flat().map((id) => (id === 4 ? 4 : 0));
      assert.deepEqual([count, dropped, [...(await labels.read())]], [1, 2, expected]);
    }
  });

  test("refuses labels that are floats or negative, and options that segment", { once: true }, async (device) => {
    await assertRefuses(() => particles(device.zeros([2, 2]), { labels: true }), "particles", "integers");
    const negative = device.array([[1, -1]], { dtype: "int16" });
    await assertRefuses(() => particles(negative, { labels: true }), "particles", "from -1 to 1");
    await assertRefuses(() => particles(negative, { labels: true, split: true }), "particles", "`split`");
  });

  testBadInput(test, {
    operation: "particles",
    call: ({ image, ...options }) => particles(image, { maxSize: 50, ...options }),
    valid: { image: filled([4, 4], "uint8", 1) },
    invalid: {
      image: [FOUR_DIMENSIONS, filled([4], "uint8", 1)],
      sigma: [-1],
      threshold: ["auto", Number.NaN],
      neck: [0],
      fill: [1],
      minSize: [-1, 51],
      spacing: [[1, 1, 1]],
      minDistance: [1],
    },
  });
});
