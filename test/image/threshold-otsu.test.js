import assert from "node:assert/strict";
import { thresholdOtsu } from "voxkiln/image";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { fromList } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

onEveryDevice("thresholdOtsu equals scikit-image", (test) => {
  for (const { name, image, options, expected, large = false } of loadCases("threshold-otsu")) {
    test(name, { large, slow: large, dtypes: [image.dtype] }, async (device) =>
      assert.equal(await thresholdOtsu(device.array(image), options), expected),
    );
  }
});

onEveryDevice("thresholdOtsu", (test) => {
  for (const dtype of ["uint16", "float32"]) {
    test(`leaves its ${dtype} input and the device's memory as they were`, async (device) => {
      const inputs = { image: uniformNoise([9, 57], { seed: 1, dtype, high: 1000 }) };
      await assertLeavesNoTrace(device, inputs, async ({ image }) => {
        await thresholdOtsu(image);
      });
    });
  }

  testBadInput(test, {
    operation: "thresholdOtsu",
    call: ({ image, ...options }) => thresholdOtsu(image, options),
    valid: { image: fromList([0, 1, 5]) },
    invalid: {
      image: [
        FOUR_DIMENSIONS,
        fromList([Number.NaN, Number.NaN]),
        fromList([Infinity, Number.NaN, -Infinity]),
        fromList([-3e38, 0, 3e38]),
      ],
      nbins: [0, 2.5, "256"],
    },
  });
});
