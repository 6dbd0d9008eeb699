import assert from "node:assert/strict";
import fc from "fast-check";
import { argsort, sort } from "voxkiln";
import { assertArraysEqual } from "../support/assertions.js";
import { testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { sizeOf } from "../support/grid.js";
import { download, filled, fromIndices } from "../support/host-arrays.js";
import { forAll, seeds } from "../support/properties.js";
import { asView, VIEW_KINDS } from "../support/views.js";

/** Well-mixed integers from `-range / 2` to below `range / 2`. */
function scrambled(shape, dtype, range, seed = 0) {
  return fromIndices(shape, dtype, (index) => {
    const mixed = Math.imul(index + seed, 0x9e3779b1);
    return ((Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) >>> 0) % range) - range / 2;
  });
}

/** JavaScript's own sort is stable. */
function orderOfRows({ data, shape }, sign = 1) {
  const length = shape.at(-1);
  const order = new Int32Array(data.length);
  for (let begin = 0; begin < data.length; begin += length) {
    const columns = Array.from({ length }, (_, column) => column);
    order.set(
      columns.sort((a, b) => sign * Number(data[begin + a] - data[begin + b])),
      begin,
    );
  }
  return { data: order, shape, dtype: "int32" };
}

async function assertSortsRows(array, host, descending = false) {
  const order = orderOfRows(host, descending ? -1 : 1);
  const length = host.shape.at(-1);
  const data = host.data.map((_, index) => host.data[index - (index % length) + order.data[index]]);
  assertArraysEqual(await download(argsort(array, { descending })), order);
  assertArraysEqual(await download(sort(array, { descending })), { ...host, data });
}

onEveryDevice("sort", (test) => {
  for (const { name, a, axis, sorted, order } of loadCases("sort", "array")) {
    test(`gives NumPy's answer for ${name}`, { dtypes: [a.dtype] }, async (device) => {
      assertArraysEqual(await download(sort(device.array(a), { axis })), sorted);
      assertArraysEqual(await download(argsort(device.array(a), { axis })), order);
    });
  }

  test("keeps the signs of zeros", async (device) => {
    assert.deepEqual(await sort(device.array([0, 1, -0, -1])).toList(), [-1, -0, 0, 1]);
  });

  test("takes a 0-d array as a list of one", async (device) => {
    assert.deepEqual(await argsort(device.array(7)).toList(), [0]);
  });

  test("sorts the rows of any view, in both directions", (device) => {
    const shape = fc.tuple(fc.integer({ min: 1, max: 4 }), fc.constantFrom(1, 3, 96, 97, 256, 257, 768, 769, 2000));
    const arbitraries = { shape, seed: seeds, kind: fc.constantFrom(...VIEW_KINDS), descending: fc.boolean() };
    const check = ({ shape, seed, kind, descending }) => {
      const host = scrambled(shape, "int16", 600, seed);
      return assertSortsRows(asView(device, host, kind), host, descending);
    };
    return forAll(arbitraries, check, { runs: 20 });
  });

  for (const [shape, dtype, range] of [
    [[100_003], "float32", 2 ** 24],
    [[2, 60_001], "int64", 2 ** 32],
    [[100_003], "uint8", 2],
  ]) {
    test(`sorts ${sizeOf(shape)} ${dtype} keys of ${range} values`, (device) => {
      const host = scrambled(shape, dtype, range);
      return assertSortsRows(device.array(host), host);
    });
  }

  test("sorts enough keys for several tiles per group", { large: true, slow: true }, async (device) => {
    const host = scrambled([7_000_001], "float32", 2 ** 24);
    const array = device.array(host);
    const expected = host.data.toSorted();
    assertArraysEqual(await download(sort(array)), { ...host, data: expected });
    const order = await argsort(array).read();
    const isWrong = (from, to) =>
      host.data[from] !== expected[to] || (expected[to - 1] === expected[to] && order[to - 1] >= from);
    assert.equal(order.findIndex(isWrong), -1);
  });

  testBadInput(test, {
    operation: "sort",
    call: ({ a, ...options }) => sort(a, options),
    valid: { a: filled([2, 3], "float32", 1) },
    invalid: {
      a: [{ data: new Float32Array(2), shape: [1], dtype: "complex64" }],
      axis: [2, -3, 0.5, [0]],
      descending: [1],
      kind: ["stable"],
    },
  });
});
