import assert from "node:assert/strict";
import { test as hostTest } from "node:test";
import fc from "fast-check";
import { growRegions } from "voxkiln/image";
import { assertArraysEqual } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { windingCorridor } from "../support/corridor.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { randomFraction, uniformNoise } from "../support/generators.js";
import {
  download,
  filled,
  fromIndices,
  fromList,
  fromPoints,
  mapped,
  numbered,
  rowsOf,
  uploadOptions,
} from "../support/host-arrays.js";
import { modelGrowRegions } from "../support/models/grow-regions.js";
import { forAll, seeds } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const FLOODS = loadCases("flood");

const pointList = (points) => ({ ...fromList(points.flat(), "int32"), shape: [points.length, points[0].length] });

async function grow(device, image, planted, options = {}) {
  return download(await growRegions(device.array(image), device.array(planted), uploadOptions(device, options)));
}

hostTest("the model of growRegions equals scikit-image's flood", () => {
  for (const { image, seeds: point, options, expected } of FLOODS.filter(({ image }) => image.shape.length < 3))
    assertArraysEqual(modelGrowRegions(image, numbered(image.shape, rowsOf(point)), options), expected);
});

onEveryDevice("growRegions", (test) => {
  for (const { name, image, seeds: point, options, expected } of FLOODS) {
    test(`equals scikit-image's flood: ${name}`, async (device) => {
      assertArraysEqual(await grow(device, image, point, options), expected);
    });
  }

  test("equals its model where regions compete", async (device) => {
    const scenes = {
      shape: fc.constantFrom([57], [12, 19], [6, 7, 9], [9, 1, 12]),
      seed: seeds,
      reach: fc.constantFrom(1, 2, 3),
      tolerance: fc.constantFrom(1, 2.5, Infinity),
      maxDistance: fc.constantFrom(2, 3.5, Infinity),
      lengths: fc.constantFrom([1, 1, 1], [2, 0.5, 1]),
      maskedShare: fc.constantFrom(0, 0.3),
    };
    await forAll(scenes, async ({ shape, seed, reach, lengths, maskedShare, ...bounds }) => {
      const image = uniformNoise(shape, { seed, dtype: "uint8", high: 6 });
      const id = (index) => 185_284_128 + Math.floor(5 * randomFraction(index, seed + 1));
      const planted = fromIndices(shape, "int32", (index) => (randomFraction(index, seed + 2) < 0.03 ? id(index) : 0));
      const mask = fromIndices(shape, "bool", (index) => randomFraction(index, seed + 3) >= maskedShare);
      const options = {
        ...bounds,
        mask,
        spacing: lengths.slice(-shape.length),
        connectivity: Math.min(reach, shape.length),
      };
      assertArraysEqual(await grow(device, image, planted, options), modelGrowRegions(image, planted, options));
    });
  });

  test("gives each voxel of open ground to the nearest point within reach, ties to the lower label", async (device) => {
    const [shape, spacing] = [
      [20, 44, 45],
      [2, 1, 1],
    ];
    const points = [
      [10, 30, 30],
      [10, 30, 10],
      [4, 9, 21],
      [10, 30, 10],
      [17, 12, 40],
    ];
    const expected = fromPoints(shape, "int32", (voxel) => {
      const squares = points.map((point) =>
        point.reduce((sum, at, axis) => sum + (spacing[axis] * (at - voxel[axis])) ** 2, 0),
      );
      return Math.min(...squares) <= 20 ** 2 ? squares.indexOf(Math.min(...squares)) + 1 : 0;
    });
    for (const connectivity of [1, 3]) {
      const options = { spacing: spacing.map((length) => length / 10), maxDistance: 2, connectivity };
      assertArraysEqual(await grow(device, filled(shape, "uint8", 7), pointList(points), options), expected);
    }
  });

  test("follows a corridor for more steps than one launch takes", async (device) => {
    const corridor = windingCorridor(21);
    const labels = await grow(device, mapped(corridor, "uint8"), pointList([[0, 0, 0]]), { connectivity: 1 });
    assertArraysEqual(labels, mapped(corridor, "int32"));
  });

  test("stops at NaN, and at the ends of a dtype's range", async (device) => {
    const fromSecond = async (image, tolerance) => [
      ...(await grow(device, image, pointList([[1]]), { tolerance, connectivity: 1 })).data,
    ];
    assert.deepEqual(await fromSecond(fromList([-Infinity, 1, Number.NaN, 1]), Infinity), [1, 1, 0, 0]);
    assert.deepEqual(await fromSecond(fromList([255, 250, 0, 250], "uint8"), 10), [1, 1, 0, 0]);
    const large = [1n, 0n, 2n, 0n].map((rise) => 2n ** 62n + rise);
    assert.deepEqual(await fromSecond(fromList(large, "int64"), 1), [1, 1, 0, 0]);
  });

  test("gives zeros without seeds", async (device) => {
    for (const shape of [
      [3, 4],
      [0, 4],
    ]) {
      for (const none of [filled(shape, "int32", 0), filled([0, 2], "int32", 0)])
        assertArraysEqual(await grow(device, filled(shape, "uint8", 1), none), filled(shape, "int32", 0));
    }
  });

  const valid = { image: filled([4, 5], "uint8", 1), seeds: pointList([[1, 2]]), mask: filled([4, 5], "bool", 1) };
  const call = ({ image, seeds: planted, ...options }) => growRegions(image, planted, options);
  test("leaves its inputs and no memory behind", (device) => assertLeavesNoTrace(device, valid, call));
  testBadInput(test, {
    operation: "growRegions",
    call,
    valid,
    invalid: {
      image: [FOUR_DIMENSIONS],
      seeds: [filled([4, 5], "float32", 1), filled([4, 5], "int32", -1), pointList([[1, 2, 3]]), pointList([[4, 0]])],
      mask: [filled([5, 4], "bool", 1)],
      tolerance: [-1, Number.NaN],
      maxDistance: [-1],
      spacing: [0],
      connectivity: [8],
    },
  });
});
