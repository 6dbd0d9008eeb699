import assert from "node:assert/strict";
import fc from "fast-check";
import { watershed } from "voxkiln/image";
import { INTEGER_TYPES, rangeOf } from "../compiler/numbers.js";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { randomFraction, smoothNoise, uniformNoise, withScattered } from "../support/generators.js";
import { indexOf, sizeOf } from "../support/grid.js";
import { download, filled, fromIndices, fromList, mapped, numbered, uploadOptions } from "../support/host-arrays.js";
import { modelWatershed } from "../support/models/watershed.js";
import { forAll, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

async function flood(device, image, markers, options) {
  return download(
    await watershed(device.array(image), device.array(markers), options && uploadOptions(device, options)),
  );
}

async function assertEqualsModel(device, image, markers, options) {
  const labels = await flood(device, image, markers, options);
  assertArraysEqual(labels, modelWatershed(image, markers, options));
  return labels;
}

async function assertLine(device, { image, markers, mask }, expected) {
  const labels = await flood(device, fromList(image), fromList(markers, "int32"), { mask });
  assert.deepEqual([...labels.data], expected);
}

/** About `count` markers, whose ids are unrelated to their order so that ties cannot be settled by id. */
function scatteredMarkers(shape, count, seed) {
  const share = Math.min(count / sizeOf(shape), 0.5);
  return fromIndices(shape, "int32", (index) =>
    randomFraction(index, seed) < share ? 1 + 1000 * randomFraction(index, seed + 1) : 0,
  );
}

/** The flat indices along a corridor, one voxel wide, that winds through every other row of every other slice. */
function serpentine(side) {
  const wind = (section) => {
    const path = [];
    for (let at = 0; at < side; at += 2) {
      const run = at % 4 === 0 ? section : section.toReversed();
      if (at > 0) path.push([at - 1, ...run[0]]);
      for (const point of run) path.push([at, ...point]);
    }
    return path;
  };
  const row = Array.from({ length: side }, (_, x) => [x]);
  return wind(wind(row)).map((point) => indexOf(point, [side, side, side]));
}

onEveryDevice("watershed agrees with scikit-image and equals its model", (test) => {
  for (const { name, image, markers, options, expected, tolerance } of loadCases("watershed")) {
    test(name, { dtypes: [image.dtype] }, async (device) => {
      const labels = await assertEqualsModel(device, image, markers, options);
      assertArraysEqual(labels, expected, { allowed: tolerance * sizeOf(image.shape) });
    });
  }
});

onEveryDevice("watershed equals its model", (test) => {
  for (const ndim of [1, 2, 3]) {
    for (let connectivity = 1; connectivity <= ndim; connectivity++) {
      test(`on ties, plateaus and cut-off parts in ${ndim}D with connectivity ${connectivity}`, async (device) => {
        const scenes = {
          shape: shapes(ndim),
          seed: seeds,
          levels: fc.constantFrom(1, 2, 3, 6, 250),
          terrain: fc.constantFrom(uniformNoise, smoothNoise),
          markerCount: fc.constantFrom(3, 8, 100),
          maskedShare: fc.constantFrom(0, 0, 0.1, 0.55),
        };
        await forAll(scenes, async ({ shape, seed, levels, terrain, markerCount, maskedShare }) => {
          const image = terrain(shape, { seed, dtype: "uint8", high: levels });
          const mask = withScattered(filled(shape, "bool", 1), 0, { share: maskedShare, seed: seed + 1 });
          const options = maskedShare > 0 ? { mask, connectivity } : { connectivity };
          await assertEqualsModel(device, image, scatteredMarkers(shape, markerCount, seed + 2), options);
        });
      });
    }
  }

  for (const connectivity of [1, 2, 3]) {
    test(`on a flat volume with connectivity ${connectivity}`, async (device) => {
      const flat = filled([48, 48, 48], "float32", 1);
      await assertEqualsModel(device, flat, scatteredMarkers(flat.shape, 8, connectivity), { connectivity });
    });
  }

  test("with wide markers of equal value on terraces", async (device) => {
    const shape = [21, 33, 57];
    const markers = mapped(smoothNoise(shape, { seed: 1 }), "int32", (value) => (value > 0.75) + 2 * (value < 0.25));
    await assertEqualsModel(device, smoothNoise(shape, { seed: 2, dtype: "uint8", high: 8 }), markers);
  });

  const shape = [7, 12, 19];
  const markers = scatteredMarkers(shape, 12, 1);
  const rough = uniformNoise(shape, { seed: 3 });

  // The wide types get values that float32 could not tell apart.
  const ranges = {
    int8: [-128, 128],
    int16: [-32768, 32768],
    uint16: [0, 65536],
    int32: [-(2 ** 31), 50 - 2 ** 31],
    uint32: [2 ** 32 - 50, 2 ** 32],
    int64: [-(2 ** 40), 50 - 2 ** 40],
    uint64: [2 ** 40, 2 ** 40 + 50],
    float32: [-1, 1],
    float64: [1, 1 + 1e-9],
    bool: [0, 2],
  };
  for (const [dtype, [low, high]] of Object.entries(ranges)) {
    test(`on a ${dtype} image`, { dtypes: [dtype] }, async (device) => {
      await assertEqualsModel(device, uniformNoise(shape, { seed: 3, dtype, low, high }), markers);
    });
  }

  // Levels are offsets from the minimum while those stay below the ceiling, and ranks from there on.
  for (const dtype of INTEGER_TYPES) {
    const [least, greatest] = rangeOf(dtype);
    for (const span of new Set([2n ** 32n - 2n, 2n ** 32n - 1n, greatest - least])) {
      test(`on a ${dtype} image that spans ${span}`, async (device) => {
        const offsets = [0n, 1n, 2n, span / 2n, span / 2n + 1n, span - 2n, span - 1n, span];
        const valueAt = (fraction) => greatest - span + offsets[Math.floor(fraction * offsets.length)];
        await assertEqualsModel(device, mapped(rough, dtype, valueAt), markers);
      });
    }
  }

  for (const [dtype, highest] of Object.entries({ uint8: 255, int8: 127, uint32: 2 ** 32 - 1 })) {
    test(`where most of the image is the highest ${dtype}`, async (device) => {
      await assertEqualsModel(
        device,
        mapped(rough, dtype, (value) => (value < 0.8 ? highest : 0)),
        markers,
      );
    });
  }

  test("with infinities, NaN and zeros of both signs", async (device) => {
    const values = [-Infinity, -0, 0, 0, -0, Infinity, Infinity, Number.NaN];
    const image = mapped(rough, "float32", (fraction) => values[Math.floor(fraction * values.length)]);
    await assertEqualsModel(device, image, markers);
  });

  for (const dtype of ["uint8", "int16", "uint32", "int64"]) {
    test(`with ${dtype} markers`, async (device) => {
      await assertEqualsModel(device, rough, mapped(markers, dtype));
    });
  }

  // Each of these would be zero if it were cast to a byte.
  for (const [dtype, inside] of Object.entries({ uint16: 256, int32: -65536, int64: 2 ** 32, float32: 0.25 })) {
    test(`with a ${dtype} mask of ${inside}`, async (device) => {
      const mask = withScattered(filled(shape, dtype, inside), 0, { share: 0.3, seed: 4 });
      await assertEqualsModel(device, rough, markers, { mask });
    });
  }
});

for (const side of [15, 64]) {
  onEveryDevice(`watershed in a corridor that winds through ${side}^3`, (test) => {
    const size = { large: side > 15 };
    const path = serpentine(side);
    const last = path.length - 1;
    const along = (dtype, valueAtStep, wall = 0) => {
      const volume = filled([side, side, side], dtype, wall);
      for (const [step, index] of path.entries()) volume.data[index] = valueAtStep(step);
      return volume;
    };
    const mask = along("bool", () => 1);
    const oneMarker = along("int32", (step) => (step === last ? 7 : 0));
    const twoMarkers = along("int32", (step) => (step === 0) + 2 * (step === last));

    const floors = {
      flat: () => 0,
      falling: (step) => step,
      rising: (step) => -step,
      rough: (step) => randomFraction(step, 1),
    };
    for (const [kind, height] of Object.entries(floors)) {
      test(`fills a ${kind} one from a marker at its end`, size, async (device) => {
        assertArraysEqual(
          await flood(device, along("float32", height), oneMarker, { mask }),
          along("int32", () => 7),
        );
      });
    }

    test("lets two markers meet in the middle", size, async (device) => {
      const halves = along("int32", (step) => (step <= last / 2 ? 1 : 2));
      assertArraysEqual(await flood(device, along("float32", floors.flat), twoMarkers, { mask }), halves);
    });

    test("floods its walls from two markers when there is no mask", size, async (device) => {
      await assertEqualsModel(device, along("float32", floors.flat, 1), twoMarkers);
    });
  });
}

onEveryDevice("watershed", (test) => {
  test("gives a tie to the marker that is first in C order", async (device) => {
    await assertLine(device, { image: [0, 0, 0, 0, 0], markers: [9, 0, 0, 0, 1] }, [9, 9, 9, 1, 1]);
  });

  test("keeps negative and huge ids", async (device) => {
    const ids = [-1, 2 ** 31 - 1, -(2 ** 31), 185_284_129];
    const line = { image: ids.flatMap(() => [0, 1]), markers: ids.flatMap((id) => [id, 0]) };
    await assertLine(
      device,
      line,
      ids.flatMap((id) => [id, id]),
    );
  });

  test("drops markers outside the mask and leaves what they would have reached at 0", async (device) => {
    const mask = fromList([1, 1, 0, 1, 1], "bool");
    await assertLine(device, { image: [0, 0, 0, 0, 0], markers: [1, 0, 2, 0, 0], mask }, [1, 1, 0, 0, 0]);
  });

  test("treats NaN as outside the mask", async (device) => {
    await assertLine(device, { image: [0, 1, Number.NaN, 1, 0], markers: [1, 0, 2, 0, 0] }, [1, 1, 0, 0, 0]);
  });

  test("labels nothing without markers", async (device) => {
    await assertLine(device, { image: [2, 0, 1], markers: [0, 0, 0] }, [0, 0, 0]);
  });

  const valid = {
    image: uniformNoise([4, 5], { seed: 1 }),
    markers: numbered([4, 5], [[1, 1]]),
    mask: filled([4, 5], "bool", 1),
  };
  const call = ({ image, markers, ...options }) => watershed(image, markers, options);

  test("leaves its inputs and the device's memory as they were", (device) => assertLeavesNoTrace(device, valid, call));

  for (const [ndim, counts] of Object.entries({ 2: [4, 8], 3: [6, 18, 26] })) {
    for (const [position, count] of counts.entries()) {
      test(`translates ${count} neighbours to connectivity ${position + 1}`, async (device) => {
        const markers = device.zeros(new Array(Number(ndim)).fill(3), { dtype: "int32" });
        const attempt = () => watershed(markers, markers, { connectivity: count });
        await assertRefuses(attempt, "watershed", "`connectivity`", `\\b${count}\\b.*\\b${position + 1}\\b`);
      });
    }
  }

  testBadInput(test, {
    operation: "watershed",
    call,
    valid,
    invalid: {
      image: [FOUR_DIMENSIONS],
      markers: [filled([5, 4], "int32", 1), filled([4, 5], "float32", 1)],
      mask: [filled([20], "bool", 1)],
      connectivity: [0, 3, 1.5],
    },
  });
});
