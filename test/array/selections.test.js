import assert from "node:assert/strict";
import fc from "fast-check";
import { argwhere, compress, KernelError, nonzero, put, sum, take } from "voxkiln";
import { anyShapes, runsOn, smallValues, viewKinds } from "../support/any-arrays.js";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { coordinatesOf, indexOf } from "../support/grid.js";
import { download, filled, fromIndices, fromList, fromPoints, rowsOf } from "../support/host-arrays.js";
import { forAll, seeds } from "../support/properties.js";
import { asView, viewWithBase } from "../support/views.js";

const arrays = { shape: anyShapes, dtype: fc.constantFrom("float32", "uint8", "int64"), kind: viewKinds, seed: seeds };
const indexing = {
  mode: fc.constantFrom("raise", "wrap", "clip"),
  drawn: fc.array(fc.integer({ min: -300, max: 300 }), { maxLength: 40, size: "max" }),
  indexType: fc.constantFrom("list", "int32", "int16", "int64"),
};

/** Indices that the mode accepts, as the library takes them, and the places that they stand for. */
function indicesFor(device, { mode, drawn, indexType }, length) {
  const list = length === 0 ? [] : drawn.map((index) => (mode === "raise" ? (index % length) + 0 : index));
  const places = list.map((index) =>
    mode === "clip" ? Math.min(Math.max(index, 0), length - 1) : ((index % length) + length) % length,
  );
  return [indexType === "list" ? list : device.array(fromList(list, indexType)), places];
}

function takeModel({ data, shape, dtype }, places, axis) {
  if (axis === undefined) return fromIndices([places.length], dtype, (at) => data[places[at]]);
  const elementAt = (point) => data[indexOf(point.with(axis, places[point[axis]]), shape)];
  return fromPoints(shape.with(axis, places.length), dtype, elementAt);
}

const someAxis = (shape, seed) => [...shape.keys()][seed % (shape.length + 1)];
const isFault = (pattern) => (error) => error instanceof KernelError && pattern.test(error.message);

onEveryDevice("selections", (test) => {
  test("compress does not take a mask of rows for one of elements", async (device) => {
    const points = device.array([
      [1, 2],
      [3, 4],
    ]);
    await assertRefuses(() => compress([false, true], points), "compress", "`condition`", "axis: 0");
    assert.deepEqual(await (await compress([false, true], points, { axis: null })).toList(), [2]);
  });

  test("what is awaited sees its arguments as they were at the call", async (device) => {
    const [mask, a] = [device.array([0, 0, 1, 1], { dtype: "bool" }), device.array([4, 5, 6, 7])];
    const pending = [argwhere(mask), compress(mask, a)];
    mask.assign(true);
    a.assign(0);
    const [rows, items] = await Promise.all(pending);
    assert.deepEqual(await rows.toList(), [[2], [3]]);
    assert.deepEqual(await items.toList(), [6, 7]);
  });

  test("take agrees with a serial model", async (device) => {
    const check = async ({ shape, dtype, kind, seed, ...how }) => {
      const [host, axis] = [smallValues(shape, dtype, seed), someAxis(shape, seed)];
      const [indices, places] = indicesFor(device, how, shape[axis] ?? host.data.length);
      const expected = takeModel(host, places, axis);
      const out = seed % 2 ? asView(device, filled(expected.shape, dtype, 1), "transposed") : undefined;
      const taken = take(asView(device, host, kind), indices, { axis, mode: how.mode, out });
      assertArraysEqual(await download(taken), expected);
    };
    await forAll({ ...arrays, ...indexing }, check, runsOn(device, 60));
  });

  test("put agrees with a serial model, and leaves the rest of the memory alone", async (device) => {
    const check = async ({ shape, dtype, kind, seed, ...how }) => {
      const host = smallValues(shape, dtype, seed);
      const { base, view } = viewWithBase(device, host, kind);
      const [indices, places] = indicesFor(device, how, host.data.length);
      const values = fromIndices([1 + (seed % 50)], dtype, (index) => 10 + index);
      put(view, indices, seed % 2 ? device.array(values) : [...values.data], { mode: how.mode });
      for (const [entry, place] of places.entries()) host.data[place] = values.data[entry % values.data.length];
      assertArraysEqual(await download(base), await download(viewWithBase(device, host, kind).base));
    };
    await forAll({ ...arrays, ...indexing }, check, runsOn(device, 60));
  });

  test("nonzero, argwhere and compress agree with a serial model", async (device) => {
    const check = async ({ shape, dtype, kind, seed }) => {
      const host = smallValues(shape, dtype, seed);
      const a = asView(device, host, kind);
      const places = [...host.data.keys()].filter((place) => Number(host.data[place]) !== 0);
      const points = places.map((place) => coordinatesOf(place, shape));
      assert.deepEqual(rowsOf(await download(await argwhere(a))), points);
      assertArraysEqual(await download(await compress(a, a)), takeModel(host, places));
      if (shape.length === 0) return;
      const lists = await Promise.all((await nonzero(a)).map((list) => list.toList()));
      const columns = shape.map((_, axis) => points.map((point) => point[axis]));
      assert.deepEqual(lists, columns);
    };
    await forAll(arrays, check, runsOn(device, 30));
  });

  test("put lets the last of many values for an index win", async (device) => {
    const a = device.zeros([7], { dtype: "int32" });
    const count = device.array(fromIndices([70_000], "int32", (index) => index));
    put(a, count, count, { mode: "wrap" });
    assert.deepEqual(await a.toList(), [69_993, 69_994, 69_995, 69_996, 69_997, 69_998, 69_999]);
  });

  test("take and put read their arguments before they overwrite them", async (device) => {
    const a = device.array([1, 2, 3, 0], { dtype: "int32" });
    put(a, a, a.slice("::-1"));
    assert.deepEqual(await a.toList(), [1, 0, 3, 2]);
    assert.deepEqual(await take(a, a, { out: a }).toList(), [0, 1, 2, 3]);
  });

  test("put stores one number, complex numbers, or nothing", async (device) => {
    const a = device.zeros([3], { dtype: "complex64" });
    put(a, [0, -1], 5);
    put(a, 1, { re: 1, im: 2 });
    put(a, [0], []);
    assert.deepEqual([...(await a.read())], [5, 0, 1, 2, 5, 0]);
  });

  test("a bad index on the device rejects the reads that depend on it", async (device) => {
    const a = device.zeros([2, 5]);
    const indices = (list, dtype = "int32") => device.array(list, { dtype });
    const total = sum(take(a, indices([0, -6]), { axis: 1 }));
    await assert.rejects(total.item(), isFault(/^take: Index -6 is outside axis 1 of `a`, which has length 5/));
    await assert.rejects(take(a, indices([10])).read(), isFault(/Index 10 is outside `a`, which has length 10/));
    for (const wild of [
      indices([2 ** 32], "int64"),
      indices([2 ** 32 - 1], "uint32"),
      indices([2n ** 64n - 1n], "uint64"),
    ])
      await assert.rejects(take(a, wild).read(), isFault(/Index 2147483647 is outside/));
    assert.equal(await sum(a).item(), 0);
  });

  test("put with a bad index writes nothing beside its view", async (device) => {
    const base = device.zeros([6]);
    put(base.slice([2, 4]), device.array([2, -3], { dtype: "int32" }), 1);
    await assert.rejects(base.read(), isFault(/^put: Index (2|-3) is outside `a`, which has length 2/));
    base.slice(2).assign(7);
    assert.deepEqual(await base.toList(), [0, 0, 7, 0, 0, 0]);
  });

  test("compress outlasts its arguments", async (device) => {
    const [condition, a] = [device.array([0, 1, 1]), device.array([4, 5, 6])];
    const pending = compress(condition, a);
    for (const array of [condition, a]) array.dispose();
    assert.deepEqual(await (await pending).toList(), [5, 6]);
  });

  test("refuse what has nothing to select from", async (device) => {
    await assertRefuses(() => take(device.zeros([0]), [0], { mode: "wrap" }), "take", "`indices`", "empty");
    await assertRefuses(() => nonzero(device.zeros([])), "nonzero", "`a`", "0-d");
  });
});

const a = filled([2, 3], "float32", 1);
const badIndices = [6, [0, -7], 0.5, "0", [true], [[0], [0, 1]], fromList([0]), fromList([1], "bool")];

onEveryDevice("take", (test) =>
  testBadInput(test, {
    operation: "take",
    call: ({ a, indices, ...options }) => take(a, indices, options),
    valid: { a, indices: [0] },
    invalid: { indices: badIndices, axis: [2, [0]], mode: ["reflect"], out: [a], fill: [0] },
  }),
);

onEveryDevice("put", (test) =>
  testBadInput(test, {
    operation: "put",
    call: ({ a, indices, values, ...options }) => put(a, indices, values, options),
    valid: { a: filled([2, 3], "uint8", 1), indices: [0], values: 1 },
    invalid: { indices: badIndices, values: [256, "1", { re: 0, im: 1 }], mode: ["reflect"], axis: [0] },
  }),
);

onEveryDevice("compress", (test) =>
  testBadInput(test, {
    operation: "compress",
    call: ({ condition, a, ...options }) => compress(condition, a, options),
    valid: { condition: [true], a, axis: 0 },
    invalid: { condition: [a, [0, 0, 1], "all"], axis: [2], keepdims: [true] },
  }),
);
