import assert from "node:assert/strict";
import fc from "fast-check";
import { gaussian } from "voxkiln/image";
import { assertArraysEqual, assertBlurClose } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { widestFloat } from "../support/features.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { download, filled, fromIndices } from "../support/host-arrays.js";
import { MODES, modelGaussian } from "../support/models/gaussian.js";
import { forAll, oneOrPerAxis, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

// Short, medium and long radii take different kernels.
const RADIUS_OF_EACH_KERNEL = [5, 30, 90];
const sigmaFor = (radius) => radius / 4;
const onlyAlong = (axis, sigma) => [0, 0, 0].with(axis, sigma);

const blur = (device, image, options) => download(gaussian(device.array(image), options));

async function assertEqualsModel(device, image, options) {
  assertBlurClose(await blur(device, image, options), modelGaussian(image, options));
}

onEveryDevice("gaussian equals SciPy", (test) => {
  for (const { name, image, options, expected } of loadCases("gaussian")) {
    test(name, { dtypes: [image.dtype, expected.dtype] }, async (device) =>
      assertBlurClose(await blur(device, image, options), expected),
    );
  }
});

onEveryDevice("gaussian equals its model", (test) => {
  for (const ndim of [1, 2, 3]) {
    test(`on odd ${ndim}D shapes in every mode`, async (device) => {
      const sigma = oneOrPerAxis(fc.constantFrom(0, 0.3, 1, 2, 2.2, 6, 14), ndim);
      const options = fc.record({ sigma, mode: fc.constantFrom(...MODES), cval: fc.constantFrom(0, -1.5) });
      await forAll({ shape: shapes(ndim), seed: seeds, options }, ({ shape, seed, options }) =>
        assertEqualsModel(device, uniformNoise(shape, { seed }), options),
      );
    });
  }

  for (const axis of [0, 1, 2]) {
    for (const dtype of ["float32", "float64", "uint16"]) {
      test(`in ${dtype} with axis ${axis} longer than any tile`, { dtypes: [dtype] }, async (device) => {
        const image = uniformNoise([2, 3, 5].with(axis, 2101), { seed: axis, dtype, high: 1000 });
        for (const radius of RADIUS_OF_EACH_KERNEL) {
          await assertEqualsModel(device, image, { sigma: onlyAlong(axis, sigmaFor(radius)), mode: "reflect" });
        }
      });
    }

    test(`at every radius along axis ${axis}, with a NaN spreading exactly that far`, async (device) => {
      const image = uniformNoise([2, 2, 3].with(axis, 301), { seed: axis });
      image.data[image.data.length >> 1] = Number.NaN;
      for (const radius of [...Array(67).keys(), 95, 96, 97, 128, 129]) {
        await assertEqualsModel(device, image, { sigma: onlyAlong(axis, sigmaFor(radius)) });
      }
    });
  }

  for (const radius of RADIUS_OF_EACH_KERNEL) {
    test(`at radius ${radius} with several tiles along each axis`, { large: true }, async (device) => {
      await assertEqualsModel(device, uniformNoise([35, 37, 133], { seed: radius }), { sigma: sigmaFor(radius) });
    });
  }

  test("on widths that are a multiple of every vector", async (device) => {
    await assertEqualsModel(device, uniformNoise([8, 32, 64], { seed: 1 }), { sigma: 2 });
    await assertEqualsModel(device, uniformNoise([4, 2048], { seed: 2, dtype: "uint8", high: 256 }), { sigma: 2 });
  });

  test("at a radius of thousands", async (device) => {
    await assertEqualsModel(device, uniformNoise([5, 57], { seed: 1, dtype: widestFloat(device) }), { sigma: 1500 });
  });
});

onEveryDevice("gaussian", (test) => {
  for (const [dtype, value] of Object.entries({ uint16: 65535, float32: 0.1, float64: 0.1 })) {
    test(`keeps a constant ${dtype} image exactly flat`, { dtypes: [dtype] }, async (device) => {
      for (const radius of RADIUS_OF_EACH_KERNEL) {
        const blurred = await blur(device, filled([5, 35, 57], dtype, value), { sigma: sigmaFor(radius) });
        assertBlurClose(blurred, filled(blurred.shape, blurred.dtype, value));
        assertArraysEqual(blurred, filled(blurred.shape, blurred.dtype, blurred.data[0]));
      }
    });
  }

  test("needs no options", async (device) => {
    await assertEqualsModel(device, uniformNoise([7, 9], { seed: 1 }));
  });

  test("fills and returns out, whatever it held", async (device) => {
    const image = uniformNoise([6, 7, 57], { seed: 1, dtype: "uint16", high: 4096 });
    const out = device.array(filled(image.shape, "float32", Number.NaN));
    assert.equal(gaussian(device.array(image), { sigma: 2, out }), out);
    assertBlurClose(await download(out), modelGaussian(image, { sigma: 2 }));
  });

  test("blurs in place, with any number of passes", async (device) => {
    const volume = uniformNoise([35, 9, 57], { seed: 1 });
    const line = uniformNoise([2101], { seed: 2 });
    const sigmas = [0, [2, 0, 0], [0, 0, 2], [0, 2, 2], [7, 0, 20], 2];
    for (const [image, sigma] of [...sigmas.map((sigma) => [volume, sigma]), [line, 2], [line, 20]]) {
      const array = device.array(image);
      assert.equal(gaussian(array, { sigma, out: array }), array);
      assertBlurClose(await download(array), modelGaussian(image, { sigma }));
    }
  });

  test("keeps queued calls with different sigmas apart", async (device) => {
    const image = fromIndices([9, 57], "float32", (index) => index % 7);
    const array = device.array(image);
    const queued = [1, 1.1, 1.2, 1].map((sigma) => [sigma, gaussian(array, { sigma })]);
    for (const [sigma, result] of queued) assertBlurClose(await download(result), modelGaussian(image, { sigma }));
  });

  for (const sigma of [0, 2]) {
    test(`leaves its input and the device's memory as they were at sigma ${sigma}`, async (device) => {
      const inputs = { image: uniformNoise([6, 7, 57], { seed: 1 }) };
      await assertLeavesNoTrace(device, inputs, ({ image }) => gaussian(image, { sigma }));
    });
  }

  testBadInput(test, {
    operation: "gaussian",
    call: ({ image, ...options }) => gaussian(image, options),
    valid: { image: filled([4, 5], "uint8", 1), out: filled([4, 5], "float32", 0) },
    invalid: {
      image: [FOUR_DIMENSIONS],
      sigma: [-1, Number.NaN, Infinity, "2", [1, 1, 1], [1, -1]],
      mode: ["edge"],
      cval: ["0"],
      truncate: [-1, Number.NaN],
      out: [filled([5, 4], "float32", 0), filled([4, 5], "uint8", 0), filled([4, 5], "float64", 0)],
    },
  });
});
