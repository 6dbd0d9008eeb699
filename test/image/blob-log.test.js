import assert from "node:assert/strict";
import { test as hostTest } from "node:test";
import { blobLog } from "voxkiln/image";
import { prune } from "../../dist/image/blobs/prune.js";
import { assertArraysClose } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { randomFraction, uniformNoise } from "../support/generators.js";
import { perAxis, squaredDistance } from "../support/grid.js";
import { download, filled, fromPoints, rowsOf } from "../support/host-arrays.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

onEveryDevice("blobLog equals scikit-image", (test) => {
  for (const { name, image, options, expected } of loadCases("blob-log")) {
    test(name, { dtypes: [image.dtype], large: (options.maxSigma ?? 50) > 8 }, async (device) => {
      const { blobs } = await blobLog(device.array(image), options);
      assertArraysClose(await download(blobs), expected, 1e-6);
    });
  }
});

hostTest("pruning in grids equals a comparison of all pairs", () => {
  const scales = [4, 2.5, 1].map((radius) => [radius, radius, radius]);
  const balls = Array.from({ length: 900 }, (_, i) => ({
    centre: [0, 1, 2].map((axis) => 60 * randomFraction(i, axis)),
    radii: scales[i % 3],
  }));
  const kept = [];
  for (const radii of scales) {
    for (const ball of balls.filter((other) => other.radii === radii).reverse()) {
      const touches = (other) => squaredDistance(ball.centre, other.centre) < (radii[0] + other.radii[0]) ** 2;
      if (!kept.some(touches)) kept.push(ball);
    }
  }
  assert.deepEqual(
    prune(balls, 0),
    balls.filter((ball) => kept.includes(ball)),
  );
});

hostTest("pruning measures the share of the smaller disc or ball as scikit-image does", () => {
  for (const [ndim, share] of [
    [2, 0.771834],
    [3, 0.791016],
  ]) {
    const ball = (x, radius) => ({ centre: perAxis(0, ndim).with(0, x), radii: perAxis(radius, ndim) });
    const pair = [ball(4, 2), ball(0, 5)];
    assert.deepEqual(prune(pair, share - 1e-5), [pair[1]]);
    assert.deepEqual(prune(pair, share + 1e-5), pair);
  }
});

onEveryDevice("blobLog", (test) => {
  test("gives the physical radius of a ball in long voxels", async (device) => {
    const spacing = [1, 0.5, 0.5];
    const radius = 2 * Math.sqrt(3);
    const ball = fromPoints(
      [15, 29, 29],
      "float32",
      (point) =>
        squaredDistance(
          point.map((at, axis) => at * spacing[axis]),
          [7, 7, 7],
        ) <
        radius ** 2,
    );
    const { blobs, radii } = await blobLog(device.array(ball), { minSigma: 1.5, maxSigma: 2.5, numSigma: 3, spacing });
    assert.deepEqual(rowsOf(await download(blobs)), [[7, 14, 14, 2]]);
    assert.deepEqual(await radii.read(), Float32Array.of(radius));
  });

  test("finds nothing in an empty, a flat or a NaN image", async (device) => {
    for (const image of [filled([0, 4], "float32", 0), filled([4, 4], "float32", 1), filled([4, 4], "float32", NaN)]) {
      const { blobs, radii } = await blobLog(device.array(image), { maxSigma: 2, numSigma: 2, thresholdRel: 0.1 });
      assert.deepEqual([blobs.shape, radii.shape], [[0, 3], [0]]);
    }
  });

  test("needs no more memory for more scales, and leaves none behind", async (device) => {
    const image = uniformNoise([64, 64], { seed: 1 });
    const peaks = [];
    for (const numSigma of [4, 12]) {
      await assertLeavesNoTrace(device, { image }, async (arrays) => {
        device.resetPeakMemory();
        const { blobs, radii } = await blobLog(arrays.image, { minSigma: 1.5, maxSigma: 2, numSigma });
        peaks.push(device.memory().peakBytes);
        radii.dispose();
        return blobs;
      });
    }
    assert.ok(peaks[1] < peaks[0] + image.data.byteLength / 2, `the peaks are ${peaks}`);
  });

  testBadInput(test, {
    operation: "blobLog",
    call: ({ image, ...options }) => blobLog(image, options),
    valid: { image: filled([4, 4], "float32", 1), maxSigma: 2, numSigma: 2 },
    invalid: {
      image: [FOUR_DIMENSIONS],
      minSigma: [0, [1, 1, 1]],
      maxSigma: [Infinity, 1e9],
      numSigma: [0, 1.5],
      threshold: [Number.NaN],
      thresholdRel: [-1],
      overlap: [-1],
      logScale: [1],
      excludeBorder: [-1],
      spacing: [0],
    },
  });
});
