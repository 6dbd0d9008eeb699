import assert from "node:assert/strict";
import { fftconvolve, phaseCrossCorrelation, richardsonLucy } from "voxkiln/fft";
import { assertArraysClose, assertNear } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { isDouble } from "../support/features.js";
import { loadCases } from "../support/fixtures.js";
import { download, filled, fromPoints } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { asView } from "../support/views.js";
import { assertClose, describeArray, noise, onEveryFft } from "./support.js";

const ones = (...shape) => filled(shape, "float32", 1);

onEveryFft("fftconvolve", (test) => {
  for (const { in1, in2, options, expected } of loadCases("convolutions", "fft")) {
    const name = `of ${describeArray(in1)} and ${describeArray(in2)} with ${JSON.stringify(options)} equals SciPy`;
    test(name, { dtypes: [in1.dtype, in2.dtype] }, async (device) => {
      assertClose(await download(fftconvolve(device.array(in1), device.array(in2), options)), expected);
    });
  }

  test("leaves its input and the device's memory as they were", async (device) => {
    await assertLeavesNoTrace(device, { a: ones(5, 6), b: ones(4, 3) }, ({ a, b }) => fftconvolve(a, b));
  });

  test("shows both shapes where they do not fit", async (device) => {
    const convolving = (shape, options) => () => fftconvolve(device.ones([4, 5]), device.ones(shape), options);
    await assertRefuses(convolving([3]), "fftconvolve", "\\[4, 5\\]", "\\[3\\]");
    await assertRefuses(convolving([2, 6], { mode: "valid" }), "fftconvolve", "\\[4, 5\\]", "\\[2, 6\\]");
    await assertRefuses(convolving([2, 3], { axes: 1 }), "fftconvolve", "\\[4, 5\\]", "\\[2, 3\\]");
  });

  testBadInput(test, {
    operation: "fftconvolve",
    call: ({ in1, in2, ...options }) => fftconvolve(in1, in2, options),
    valid: { in1: ones(5, 6), in2: ones(4, 3) },
    invalid: { mode: ["reflect"], axes: [[], [2]] },
  });
});

onEveryFft("phaseCrossCorrelation", (test) => {
  for (const { reference, moving, options, expected } of loadCases("drifts", "fft")) {
    const name = `of ${describeArray(reference)} with ${JSON.stringify(options)} equals scikit-image`;
    test(name, { dtypes: [reference.dtype] }, async (device) => {
      const found = await phaseCrossCorrelation(device.array(reference), asView(device, moving, "shifted"), options);
      const tolerance = isDouble(reference.dtype) ? 1e-11 : 1e-4;
      assert.equal(found.shift.length, expected.shift.length);
      for (const [axis, shift] of expected.shift.entries()) assertNear(found.shift[axis], shift, 1e-12);
      assertNear(found.error, expected.error, tolerance);
      assertNear(found.phaseDiff, expected.phaseDiff, tolerance);
    });
  }

  test("leaves its input and the device's memory as they were", async (device) => {
    await assertLeavesNoTrace(device, { image: noise([4, 8], "complex64") }, async ({ image }) => {
      for (const upsampleFactor of [1, 4]) await phaseCrossCorrelation(image, image, { upsampleFactor });
    });
  });

  test("a plain correlation keeps its fractions under a bright background", async (device) => {
    const [reference, moving] = [0, 3].map((shift) =>
      device.array(
        fromPoints(
          [40, 42],
          "uint16",
          ([y, x]) => 30_000 + 300 * Math.exp(-((y - 20) ** 2 + (x - 19 - shift) ** 2) / 30),
        ),
      ),
    );
    const { shift } = await phaseCrossCorrelation(reference, moving, { normalization: null, upsampleFactor: 20 });
    assert.deepEqual(shift, [0, -3]);
  });

  test("shows both shapes where they differ", async (device) => {
    const call = () => phaseCrossCorrelation(device.ones([4, 5]), device.ones([5, 4]));
    await assertRefuses(call, "phaseCrossCorrelation", "\\[4, 5\\]", "\\[5, 4\\]");
  });

  testBadInput(test, {
    operation: "phaseCrossCorrelation",
    call: ({ reference, moving, ...options }) => phaseCrossCorrelation(reference, moving, options),
    valid: { reference: ones(4, 8), moving: ones(4, 8) },
    invalid: {
      reference: [FOUR_DIMENSIONS, ones(0, 8), filled([4, 8], "float32", Infinity)],
      moving: [filled([4, 8], "float32", Number.NaN)],
      upsampleFactor: [0, 1.5],
      normalization: ["none"],
    },
  });
});

onEveryFft("richardsonLucy", (test) => {
  for (const { image, psf, options, expected } of loadCases("restorations", "fft")) {
    const name = `of ${describeArray(image)} with ${JSON.stringify(options)} equals scikit-image`;
    test(name, { dtypes: [image.dtype] }, async (device) => {
      const restored = richardsonLucy(device.array(image), device.array(psf), options);
      assertArraysClose(await download(restored), expected, isDouble(image.dtype) ? 1e-11 : 1e-4);
    });
  }

  test("needs no more memory for more iterations, and keeps none", async (device) => {
    const peaks = [];
    for (const numIter of [1, 5]) {
      await assertLeavesNoTrace(device, { image: ones(6, 7), psf: ones(3, 3) }, ({ image, psf }) => {
        device.resetPeakMemory();
        const restored = richardsonLucy(image, psf, { numIter });
        peaks.push(device.memory().peakBytes);
        return restored;
      });
    }
    assert.equal(peaks[1], peaks[0]);
  });

  test("shows both shapes where their axes differ", async (device) => {
    const call = () => richardsonLucy(device.ones([2, 4, 5]), device.ones([3, 3]));
    await assertRefuses(call, "richardsonLucy", "\\[2, 4, 5\\]", "\\[3, 3\\]");
  });

  testBadInput(test, {
    operation: "richardsonLucy",
    call: ({ image, psf, ...options }) => richardsonLucy(image, psf, options),
    valid: { image: ones(6, 7), psf: ones(3, 3), numIter: 1 },
    invalid: {
      image: [FOUR_DIMENSIONS, noise([6, 7], "complex64")],
      psf: [ones(0, 3)],
      numIter: [-1, 1.5, Infinity],
      clip: [1],
      filterEpsilon: [-1],
    },
  });
});
