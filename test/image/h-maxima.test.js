import assert from "node:assert/strict";
import { test as testOnce } from "node:test";
import fc from "fast-check";
import { hMaxima } from "voxkiln/image";
import { assertArraysEqual } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise } from "../support/generators.js";
import { download, filled, fromList, fromPoints, mapped } from "../support/host-arrays.js";
import { modelHMaxima } from "../support/models/h-maxima.js";
import { forAll, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const CASES = loadCases("h-maxima");

async function marked(device, image, options) {
  const mask = await (await hMaxima(device.array(image), options)).read();
  return [...mask.keys()].filter((voxel) => mask[voxel]);
}

testOnce("the model of hMaxima equals scikit-image", () => {
  for (const { image, options, expected } of CASES.filter(({ image }) => image.dtype === "uint8"))
    assertArraysEqual(modelHMaxima(image, options), expected);
});

onEveryDevice("hMaxima", (test) => {
  for (const { name, image, options, expected } of CASES) {
    test(`equals scikit-image on ${name}`, {
      dtypes: [image.dtype],
      once: image.dtype !== "float32",
    }, async (device) => {
      assertArraysEqual(await download(await hMaxima(device.array(image), options)), expected);
    });
  }

  for (const [dtype, connectivity] of [
    ["uint8", 1],
    ["float32", 3],
  ]) {
    test(`equals its model on steps in ${dtype}`, (device) => {
      const h = fc.constantFrom(0.5, 1, 2, 3);
      const drawn = {
        shape: shapes(3),
        seed: seeds,
        high: fc.integer({ min: 2, max: 30 }),
        h,
        onePerBasin: fc.boolean(),
      };
      const check = async ({ shape, seed, high, ...rest }) => {
        const image = mapped(uniformNoise(shape, { seed, dtype: "uint8", high }), dtype);
        const options = { ...rest, connectivity };
        assertArraysEqual(await download(await hMaxima(device.array(image), options)), modelHMaxima(image, options));
      };
      return forAll(drawn, check, { runs: 12 });
    });
  }

  test("keeps one of equal maxima only where the saddle is less than h deep", async (device) => {
    const image = fromList([0, 2.75, 3, 3, 2.75, 3, 2.5, 3, 0]);
    assert.deepEqual(await marked(device, image, { h: 0.5 }), [2, 3, 5, 7]);
    assert.deepEqual(await marked(device, image, { h: 0.5, onePerBasin: true }), [2, 7]);
  });

  test("follows a ridge that winds past 20,000 lower maxima", async (device) => {
    const shape = [1, 19, 4201];
    const isRidge = (y, x) => y % 2 === 0 || x === (y % 4 === 1 ? shape[2] - 1 : 0);
    const image = fromPoints(shape, "uint8", ([, y, x]) => (isRidge(y, x) ? 5 + (x % 2) : 0));
    assert.deepEqual(await marked(device, image, { h: 2, connectivity: 1, onePerBasin: true }), [1]);
    image.data[image.data.length - 1] = 7;
    assert.deepEqual(await marked(device, image, { h: 2, connectivity: 1 }), [image.data.length - 1]);
  });

  test("takes NaN for the lowest ground, and infinity for the highest", async (device) => {
    const image = fromList([1, 5, NaN, 4, NaN, 2, NaN, Infinity, 9, Infinity, 1]);
    assert.deepEqual(await marked(device, image, { h: 2 }), [1, 3, 7, 9]);
    assert.deepEqual(await marked(device, fromList([-Infinity, 1, 0, 2, -Infinity, -7]), { h: 2 }), [3, 5]);
  });

  for (const [dtype, bits] of [
    ["int8", 8n],
    ["int32", 32n],
    ["int64", 64n],
  ]) {
    test(`is exact over the whole range of ${dtype}`, { once: true, wideAtomics: bits === 64n }, async (device) => {
      const [low, high] = [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n];
      const image = fromList([high, high - 2n, high - 1n, low, low + 2n, low, low + 1n], dtype);
      assert.deepEqual(await marked(device, image, { h: 2 }), [0, 4]);
    });
  }

  test("marks nothing in a flat or empty image", async (device) => {
    for (const image of [filled([3, 4], "float32", 2), filled([3], "float32", NaN), filled([0, 4], "float32", 0)])
      assert.deepEqual(await marked(device, image, { h: 1 }), []);
  });

  const valid = { image: uniformNoise([9], { seed: 1 }), h: 0.1 };
  const call = ({ image, ...options }) => hMaxima(image, options);
  test("leaves no trace", (device) =>
    assertLeavesNoTrace(device, { image: valid.image }, ({ image }) => hMaxima(image, { h: 0.1, onePerBasin: true })));
  testBadInput(test, {
    operation: "hMaxima",
    call,
    valid,
    invalid: { image: [FOUR_DIMENSIONS], h: [0, -1, NaN, undefined], connectivity: [0, 2], onePerBasin: [1] },
  });
});
