import assert from "node:assert/strict";
import { test as hostTest } from "node:test";
import fc from "fast-check";
import {
  convolve,
  correlate,
  differenceOfGaussians,
  gaussian,
  gaussianGradientMagnitude,
  gaussianLaplace,
  uniformFilter,
} from "voxkiln/image";
import { assertArraysClose, assertBlurClose } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { spotsInNoise, uniformNoise } from "../support/generators.js";
import { download, filled, uploadOptions } from "../support/host-arrays.js";
import { modelCorrelate, modelUniform } from "../support/models/correlate.js";
import { forAll, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const CASES = loadCases("linear-filters");
const FILTERS = {
  convolve,
  correlate,
  differenceOfGaussians,
  gaussian,
  gaussianGradientMagnitude,
  gaussianLaplace,
  uniformFilter,
};
const MODELS = { correlate: modelCorrelate, uniformFilter: modelUniform };

function call(operation, image, { weights, ...options }) {
  return weights === undefined ? FILTERS[operation](image, options) : FILTERS[operation](image, weights, options);
}

const run = (device, operation, image, options) => download(call(operation, device.array(image), options));

async function assertEqualsModel(device, operation, image, options) {
  assertBlurClose(await run(device, operation, image, options), MODELS[operation](image, options));
}

hostTest("the models of the linear filters equal SciPy", () => {
  const modelled = CASES.filter(({ operation, options }) => MODELS[operation] && !Array.isArray(options.weights));
  assert.ok(modelled.length > 10);
  for (const { operation, image, options, expected } of modelled)
    assertBlurClose(MODELS[operation](image, options), expected);
});

onEveryDevice("linear filters equal SciPy", (test) => {
  for (const { operation, name, image, options, expected } of CASES) {
    test(`${operation}: ${name}`, { dtypes: [image.dtype] }, async (device) => {
      const result = await run(device, operation, image, uploadOptions(device, options));
      // A derivative is small against the image, whose magnitude sets the rounding.
      assertArraysClose(result, expected, image.dtype === "float64" ? 1e-12 : options.order ? 1e-4 : 1e-5);
    });
  }
});

onEveryDevice("linear filters", (test) => {
  const windows = (most) =>
    fc.array(fc.tuple(fc.integer({ min: 1, max: most }), fc.nat(100)), { minLength: 3, maxLength: 3 }).map((axes) => ({
      size: axes.map(([size]) => size),
      origin: axes.map(([size, lead]) => (lead % size) - (size >> 1)),
    }));

  test("uniformFilter equals its model with any box, also in place", async (device) => {
    const check = async ({ shape, seed, window, inPlace }) => {
      const image = uniformNoise(shape, { seed });
      const array = device.array(image);
      const result = uniformFilter(array, { ...window, out: inPlace ? array : undefined });
      assertBlurClose(await download(result), modelUniform(image, window));
    };
    await forAll({ shape: shapes(3), seed: seeds, window: windows(19), inPlace: fc.boolean() }, check, { runs: 15 });
  });

  test("correlate equals its model with any host weights", async (device) => {
    const check = ({ shape, seed, window: { size, origin } }) =>
      assertEqualsModel(device, "correlate", uniformNoise(shape, { seed }), {
        weights: uniformNoise(size, { seed }),
        origin,
      });
    await forAll({ shape: shapes(3), seed: seeds, window: windows(5) }, check, { runs: 10 });
  });

  for (const axis of [0, 1]) {
    test(`uniformFilter forgets huge values and NaN along a long axis ${axis}`, async (device) => {
      const image = uniformNoise([2, 2].with(axis, 5003), { seed: axis });
      image.data.set([Infinity, Number.NaN], 40);
      const size = [1, 1].with(axis, 30);
      const expected = modelUniform(image, { size });
      assertBlurClose(await run(device, "uniformFilter", image, { size }), expected);
      image.data.set([1e30], 40);
      const { data } = await run(device, "uniformFilter", image, { size });
      assert.ok(
        data.every((mean, i) => !Number.isFinite(expected.data[i]) || Math.abs(mean - expected.data[i]) < 1e-6),
      );
    });
  }

  test("uniformFilter keeps the level under a box of thousands", async (device) => {
    const image = filled([9000], "float32", 0.1);
    assertBlurClose(await run(device, "uniformFilter", image, { size: 4000 }), image);
  });

  test("a uint16 blob's Laplacian is float and negative at the centre", async (device) => {
    const spots = [{ centre: [8, 8], radius: 5, height: 1000 }];
    const blob = spotsInNoise([17, 17], { seed: 1, spots, background: 100, noise: 0 });
    const { data, dtype } = await run(device, "gaussianLaplace", blob, { sigma: 1 });
    assert.equal(dtype, "float32");
    assert.ok(data[8 * 17 + 8] < -50);
  });

  const image = uniformNoise([5, 6, 7], { seed: 1 });
  const weights = uniformNoise([2, 3, 2], { seed: 2 });
  const USES = {
    gaussian: [{ order: 1 }, { order: [-1, 0.5, [1, 1]], spacing: [0] }],
    gaussianLaplace: [{ sigma: 1 }, { sigma: [undefined, -1], order: [1] }],
    gaussianGradientMagnitude: [{ sigma: 1 }, { truncate: [-1] }],
    differenceOfGaussians: [{ lowSigma: 0.6 }, { lowSigma: [undefined], highSigma: [0.5, 1e9] }],
    uniformFilter: [{ size: [2, 3, 4] }, { size: [0, 1.5, [3, 3]], origin: [1, 0.5], mode: ["edge"] }],
    convolve: [
      { weights },
      { origin: [-2], weights: [[1, 2], [[[1], [1, 2]]], filled([1, 0, 1], "float32", 0), "box"] },
    ],
  };
  for (const [operation, [options, invalid]] of Object.entries(USES)) {
    test(`${operation} works in place, on views and on nothing, and leaves no trace`, async (device) => {
      await assertLeavesNoTrace(device, { image }, (arrays) => call(operation, arrays.image, options));
      const expected = await run(device, operation, image, options);
      for (const array of [device.array(image), device.array(image).T.copy().T]) {
        assert.equal(call(operation, array, { ...options, out: array }), array);
        assertBlurClose(await download(array), expected);
      }
      assert.deepEqual(call(operation, device.zeros([2, 0, 3]), options).shape, [2, 0, 3]);
    });

    testBadInput((name, ...rest) => test(`${operation} ${name}`, ...rest), {
      operation,
      call: ({ image, ...rest }) => call(operation, image, { ...options, ...rest }),
      valid: { image },
      invalid: { image: [FOUR_DIMENSIONS], out: [filled(image.shape, "uint8", 0)], ...invalid },
    });
  }
});
