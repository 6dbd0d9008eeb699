import assert from "node:assert/strict";
import fc from "fast-check";
import { bincount, histogram, median, percentile, unique } from "voxkiln";
import { anyShapes, runsOn, smallValues, viewKinds } from "../support/any-arrays.js";
import { assertArraysEqual, assertNear } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise } from "../support/generators.js";
import { download, filled, fromIndices, fromList, mapped } from "../support/host-arrays.js";
import { forAll, seeds } from "../support/properties.js";
import { asView } from "../support/views.js";

const arrays = { shape: anyShapes, dtype: fc.constantFrom("float32", "int16"), kind: viewKinds, seed: seeds };

onEveryDevice("statistics", (test) => {
  test("percentile refuses a view of bytes that is no list", async (device) => {
    await assertRefuses(() => percentile(device.zeros([2]), new DataView(new ArrayBuffer(8))), "percentile", "`q`");
  });

  test("counts see their arguments as they were at the call", async (device) => {
    const [a, weights] = [
      [0, 1, 1],
      [2, 3, 4],
    ].map((list) => device.array(list, { dtype: "int32" }));
    const bins = [0, 1, 2];
    const choices = [{ bins: 2 }, { bins }, { bins: device.array(bins) }, { bins: 2, range: [0, 2] }];
    const counts = [bincount(a), unique(a, { returnCounts: true }), ...choices.map((choice) => histogram(a, choice))];
    const sums = [bincount(a, { weights }), ...choices.map((choice) => histogram(a, { ...choice, weights }))];
    const densities = [histogram(a, { bins, density: true })];
    a.assign(1000);
    weights.assign(0);
    bins.fill(7);
    for (const [pending, expected] of [
      [counts, [1, 2]],
      [sums, [2n, 7n]],
      [densities, [1 / 3, 2 / 3].map(Math.fround)],
    ]) {
      for (const result of await Promise.all(pending))
        assert.deepEqual(await (result.hist ?? result.counts ?? result).toList(), expected);
    }
  });

  test("histogram agrees with a serial model for any edges", async (device) => {
    const eighths = fc.array(fc.integer({ min: -40, max: 40 }), { minLength: 2, maxLength: 20 });
    const check = async ({ shape, dtype, kind, seed, eighths }) => {
      const bins = eighths.map((eighth) => eighth / 8).sort((a, b) => a - b);
      const [host, weights] = [smallValues(shape, dtype, seed), smallValues(shape, "float32", seed + 1)];
      const [counts, sums] = ["int32", "float32"].map((type) => filled([bins.length - 1], type, 0));
      for (const [place, value] of host.data.entries()) {
        const bin = bins.slice(0, -1).findLastIndex((edge) => edge <= value);
        if (bin < 0 || value > bins.at(-1)) continue;
        counts.data[bin]++;
        sums.data[bin] += weights.data[place];
      }
      const a = asView(device, host, kind);
      assertArraysEqual(await download((await histogram(a, { bins })).hist), counts);
      const weighted = await histogram(a, { bins, weights: asView(device, weights, "transposed") });
      assertArraysEqual(await download(weighted.hist), sums);
    };
    await forAll({ ...arrays, eighths }, check, runsOn(device, 30));
  });

  test("unique agrees with a serial model", async (device) => {
    const check = async ({ shape, dtype, kind, seed }) => {
      const host = smallValues(shape, dtype, seed);
      const values = fromList([...new Set(host.data.toSorted())], dtype);
      const expected = {
        values,
        index: mapped(values, "int32", (value) => host.data.indexOf(value)),
        inverse: mapped(host, "int32", (value) => values.data.indexOf(value)),
        counts: mapped(values, "int32", (value) => host.data.filter((other) => other === value).length),
      };
      const options = { returnIndex: seed % 2 === 0, returnInverse: seed % 3 === 0, returnCounts: true };
      const found = await unique(asView(device, host, kind), options);
      assert.equal(Object.keys(found).length, 2 + options.returnIndex + options.returnInverse);
      for (const [subject, part] of Object.entries(found))
        assertArraysEqual(await download(part), expected[subject], { subject });
    };
    await forAll(arrays, check, runsOn(device, 30));
  });

  test("bincount counts into more bins than shared memory holds", async (device) => {
    const x = uniformNoise([50_000], { seed: 1, dtype: "int32", high: 70_000 });
    const expected = filled([70_000], "int32", 0);
    for (const value of x.data) expected.data[value]++;
    assertArraysEqual(await download(await bincount(device.array(x), { minlength: 70_000 })), expected);
  });

  test("bincount sums many weights accurately", async (device) => {
    const x = device.array(fromIndices([100_000], "uint8", (index) => index % 2));
    const sums = await (await bincount(x, { weights: device.zeros(x.shape).assign(0.1) })).read();
    assert.equal(sums.length, 2);
    for (const sum of sums) assertNear(sum, 5000, 5000e-6);
  });

  test("refuse options that do not apply, and integer ranks of nothing", async (device) => {
    await assertRefuses(() => median(device.zeros([3]), { method: "lower" }), "median", "`method`");
    const empty = device.zeros([0], { dtype: "int32" });
    await assertRefuses(() => percentile(empty, 50, { method: "lower" }), "percentile", "`a`", "with elements");
  });
});

const a = fromList([1, 2, 3]);
const complex = { data: new Float32Array(6), shape: [3], dtype: "complex64" };
const BAD_INPUT = {
  histogram: {
    call: ({ a, ...options }) => histogram(a, options),
    valid: { a, weights: a },
    invalid: {
      a: [complex, fromList([1, Number.NaN, 3]), fromList([1, Infinity, 3])],
      bins: [0, 2.5, "auto", [1], [2, 1], [0, Number.NaN], fromList([2, 1])],
      range: [1, [2, 1], [0, Infinity], [0, 1, 2]],
      weights: [fromList([1]), complex],
      density: [1],
      normed: [true],
    },
  },
  bincount: {
    call: ({ x, ...options }) => bincount(x, options),
    valid: { x: fromList([1, 2, 3], "int32") },
    invalid: {
      x: [a, fromList([-1], "int32"), fromList([2 ** 31], "uint32"), filled([2, 2], "int32", 0)],
      weights: [fromList([1])],
      minlength: [-1],
      minLength: [1],
    },
  },
  percentile: {
    call: ({ a, q, ...options }) => percentile(a, q, options),
    valid: { a, q: 50 },
    invalid: { a: [complex], q: [-1, 101, Number.NaN, [[5]], undefined], method: ["cubic"], axis: [1], out: [a] },
  },
  unique: {
    call: ({ a, ...options }) => unique(a, options),
    valid: { a },
    invalid: { a: [complex], returnIndex: [1], axis: [0] },
  },
};

for (const [operation, ways] of Object.entries(BAD_INPUT))
  onEveryDevice(operation, (test) => testBadInput(test, { operation, ...ways }));

onEveryDevice("histogram", (test) => {
  test("refuses bins that are too narrow for the dtype", (device) =>
    assertRefuses(
      () => histogram(device.array([1e6, 1e6 + 1]), { bins: 100 }),
      "histogram",
      "`bins`",
      "different edges",
    ));
});
