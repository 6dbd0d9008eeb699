import assert from "node:assert/strict";
import fc from "fast-check";
import * as voxkiln from "voxkiln";
import { anyShapes, runsOn, smallValues, viewKinds } from "../support/any-arrays.js";
import { assertArraysClose, assertArraysEqual, assertNear } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise } from "../support/generators.js";
import { download, filled, fromList } from "../support/host-arrays.js";
import { cumsumModel, reduceModel } from "../support/models/reductions.js";
import { forAll, seeds } from "../support/properties.js";
import { asView, viewWithBase } from "../support/views.js";

const functions = { ...voxkiln };
const { argmax, cumsum, max, mean, std, sum } = functions;

const ROUNDED = ["mean", "variance", "std", "median"];
const NEED_ELEMENTS = ["min", "max", "argmin", "argmax"];
const CALLS = [
  ["sum", "float32"],
  ["sum", "int8"],
  ["prod", "int32"],
  ["mean", "uint16"],
  ["variance", "int64"],
  ["std", "float32"],
  ["min", "uint8"],
  ["max", "float32"],
  ["argmin", "int16"],
  ["argmax", "float32"],
  ["any", "bool"],
  ["all", "uint32"],
  ["countNonzero", "uint64"],
  ["median", "float32"],
];

/** Between them they reach every kind of tile and block, with one pass and with several. */
const SCHEDULES = [
  [[300_001], 0],
  [[3, 20_000], 1],
  [[5, 9001], 1],
  [[700, 64], 1],
  [[5000, 3], 1],
  [[40_000, 3], 0],
  [[1100, 70], 0],
  [[9, 4500], 0],
  [[7, 600, 5], 1],
  [[900, 4, 3], 1],
  [
    [40, 7, 300],
    [0, 2],
  ],
];

function assertReduced(name, actual, expected) {
  if (ROUNDED.includes(name)) assertArraysClose(actual, expected, 2e-6, { subject: name });
  else assertArraysEqual(actual, expected, { subject: name });
}

onEveryDevice("reductions", (test) => {
  test("a float64 `out` gets results of double precision", async (device) => {
    if (!device.features.includes("float64")) return;
    const into = (shape) => ({ out: device.zeros(shape, { dtype: "float64" }) });
    const [floats, integers] = [device.array([2 ** 24, 1]), device.array([0, 2 ** 25 + 2], { dtype: "int32" })];
    assert.equal(await sum(floats, into([])).item(), 2 ** 24 + 1);
    assert.equal(await cumsum(floats, into([2])).get(1), 2 ** 24 + 1);
    assert.equal(await mean(integers, into([])).item(), 2 ** 24 + 1);
    assert.equal(await std(integers, into([])).item(), 2 ** 24 + 1);
  });

  test("agree with a serial model for any shape, axes and view", async (device) => {
    const drawn = { call: fc.constantFrom(...CALLS), shape: anyShapes, kind: viewKinds, outKind: viewKinds };
    const choices = { axisBits: fc.nat(35), keepdims: fc.boolean(), seed: seeds };
    const check = async ({ call: [name, dtype], shape, kind, outKind, axisBits, keepdims, seed }) => {
      const axes = [...shape.keys()].filter((axis) => axisBits > 31 || axisBits & (1 << axis));
      const options = { axis: axisBits > 31 ? undefined : axes.toReversed(), keepdims };
      const host = smallValues(shape, dtype, seed);
      if (dtype === "float32" && seed % 3 === 0) host.data[seed % host.data.length] = Number.NaN;
      const a = asView(device, host, kind);
      if (NEED_ELEMENTS.includes(name) && axes.some((axis) => shape[axis] === 0))
        return assertRefuses(() => functions[name](a, options), name, "with elements");
      const expected = reduceModel(name, host, options);
      if (name === "median" || outKind === "plain")
        return assertReduced(name, await download(functions[name](a, options)), expected);
      const { base, view: out } = viewWithBase(device, filled(expected.shape, expected.dtype, 1), outKind);
      assert.equal(functions[name](a, { ...options, out }), out);
      assertReduced(name, await download(base), await download(viewWithBase(device, expected, outKind).base));
    };
    await forAll({ ...drawn, ...choices }, check, runsOn(device, 100));
  });

  for (const [shape, axis] of SCHEDULES) {
    test(`reduce and sum up [${shape}] along ${axis}`, async (device) => {
      const host = smallValues(shape, "float32", 1);
      host.data[host.data.length - 1] = 2;
      const a = device.array(host);
      for (const name of device.kind === "webgpu" ? ["sum", "argmax"] : ["sum", "argmax", "std"])
        assertReduced(name, await download(functions[name](a, { axis })), reduceModel(name, host, { axis }));
      const along = { axis: [axis].flat()[0] };
      assertArraysEqual(await download(cumsum(a, along)), cumsumModel(host, along));
    });
  }

  test("reduce a broadcast view", async (device) => {
    const row = device.array([1, 2, 4]);
    const rows = row.viewing(row.viewFor("test").broadcast([500, 3]));
    assert.deepEqual(await sum(rows, { axis: 0 }).toList(), [500, 1000, 2000]);
    assert.equal(await argmax(rows).item(), 2);
    await assertRefuses(() => sum(device.zeros([500, 3, 2]), { axis: 2, out: rows }), "sum", "`out`");
  });

  test("take no copy of a view", async (device) => {
    const view = device.zeros([64, 64, 64]).slice([1, -1], "::-1", [3, -2]).T;
    device.resetPeakMemory();
    assert.equal(await max(view).item(), 0);
    const { liveBytes, peakBytes } = device.memory();
    assert.ok(peakBytes - liveBytes < view.size / 4, `it took ${peakBytes - liveBytes} bytes`);
  });

  test("may write over their input", async (device) => {
    const host = smallValues([600, 600], "float32", 2);
    const a = device.array(host);
    const out = sum(a, { axis: 0, out: a.slice(":", 599) });
    assertArraysEqual(await download(out), reduceModel("sum", host, { axis: 0 }));
    const b = device.array(host);
    assertArraysEqual(await download(cumsum(b, { axis: 1, out: b })), cumsumModel(host, { axis: 1 }));
  });

  test("give results to the innermost scope, and keep nothing else", async (device) => {
    const scope = device.scope();
    const a = scope.zeros([300, 300]);
    const { liveBytes } = device.memory();
    const results = [std(a), cumsum(a.T, { axis: 0 })];
    assert.ok(results.every((result) => result.device === scope));
    assert.equal(device.memory().liveBytes - liveBytes, 4 + 4 * a.size);
  });

  test("cumsum agrees with a serial model for any shape, axis and view", async (device) => {
    const drawn = { shape: anyShapes, dtype: fc.constantFrom("float32", "uint8", "int32"), kind: viewKinds };
    const check = async ({ shape, dtype, kind, outKind, seed }) => {
      const host = smallValues(shape, dtype, seed);
      const options = { axis: [...shape.keys()][seed % (shape.length + 1)] };
      const expected = cumsumModel(host, options);
      const out = asView(device, filled(expected.shape, expected.dtype, 1), outKind);
      assertArraysEqual(await download(cumsum(asView(device, host, kind), { ...options, out })), expected);
    };
    await forAll({ ...drawn, outKind: viewKinds, seed: seeds }, check, runsOn(device, 60));
  });

  test("sum 10^8 float32 values to 1e-6", { large: true, slow: true }, async (device) => {
    const size = 10 ** 8;
    const assertAll = async (array, expected) => {
      for (const value of await array.read()) assertNear(value, expected, 1e-6 * expected);
    };
    const { data } = uniformNoise([size / 100], { seed: 1 });
    const total = 100 * data.reduce((sum, value) => sum + value, 0);
    const a = device.zeros([100, size / 100]).assign(data);
    await assertAll(sum(a), total);
    assert.equal(await sum(a).item(), await sum(a).item());

    const tenth = Math.fround(0.1);
    a.assign(tenth);
    await assertAll(sum(a), size * tenth);
    await assertAll(mean(a), tenth);
    await assertAll(sum(a, { axis: 1 }), (size / 100) * tenth);
    for (const columns of [4, 1000])
      await assertAll(sum(a.reshape([-1, columns]), { axis: 0 }), (size / columns) * tenth);
    const running = await cumsum(a).slice("::9973").read();
    for (const [place, value] of running.entries()) assertNear(value / ((9973 * place + 1) * tenth), 1, 1e-6);
  });
});

const a = filled([2, 3], "float32", 1);
const complex = { data: new Float32Array(12), shape: [2, 3], dtype: "complex64" };
const invalid = { axis: [2, 0.5, "x"], out: [filled([2], "float32", 0), filled([3], "bool", 0)], axes: [0] };
const BAD_INPUT = {
  sum: { ...invalid, axis: [-3, [0, -2]], keepdims: [1], dtype: ["double"] },
  mean: { dtype: ["int32"] },
  std: { ddof: [-1, "1"], dtype: ["complex64"] },
  argmin: { a: [complex, filled([0, 3], "float32", 0)], dtype: ["int32"] },
  cumsum: { ...invalid, axis: [2, [0]], keepdims: [true] },
};

for (const [operation, bad] of Object.entries(BAD_INPUT)) {
  onEveryDevice(operation, (test) => {
    const call = ({ a, ...options }) => functions[operation](a, options);
    testBadInput(test, { operation, call, valid: { a, axis: 0 }, invalid: bad });
  });
}

onEveryDevice("sum", (test) => {
  test("refuses to drop imaginary parts", (device) =>
    assertRefuses(() => sum(device.array(complex), { dtype: "float32" }), "sum", "`a`", "real"));

  test("converts its result for `out`", async (device) => {
    assert.equal(await sum(device.array(fromList([200, 100], "uint8")), { out: device.zeros([]) }).item(), 300);
  });
});
