import assert from "node:assert/strict";
import { spots } from "voxkiln/workflows";
import { assertArraysEqual, assertColumnsClose, assertNear } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { smoothNoise, spotsInNoise, withScattered } from "../support/generators.js";
import { axisNames, indexOf, sizeOf, squaredDistance } from "../support/grid.js";
import { download, filled, fromPoints, mapped, rowsOf } from "../support/host-arrays.js";
import { modelRegionProps } from "../support/models/region-props.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const SETTINGS = { sigma: 2, minDistance: 3 };
const CUBE = [128, 128, 128];
const LARGE = { large: true };

async function findSpots(device, image, options = SETTINGS) {
  const result = await spots(device.array(image), options);
  const peakColumns = axisNames(image.shape.length).map((axis) => result.objects[`peak_${axis}`]);
  const peaks = Array.from(peakColumns[0], (_, row) => peakColumns.map((column) => column[row]));
  return { ...result, labels: await download(result.labels), peaks };
}

function assertObjectsAt({ count, labels }, centres) {
  assert.equal(count, centres.length);
  const found = centres.map((centre) => labels.data[indexOf(centre, labels.shape)]).sort((a, b) => a - b);
  assert.deepEqual(
    found,
    centres.map((_, row) => row + 1),
  );
}

/** The table describes these labels on the raw image, and gives the peaks. */
function assertTable({ objects, labels }, peaks, options) {
  const peakColumn = (name, axis) => [`peak_${name}`, Int32Array.from(peaks, (peak) => peak[axis])];
  const peakColumns = Object.fromEntries(axisNames(labels.shape.length).map(peakColumn));
  assertColumnsClose(objects, { ...modelRegionProps(labels, options), ...peakColumns });
}

function cameraImage(shape, centres, { height = 600, seed = 1 } = {}) {
  const spots = centres.map((centre) => ({ centre, radius: 5, height }));
  return spotsInNoise(shape, { seed, spots, background: 1000, noise: 100 });
}

onEveryDevice("spots equals its recipe in scikit-image", { bothShapes: true }, (test) => {
  for (const { name, image, options, expected, tolerance } of loadCases("spots")) {
    test(name, async (device) => {
      const result = await findSpots(device, image, options);
      const peaks = rowsOf(expected.peaks);
      assert.deepEqual(result.peaks, peaks);
      assert.equal(result.count, peaks.length);
      assertNear(result.threshold, expected.threshold, 1e-5 * expected.threshold);
      const allowed = tolerance * expected.labels.data.filter(Boolean).length;
      assertArraysEqual(result.labels, expected.labels, { allowed });
      assertTable(result, peaks, { intensity: image });

      if (expected.noiseFloor) {
        const { background, noise } = expected.noiseFloor;
        assertNear(result.noiseFloor.background, background, 0.1 * noise);
        assertNear(result.noiseFloor.noise, noise, 0.1 * noise);
      } else {
        assert.equal(result.noiseFloor, undefined);
      }
    });
  }
});

onEveryDevice("spots with the default threshold", (test) => {
  for (const [dtype, ceiling] of Object.entries({ uint8: 255, uint16: 65535 })) {
    test(`finds one object in a saturated ${dtype} ball`, async (device) => {
      const centre = [20, 21, 23];
      const ball = fromPoints([41, 43, 47], dtype, (point) =>
        squaredDistance(point, centre) <= 16 ** 2 ? ceiling : 0,
      );
      const ballSize = ball.data.filter(Boolean).length;
      for (const options of [SETTINGS, { sigma: 1, minDistance: 1 }]) {
        const result = await findSpots(device, ball, options);
        assertObjectsAt(result, [centre]);
        assertNear(result.objects.voxel_count[0], ballSize, 0.15 * ballSize);
      }
    });
  }

  test("finds one object in a spot that saturates the camera", async (device) => {
    const spot = { centre: [24, 24, 28], radius: 20, height: 1e6 };
    const image = spotsInNoise([48, 48, 57], { seed: 1, spots: [spot], background: 1000, noise: 100 });
    assertObjectsAt(await findSpots(device, image), [spot.centre]);
  });

  test("finds five spots in 128^3 of noise, where Otsu alone finds hundreds", LARGE, async (device) => {
    const centres = [
      [20, 30, 40],
      [64, 64, 64],
      [100, 20, 90],
      [30, 110, 100],
      [110, 100, 15],
    ];
    const image = cameraImage(CUBE, centres, { height: 300 });
    assertObjectsAt(await findSpots(device, image), centres);
    assert.ok((await findSpots(device, image, { ...SETTINGS, threshold: "otsu" })).count > 200);
  });

  for (const shape of [CUBE, [9, 57, 122], [256, 256]]) {
    test(`finds nothing in pure noise of [${shape}]`, { large: shape === CUBE }, async (device) => {
      const result = await findSpots(device, cameraImage(shape, [], { seed: 2 }));
      assertObjectsAt(result, []);
      assertNear(result.noiseFloor.noise, 100, 5);
    });
  }

  test("sees noise that leaves most neighbours equal", async (device) => {
    const share = 0.2;
    const photons = withScattered(filled([32, 48, 57], "uint8", 0), 1, { share, seed: 1 });
    const dark = await findSpots(device, photons);
    assertObjectsAt(dark, []);
    assertNear(dark.noiseFloor.noise, Math.sqrt(share * (1 - share)), 0.01);

    const centre = [16, 20, 30];
    const lit = fromPoints(photons.shape, "uint8", (point) =>
      squaredDistance(point, centre) <= 9 ? 1 : photons.data[indexOf(point, photons.shape)],
    );
    assertObjectsAt(await findSpots(device, lit), [centre]);
  });

  test("does not take the edges of a mask for noise", async (device) => {
    const squares = fromPoints([30, 36], "uint8", (point) => (point.every((at) => at % 6 >= 3) ? 255 : 0));
    const { count, noiseFloor } = await findSpots(device, squares, { sigma: 0, minDistance: 1 });
    assert.deepEqual([count, noiseFloor.noise], [30, 0]);
  });

  test("finds a spot in a stack of one slice", async (device) => {
    const centres = [[0, 30, 70]];
    assertObjectsAt(await findSpots(device, cameraImage([1, 57, 122], centres)), centres);
  });

  test("does not lose spots to NaN voxels elsewhere", async (device) => {
    const centres = [
      [8, 10, 10],
      [15, 30, 45],
    ];
    const image = mapped(cameraImage([24, 40, 57], centres), "float32");
    const holes = [
      [0, 39, 0],
      [20, 5, 35],
    ].map((point) => indexOf(point, image.shape));
    for (const index of holes) image.data[index] = Number.NaN;
    const result = await findSpots(device, image);
    assertObjectsAt(result, centres);
    for (const index of holes) assert.equal(result.labels.data[index], 0);
  });
});

onEveryDevice("spots", (test) => {
  const pair = cameraImage(
    [16, 30, 33],
    [
      [5, 8, 9],
      [10, 21, 24],
    ],
    { height: 3000 },
  );

  for (const threshold of ["auto", "otsu", 5]) {
    test(`finds nothing in a flat image with threshold ${threshold}`, async (device) => {
      const flat = filled([9, 20, 57], "uint16", 1234);
      const result = await findSpots(device, flat, { ...SETTINGS, threshold });
      assert.equal(result.count, 0);
      assertArraysEqual(result.labels, filled(flat.shape, "int32", 0));
      assertTable(result, [], { intensity: flat });
    });

    test(`leaves its input and the device's memory as they were with threshold ${threshold}`, async (device) => {
      for (const image of [pair, mapped(pair, "float32"), filled(pair.shape, "uint16", 0)]) {
        const call = async (arrays) => (await spots(arrays.image, { ...SETTINGS, threshold })).labels;
        await assertLeavesNoTrace(device, { image }, call);
      }
    });
  }

  test("takes the first voxel of a plateau as its peak", async (device) => {
    const square = fromPoints([30, 33], "uint16", (point) => (point.every((at) => at >= 5 && at < 25) ? 100 : 0));
    // The blur has radius 4, so the plateau starts that far inside the square.
    const { peaks } = await findSpots(device, square, { sigma: 1, minDistance: 1, threshold: 50 });
    assert.deepEqual(peaks, [[9, 9]]);
  });

  test("applies spacing to the measurements alone", async (device) => {
    const spacing = [2.18, 0.5, 0.25];
    const inVoxels = await findSpots(device, pair);
    const calibrated = await findSpots(device, pair, { ...SETTINGS, spacing });
    assert.equal(calibrated.count, 2);
    assertArraysEqual(calibrated.labels, inVoxels.labels);
    assertTable(calibrated, inVoxels.peaks, { intensity: pair, spacing });
  });

  test("needs at most 24 bytes per voxel, its uint16 input included", { ...LARGE, slow: true }, async (device) => {
    const crowded = smoothNoise(CUBE, { seed: 1, dtype: "uint16", high: 65535 });
    const saturated = fromPoints(CUBE, "uint16", ([z]) => (z < 126 ? 65535 : 0));
    for (const [name, image, threshold, fewest] of [
      ["crowded", crowded, "auto", 100],
      ["all foreground", crowded, 0, 100],
      ["saturated", saturated, "auto", 1],
    ]) {
      const { liveBytes } = device.memory();
      device.resetPeakMemory();
      const { count } = await findSpots(device, image, { ...SETTINGS, threshold });
      assert.ok(count >= fewest);
      const bytesPerVoxel = (device.memory().peakBytes - liveBytes) / sizeOf(CUBE);
      assert.ok(bytesPerVoxel <= 24, `${name} took ${bytesPerVoxel} bytes per voxel`);
    }
  });

  testBadInput(test, {
    operation: "spots",
    call: ({ image, ...options }) => spots(image, options),
    valid: { image: pair, ...SETTINGS },
    invalid: {
      image: [filled([9], "uint16", 1), FOUR_DIMENSIONS],
      sigma: [-1, [1, 1]],
      minDistance: [-1],
      threshold: ["mean", Number.NaN],
      spacing: [
        [1, 1],
        [1, 1, 0],
      ],
    },
  });
});
