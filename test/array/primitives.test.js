import assert from "node:assert/strict";
import fc from "fast-check";
import { keepFlagged, placesOfNonzero } from "../../dist/array/compact.js";
import { extrema } from "../../dist/array/extrema.js";
import { histogramOf } from "../../dist/array/histogram.js";
import { medianOf } from "../../dist/array/median.js";
import { sortBy } from "../../dist/array/order/radix.js";
import { float32Key, orderKey } from "../../dist/array/ordering.js";
import { scanInPlace } from "../../dist/array/scan.js";
import { DTYPES, edgeValues } from "../compiler/numbers.js";
import { assertArraysEqual } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { supported } from "../support/features.js";
import { randomFraction, uniformNoise, withScattered } from "../support/generators.js";
import { download, filled, fromIndices, fromList, mapped } from "../support/host-arrays.js";
import { forAll, seeds } from "../support/properties.js";

const around = (...limits) => [0, 1, ...limits.flatMap((limit) => [limit - 1, limit, limit + 1])];
const integers = (length, high) => uniformNoise([length], { seed: length, dtype: "int32", high });
const ascending = (a, b) => Number(a > b) - Number(a < b);

/** Edge values, many times each. */
function drawn(dtype, length, accepts = () => true) {
  const values = edgeValues(dtype).filter(accepts);
  return fromIndices([length], dtype, (index) => values[Math.floor(values.length * randomFraction(index, length))]);
}

async function assertScans(device, length) {
  const host = integers(length, 100);
  const array = device.array(host);
  scanInPlace(array);
  const expected = filled([length], "int32", 0);
  for (let i = 1; i < length; i++) expected.data[i] = expected.data[i - 1] + host.data[i - 1];
  assertArraysEqual(await download(array), expected);
}

async function assertSorts(device, keys, descending) {
  const places = [...keys.data.keys()];
  const sorted = sortBy(device.array(keys), device.array(places, { dtype: "int32" }), { descending });
  places.sort((a, b) => (descending ? -1 : 1) * ascending(keys.data[a], keys.data[b]));
  assertArraysEqual(await download(sorted), fromList(places, "int32"), { subject: `the order of ${keys.dtype}` });
}

const countValues = histogramOf((_, item, values, offset) => values[item] + offset);
const medianOfValues = medianOf((k, item, values) => k.orderKey(values[item], "float32"), { orderKey });

onEveryDevice("primitives", (test) => {
  test("a scan sums what comes before", async (device) => {
    for (const length of around(8, 2048, 4096)) await assertScans(device, length);
  });

  test("a scan of three levels", { once: true }, (device) => assertScans(device, 2048 ** 2 + 1));

  test("flags become places, and select items", async (device) => {
    for (const length of around(32, 64, 64 * 2047)) {
      for (const host of [filled([length], "bool", 1), filled([length], "bool", 0), drawn("float32", length)]) {
        // Ones are left in the padding of the next buffer.
        device.array(filled([length + 63], "uint8", 1)).dispose();
        const flags = device.array(host);
        const places = [...host.data.keys()].filter((place) => host.data[place] !== 0);
        assertArraysEqual(await download(await placesOfNonzero(flags)), fromList(places, "int32"));
        const items = await keepFlagged(device.array(mapped(host, "int16", (_, place) => place)), flags);
        assertArraysEqual(await download(items), fromList(places, "int16"));
      }
    }
  });

  test("a sort is stable for every dtype in both directions, with the two zeros equal", async (device) => {
    for (const dtype of supported(device, DTYPES)) {
      const keys = drawn(dtype, 1100, (value) => !Number.isNaN(value));
      for (const descending of [false, true]) await assertSorts(device, keys, descending);
    }
  });

  test("a sort crosses the borders of its tiles", async (device) => {
    for (const length of around(256, 1024, 16384)) await assertSorts(device, integers(length, 70000), false);
  });

  test("extrema are found in every dtype", async (device) => {
    for (const dtype of supported(device, DTYPES)) {
      const host = drawn(dtype, 4099);
      const sorted = host.data.filter((value) => !Number.isNaN(value)).sort();
      assert.deepEqual(await extrema(device.array(host)), { least: sorted[0], greatest: sorted.at(-1) }, dtype);
    }
  });

  test("extrema are found at either end", async (device) => {
    for (const length of around(256, 4096, 8192).slice(2)) {
      const host = filled([length], "float32", 5);
      [host.data[0], host.data[length - 1]] = [7, 3];
      assert.deepEqual(await extrema(device.array(host)), { least: 3, greatest: 7 });
    }
  });

  test("extrema pass over NaN, and on request over infinities", async (device) => {
    const finite = (values) => extrema(device.array(values), { finiteOnly: true });
    assert.deepEqual(await finite([NaN, Infinity, 2, -Infinity]), { least: 2, greatest: 2 });
    assert.equal(await finite([Infinity, NaN]), undefined);
    for (const values of [[], [NaN]]) assert.equal(await extrema(device.array(values)), undefined);
  });

  test("a histogram counts all but the items of bin -1", async (device) => {
    const cases = [
      ...around(4096).map((length) => [length, 7]),
      ...around(4096, 65536).map((bins) => [9001, bins || 2]),
    ];
    for (const [length, bins] of cases) {
      const host = integers(length, bins + 1);
      const expected = new Int32Array(bins);
      for (const value of host.data) if (value > 0) expected[value - 1]++;
      assert.deepEqual(await countValues(device, length, bins, device.array(host), -1), expected);
    }
  });

  test("a median is the lower middle of all that is within a range", (device) => {
    const arbitraries = { seed: seeds, length: fc.constantFrom(2, 9, ...around(4096)), hasTies: fc.boolean() };
    return forAll(
      arbitraries,
      async ({ seed, length, hasTies }) => {
        const values = hasTies
          ? drawn("float32", length)
          : uniformNoise([length], { seed, low: -2, high: 1 + (seed % 3) });
        const host = withScattered(values, NaN, { share: 0.2, seed: seed + 1 });
        const [least, greatest] = seed % 2 ? [-Infinity, Infinity] : [-1.5, 0.25];
        const sorted = host.data.filter((value) => value >= least && value <= greatest).sort();
        const value = sorted[(sorted.length - 1) >> 1] + 0;
        const [below, equal] = [sorted.indexOf(value), sorted.filter((sample) => sample === value).length];
        const expected =
          sorted.length === 0 ? undefined : { key: float32Key(value), count: sorted.length, below, equal };
        assert.deepEqual(
          await medianOfValues(device, length, [least, greatest].map(float32Key), device.array(host)),
          expected,
        );
      },
      { runs: 25 },
    );
  });
});
