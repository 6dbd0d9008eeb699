import assert from "node:assert/strict";
import fc from "fast-check";
import { gaussian, peakLocalMax } from "voxkiln/image";
import { assertArraysClose, assertArraysEqual } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { smoothNoise, uniformNoise, withScattered } from "../support/generators.js";
import { squaredDistance } from "../support/grid.js";
import {
  download,
  filled,
  fromList,
  fromPoints,
  mapped,
  numbered,
  rowsOf,
  uploadOptions,
} from "../support/host-arrays.js";
import { modelPeakLocalMax } from "../support/models/peak-local-max.js";
import { forAll, oneOrPerAxis, seeds, shapes, someOptions } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

async function findPeaks(device, image, options) {
  return download(await peakLocalMax(device.array(image), options && uploadOptions(device, options)));
}

async function assertPeaks(device, image, options, expectedRows) {
  assert.deepEqual(rowsOf(await findPeaks(device, image, options)), expectedRows);
}

async function assertEqualsModel(device, image, options) {
  assertArraysEqual(await findPeaks(device, image, options), modelPeakLocalMax(image, options));
}

/** Whole numbers below `levels`; few of them make ties and plateaus. */
function greyLevels({ shape, seed, levels }) {
  return mapped(uniformNoise(shape, { seed, high: levels }), "float32", Math.floor);
}

const dots = (shape, points) => mapped(numbered(shape, points), "float32", Math.sign);

onEveryDevice("peakLocalMax equals scikit-image", (test) => {
  for (const { name, image, blur, options, expected } of loadCases("peak-local-max")) {
    test(name, { large: blur !== undefined, dtypes: [image.dtype] }, async (device) => {
      const array = blur ? gaussian(device.array(image), blur) : device.array(image);
      assertArraysEqual(await download(await peakLocalMax(array, uploadOptions(device, options))), expected);
    });
  }
});

onEveryDevice("peakLocalMax equals its model", (test) => {
  for (const ndim of [1, 2, 3]) {
    const perAxis = (values) => fc.array(values, { minLength: ndim, maxLength: ndim });
    const commonOptions = {
      minDistance: fc.integer({ min: 1, max: 3 }),
      excludeBorder: fc.oneof(fc.constant(false), fc.boolean(), oneOrPerAxis(fc.nat(2), ndim)),
      numPeaks: fc.integer({ min: 1, max: 30 }),
      pNorm: fc.constantFrom(1, 2, Infinity),
    };
    const scenes = (moreOptions) => ({
      shape: shapes(ndim),
      seed: seeds,
      levels: fc.constantFrom(2, 3, 6, 1000),
      options: someOptions({ ...commonOptions, ...moreOptions }),
    });
    const testOptions = (title, moreOptions) =>
      test(`in ${ndim}D with ${title}`, (device) =>
        forAll(scenes(moreOptions), (scene) => assertEqualsModel(device, greyLevels(scene), scene.options)));

    testOptions("ties, borders and thresholds", {
      thresholdAbs: fc.constantFrom(-1, 1, 1.5),
      thresholdRel: fc.constantFrom(0, 0.5, 0.75),
    });
    testOptions("spacing and fractional distances", {
      minDistance: fc.constantFrom(0.5, 1, 1.5, 2, 2.5),
      spacing: perAxis(fc.constantFrom(0.5, 0.75, 1, 2, 4)),
    });
    testOptions("one peak per plateau", { onePerPlateau: fc.constant(true) });

    test(`in ${ndim}D with footprints`, (device) =>
      forAll({ ...scenes({}), window: perAxis(fc.integer({ min: 2, max: 4 })) }, (scene) => {
        const footprint = withScattered(filled(scene.window, "bool", 1), 0, { share: 0.4, seed: scene.seed + 1 });
        fc.pre(footprint.data.includes(1));
        return assertEqualsModel(device, greyLevels(scene), { ...scene.options, footprint });
      }));

    test(`in ${ndim}D with labels`, (device) =>
      forAll(scenes({ numPeaksPerLabel: fc.integer({ min: 1, max: 4 }) }), (scene) => {
        const labels = uniformNoise(scene.shape, { seed: scene.seed + 1, dtype: "int32", high: 4 });
        return assertEqualsModel(device, greyLevels(scene), { ...scene.options, labels });
      }));
  }

  for (const minDistance of [1, 2, 5, 9]) {
    test(`among NaN voxels at minDistance ${minDistance}`, async (device) => {
      const image = withScattered(uniformNoise([5, 21, 57], { seed: 1 }), Number.NaN, { share: 0.3, seed: 2 });
      await assertEqualsModel(device, image, { minDistance, excludeBorder: false });
    });
  }

  test("with tens of thousands of peaks to sort", { large: true }, async (device) => {
    await assertEqualsModel(device, uniformNoise([70, 101, 122], { seed: 1, low: -1000, high: 10 }));
  });

  test("when nearly every voxel is a peak", async (device) => {
    await assertEqualsModel(device, withScattered(filled([20, 33, 57], "float32", 1), 0, { share: 0.01, seed: 1 }));
  });

  test("when each choice of the thinning hangs on the one before", async (device) => {
    const plateau = fromPoints([3001], "float32", ([x]) => x > 0);
    await assertEqualsModel(device, plateau, { minDistance: 2, excludeBorder: false });
  });

  test("with wide, winding plateaus", async (device) => {
    const terraces = smoothNoise([20, 33, 57], { seed: 1, radius: 1, dtype: "uint8", high: 5 });
    await assertEqualsModel(device, terraces, { onePerPlateau: true, excludeBorder: false });
  });
});

onEveryDevice("peakLocalMax", (test) => {
  test("measures minDistance in the units of spacing", async (device) => {
    const options = { minDistance: 3, spacing: [4, 1, 1], excludeBorder: false };
    const first = [1, 1, 1];
    const [twoSlicesOn, twoColumnsOn] = [first.with(0, 3), first.with(2, 3)];
    await assertPeaks(device, dots([5, 5, 5], [first, twoSlicesOn]), options, [first, twoSlicesOn]);
    await assertPeaks(device, dots([5, 5, 5], [first, twoColumnsOn]), options, [first]);
  });

  test("excludes a border of minDistance in the units of spacing", async (device) => {
    const inside = [1, 3];
    const image = dots([9, 12], [inside, [4, 2], [4, 9], [8, 6]]);
    await assertPeaks(device, image, { minDistance: 3, spacing: [4, 1] }, [inside]);
  });

  test("keeps the first voxel of each plateau", async (device) => {
    const image = fromList([0, 1, 1, 1, 1, 1, 0, 2, 2, 0]);
    await assertPeaks(device, image, { onePerPlateau: true }, [[7], [1]]);
    await assertPeaks(device, image, { onePerPlateau: true, excludeBorder: 2 }, [[7], [2]]);
  });

  test("joins a plateau across corners", async (device) => {
    const diagonal = fromPoints([5, 5, 5], "float32", ([z, y, x]) => z === y && z + x === 4);
    await assertPeaks(device, diagonal, { onePerPlateau: true, excludeBorder: false }, [[0, 0, 4]]);
  });

  test("finds no peak in a flat label", async (device) => {
    const labels = fromPoints([6, 6], "int32", (point) => point.every((at) => at >= 1 && at <= 4));
    await assertPeaks(device, mapped(labels, "float32"), { labels }, []);
  });

  test("groups by label even when the ids are huge", async (device) => {
    const labels = fromList([185_284_129, 185_284_129, 185_284_129, 7, 7, 7], "int32");
    await assertPeaks(device, fromList([0, 9, 5, 4, 1, 0]), { labels, excludeBorder: false }, [[3], [1]]);
  });

  test("finds no peak where all is NaN", async (device) => {
    await assertPeaks(device, filled([5, 6], "float32", Number.NaN), { thresholdAbs: 0 }, []);
  });

  for (const vertex of [[4.25], [3.6, 5.1], [4.3, 2.75, 6.45]]) {
    test(`refines a peak to the vertex of a ${vertex.length}D paraboloid`, async (device) => {
      const image = fromPoints(
        vertex.map(() => 9),
        "float32",
        (point) => -squaredDistance(point, vertex),
      );
      const expected = { ...fromList(vertex), shape: [1, vertex.length] };
      assertArraysClose(await findPeaks(device, image, { subvoxel: true }), expected, 1e-6);
    });
  }

  const refinements = [
    ["keeps the order of the peaks", fromList([0, 4, 3, 0, 6, 8, 2], "uint8"), [4.75, 1.3]],
    ["does not move a peak at an edge", fromList([5, 4, 0, 2, 3]), [0, 4]],
    ["does not move a peak on a flat", fromList([0, 1, 1, 1, 0]), [1.5, 2, 2.5]],
    ["does not move a peak beside NaN", fromList([0, Number.NaN, 3, 2, 0]), [2]],
    ["gives float32 even without peaks", fromList([1, 1, 1]), []],
  ];
  for (const [title, image, positions] of refinements) {
    test(`subvoxel ${title}`, async (device) => {
      const found = await findPeaks(device, image, { subvoxel: true, excludeBorder: false });
      assertArraysClose(found, { ...fromList(positions), shape: [positions.length, 1] }, 1e-6);
    });
  }

  test("leaves its inputs and the device's memory as they were", async (device) => {
    const image = greyLevels({ shape: [7, 9, 11], seed: 1, levels: 6 });
    const inputs = { image, labels: filled(image.shape, "int32", 1), footprint: filled([3, 3, 3], "bool", 1) };
    const optionSets = [{}, { thresholdAbs: 100 }, { minDistance: 2, onePerPlateau: true, subvoxel: true }];
    for (const options of optionSets) {
      await assertLeavesNoTrace(device, { image }, ({ image }) => peakLocalMax(image, options));
    }
    await assertLeavesNoTrace(device, inputs, ({ image, ...arrays }) =>
      peakLocalMax(image, { ...arrays, numPeaks: 2 }),
    );
  });

  testBadInput(test, {
    operation: "peakLocalMax",
    call: ({ image, ...options }) => peakLocalMax(image, options),
    valid: {
      image: uniformNoise([4, 5], { seed: 1 }),
      footprint: filled([3, 3], "bool", 1),
      labels: filled([4, 5], "int32", 1),
    },
    invalid: {
      image: [FOUR_DIMENSIONS],
      minDistance: [-1, Number.NaN, "2"],
      thresholdAbs: [Number.NaN, "0.5"],
      thresholdRel: [Number.NaN],
      excludeBorder: [-1, 1.5, [1, 1, 1]],
      numPeaks: [-1, 2.5],
      numPeaksPerLabel: [-1],
      pNorm: [0],
      spacing: [
        [1, 1, 1],
        [1, 0],
        [-1, 1],
      ],
      footprint: [filled([3], "bool", 1)],
      labels: [filled([5, 4], "int32", 1), filled([4, 5], "float32", 1)],
    },
  });
});

onEveryDevice("peakLocalMax with a spacing that rounds", (test) => {
  for (const pNorm of [Infinity, 2]) {
    test(`keeps equal peaks exactly minDistance apart in norm ${pNorm}`, async (device) => {
      const options = { minDistance: 2.1, spacing: 0.7, excludeBorder: false, pNorm };
      const peaks = await peakLocalMax(device.array([0, 1, 0, 0, 1, 0]), options);
      assert.deepEqual([...(await peaks.read())], [1, 4]);
    });
  }
});
