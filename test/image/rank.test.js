import assert from "node:assert/strict";
import { test as hostTest } from "node:test";
import fc from "fast-check";
import * as exported from "voxkiln/image";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise, withScattered } from "../support/generators.js";
import { download, filled, fromIndices, fromList, fromPoints, mapped } from "../support/host-arrays.js";
import { MODES } from "../support/models/gaussian.js";
import { modelRankFilter, RANK_FILTERS } from "../support/models/rank.js";
import { forAll, seeds } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { asView } from "../support/views.js";

const library = { ...exported };
const { ball, dilation, disk, erosion, maximumFilter, medianFilter, minimumFilter, opening, whiteTophat } = library;
const CASES = loadCases("rank");
const casesOf = (operation) => CASES.filter((item) => item.operation === operation);
const noise = (shape, seed = 1) => uniformNoise(shape, { seed, low: -1 });
const ragged = (shape, seed) => mapped(noise(shape, seed), "bool", (value, cell) => cell === 0 || value > -0.5);

async function assertEqualsModel(device, operation, image, options, given = options) {
  const result = await download(library[operation](device.array(image), given));
  assertArraysEqual(result, modelRankFilter(operation, image, options));
}

hostTest("the model of the rank filters equals SciPy", () => {
  for (const { operation, image, options, expected } of RANK_FILTERS.flatMap(casesOf))
    assertArraysEqual(modelRankFilter(operation, image, options), expected);
});

hostTest("ball and disk equal scikit-image's", () => {
  for (const { operation, radius, expected } of ["ball", "disk"].flatMap(casesOf))
    assertArraysEqual(library[operation](radius), expected);
});

hostTest("ball and disk measure their radius in the spacing's unit", () => {
  assert.deepEqual(ball(0.3, { spacing: 0.1 }), ball(3));
  assert.deepEqual(ball(2, { ndim: 2 }), disk(2));
  assert.deepEqual(ball(2.5, { spacing: [2, 1] }), disk(2.5, { spacing: [2, 1] }));
  const data = Uint8Array.of(0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 0, 1, 1, 1, 0);
  assert.deepEqual(disk(2.5, { spacing: [2, 1] }), { data, shape: [3, 5], dtype: "uint8" });
});

hostTest("ball and disk refuse bad arguments", async () => {
  await assertRefuses(() => disk(-1), "disk", "`radius`");
  await assertRefuses(() => ball(1, { spacing: 0 }), "ball", "`spacing`");
  await assertRefuses(() => ball(1, { ndim: 4 }), "ball", "`ndim`");
  await assertRefuses(() => ball(1e6), "ball", "at most");
});

onEveryDevice("rank filters and morphology equal SciPy and scikit-image", { bothShapes: true }, (test) => {
  for (const { operation, name, image, options, expected } of CASES.filter((item) => item.image)) {
    // The other set-ups meet the modes in the tests against the model.
    const isEverywhere = !["nearest", "mirror", "wrap"].includes(options.mode);
    test(`${operation}: ${name}`, { large: !isEverywhere }, async (device) =>
      assertArraysEqual(await download(library[operation](device.array(image), options)), expected),
    );
  }
});

onEveryDevice("rank filters equal their model", (test) => {
  for (const axis of [0, 1, 2]) {
    test(`with boxes of every schedule along axis ${axis}`, async (device) => {
      const image = noise([1, 1, 3].with(axis, 150).with((axis + 1) % 3, 2), axis);
      for (const side of [2, 4, 5, 15, 16, 17, 64, 65, 66, 81, 256, 257])
        await assertEqualsModel(device, "maximumFilter", image, { size: [1, 1, 1].with(axis, side) });
    });

    test(`with axis ${axis} longer than 4,096`, async (device) => {
      const image = noise([1, 2, 2].with(axis, 4099), axis);
      await assertEqualsModel(device, "minimumFilter", image, { size: [1, 2, 2].with(axis, 5) });
      await assertEqualsModel(device, "maximumFilter", image, { footprint: ragged([1, 1, 4].with(axis, 5), 1) });
      await assertEqualsModel(device, "medianFilter", image, { size: [1, 2, 4] });
    });
  }

  test("with a box longer than a tile, whose blocks have blocks", async (device) => {
    const [length, size] = [5000, 1501];
    const expected = fromIndices([length, 2], "float32", (index) =>
      Math.min(index + size - 1, 2 * length - 2 + (index % 2)),
    );
    const ramp = device.array(fromIndices([length, 2], "float32", (index) => index));
    assertArraysEqual(await download(maximumFilter(ramp, { size: [size, 1] })), expected);
    for (const rows of [1, 3]) {
      const distance = ([row, x]) => Math.abs(x - 2345 - row);
      const spikes = device.array(fromPoints([rows, length], "float32", (point) => distance(point) === 0));
      const around = fromPoints([rows, length], "float32", (point) => distance(point) <= size >> 1);
      assertArraysEqual(await download(maximumFilter(spikes, { size: [1, size] })), around);
    }
  });

  test("with several strips of lines", async (device) => {
    await assertEqualsModel(device, "maximumFilter", noise([2, 5, 1100]), { size: [2, 3, 1] });
  });

  test("with a box of a billion", async (device) => {
    const image = noise([5, 7]);
    const result = await download(maximumFilter(device.array(image), { size: 1e9 }));
    assertArraysEqual(result, filled(image.shape, "float32", Math.max(...image.data)));
  });

  for (const mode of MODES) {
    test(`with any origin and boxes longer than the axis, ${mode}`, async (device) => {
      const drawn = { length: fc.integer({ min: 1, max: 45 }), side: fc.constantFrom(17, 30, 90), seed: seeds };
      const check = ({ length, side, seed, axis }) => {
        const origin = [0, 0].with(axis, (seed % side) - (side >> 1));
        const options = { size: [1, 1].with(axis, side), origin, mode, cval: -0.9 };
        return assertEqualsModel(device, "minimumFilter", noise([2, 2].with(axis, length), seed), options);
      };
      await forAll({ ...drawn, axis: fc.nat(1) }, check, { runs: 16 });
    });
  }

  test("with footprints of any shape, on the host and on the device", async (device) => {
    const sides = (most) => fc.array(fc.integer({ min: 1, max: most }), { minLength: 3, maxLength: 3 });
    const check = async ({ shape, window, seed }) => {
      const [image, footprint] = [noise(shape, seed), ragged(window, seed)];
      const onDevice = {
        footprint: asView(
          device,
          mapped(footprint, "float32", (flag) => flag / 2),
          "transposed",
        ),
      };
      await assertEqualsModel(device, "maximumFilter", image, { footprint });
      for (const operation of RANK_FILTERS) await assertEqualsModel(device, operation, image, { footprint }, onDevice);
    };
    await forAll({ shape: sides(7), window: sides(6), seed: seeds }, check, { runs: 10 });
  });

  test("with long runs and several tiles", async (device) => {
    await assertEqualsModel(device, "minimumFilter", noise([41, 57]), { footprint: disk(4) });
    const footprint = fromIndices([2, 150], "bool", (cell) => cell !== 170);
    await assertEqualsModel(device, "maximumFilter", noise([3, 200]), { footprint });
  });

  test("with medians of boxes of many sizes", { large: true }, async (device) => {
    for (const size of [[1, 7, 7], [3, 1, 3], [2, 3, 2], [1, 6, 1], [3, 5, 5], 5, [3, 7, 7]])
      await assertEqualsModel(device, "medianFilter", noise([4, 7, 9]), { size });
  });

  const RANGES = { int8: 2 ** 7, uint16: 2 ** 16, int32: 2 ** 31, uint64: 2 ** 64, int64: 2 ** 63, float64: 1e300 };
  for (const [dtype, high] of Object.entries(RANGES)) {
    test(`over the whole range of ${dtype}`, { dtypes: [dtype], large: !dtype.startsWith("int") }, async (device) => {
      const image = uniformNoise([6, 13], { seed: 1, dtype, low: dtype.startsWith("u") ? 0 : -high, high });
      const border = { mode: "constant", cval: 100 };
      const options = { footprint: ragged([2, 5], 1), ...border };
      await assertEqualsModel(device, "minimumFilter", image, { size: 3, ...border });
      await assertEqualsModel(device, "maximumFilter", image, options);
      await assertEqualsModel(device, "medianFilter", image, options, {
        ...options,
        footprint: device.array(options.footprint),
      });
    });
  }

  test("with NaN of either sign, infinities and subnormals", async (device) => {
    let image = noise([9, 14]);
    for (const [seed, value] of [Number.NaN, Infinity, -Infinity, 1e-42, -1e-42].entries())
      image = withScattered(image, value, { share: 0.06, seed: seed + 2 });
    new Uint32Array(image.data.buffer).set([0xffc00000, 0xffffffff, 0x7fffffff], 30);
    for (const operation of RANK_FILTERS) {
      await assertEqualsModel(device, operation, image, { size: [2, 4] });
      await assertEqualsModel(device, operation, image, { footprint: disk(1) });
    }
  });

  test("with the median of a mask", async (device) => {
    const mask = ragged([9, 14], 1);
    await assertEqualsModel(device, "medianFilter", mask, { size: 12 });
  });
});

onEveryDevice("rank filters", (test) => {
  test("take a box of 3 for the median", async (device) => {
    await assertEqualsModel(device, "medianFilter", noise([5, 9, 57]), { size: 3 }, {});
  });

  test("order -0 before 0", async (device) => {
    const zeros = device.array(fromList([0, -0, 0]));
    assert.deepEqual([...(await minimumFilter(zeros, { size: 3 }).read())], [-0, -0, -0]);
    assert.deepEqual([...(await maximumFilter(zeros, { size: 3 }).read())], [0, 0, 0]);
  });

  test("keep label ids that float32 cannot hold", async (device) => {
    const labels = device.array(fromList([185_284_129, 185_284_129, 185_284_131, 2 ** 31 - 1], "int32"));
    const eroded = await erosion(labels, { size: 3, mode: "ignore" }).read();
    assert.deepEqual([...eroded], [185_284_129, 185_284_129, 185_284_129, 185_284_131]);
  });

  test("reach the ends of the range of int64 past the edge", async (device) => {
    const image = device.array(fromList([1, 2, 3], "int64"));
    assert.deepEqual([...(await erosion(image, { mode: "min" }).read())], [-(2n ** 63n), 1n, -(2n ** 63n)]);
    assert.deepEqual([...(await dilation(image, { mode: "max" }).read())], [2n ** 63n - 1n, 3n, 2n ** 63n - 1n]);
  });

  test("take a footprint as lists, and mirror one on the device", async (device) => {
    const { image, options, expected } = casesOf("opening").find(({ name }) => name === "an even footprint, reflect");
    const onDevice = device.array(options.footprint);
    for (const footprint of [onDevice, await onDevice.toList()])
      assertArraysEqual(await download(opening(device.array(image), { footprint })), expected);
  });

  test("refuse an empty footprint on the host, and give zeros for one on the device", async (device) => {
    const image = device.array(noise([9, 14]));
    for (const operation of RANK_FILTERS) {
      await assertRefuses(() => library[operation](image, { footprint: [[0, 0]] }), operation, "`footprint`", "empty");
      const result = library[operation](image, { footprint: device.zeros([3, 3], { dtype: "bool" }) });
      assertArraysEqual(await download(result), filled(image.shape, "float32", 0));
    }
  });

  for (const filter of [maximumFilter, medianFilter, whiteTophat]) {
    const options = { size: [2, 4] };
    test(`take views, empty images, and the image as out in ${filter.name}`, async (device) => {
      const image = noise([9, 14]);
      const expected = await download(filter(device.array(image), options));
      for (const kind of ["plain", "cropped"]) {
        const out = asView(device, image, kind);
        assert.equal(filter(out, { ...options, out }), out);
        assertArraysEqual(await download(out), expected);
      }
      assert.deepEqual(filter(device.zeros([0, 4]), options).shape, [0, 4]);
    });
  }

  test("leave their inputs and the device's memory as they were", async (device) => {
    const inputs = { image: noise([90, 14]), footprint: ragged([2, 3], 1) };
    await assertLeavesNoTrace(device, inputs, ({ image }) => whiteTophat(image, { size: 81 }));
    await assertLeavesNoTrace(device, inputs, ({ image, footprint }) => opening(image, { footprint }));
    await assertLeavesNoTrace(device, inputs, ({ image, footprint }) => medianFilter(image, { footprint }));
  });

  test("refuse footprints that are not like the image, and a missing window", async (device) => {
    const image = device.array(noise([4, 5]));
    for (const footprint of [[1, 1], [[1], [1, 1]], "disk", null, ball(1), device.ones([3]), device.ones([0, 3])])
      await assertRefuses(() => erosion(image, { footprint }), "erosion", "`footprint`");
    await assertRefuses(() => maximumFilter(image), "maximumFilter", "`size`");
    await assertRefuses(() => medianFilter(image, { size: 1e6 }), "medianFilter", "`size`");
  });

  for (const operation of ["minimumFilter", "medianFilter", "closing"]) {
    testBadInput(test, {
      operation,
      call: ({ image, ...options }) => library[operation](image, options),
      valid: { image: filled([4, 5], "uint8", 1), size: 3, out: filled([4, 5], "uint8", 0) },
      invalid: {
        image: [FOUR_DIMENSIONS],
        size: [0, 2.5, [3, 3, 3]],
        footprint: [filled([3, 3], "bool", 1)],
        origin: [2],
        mode: ["edge"],
        cval: ["0", Number.NaN],
        out: [filled([5, 4], "uint8", 0)],
      },
    });
  }
});
