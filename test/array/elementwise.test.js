// What the elementwise functions share: promotion, numbers, broadcasting, views, `out` and `dtype`.
import assert from "node:assert/strict";
import { test as testOnce } from "node:test";
import fc from "fast-check";
import { canStore, promoteTypes } from "../../dist/array/promotion.js";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { isSoftwareAdapter, onEveryDevice } from "../support/devices.js";
import { supported } from "../support/features.js";
import { loadCases } from "../support/fixtures.js";
import { coordinatesOf, indexOf } from "../support/grid.js";
import { download, filled, fromIndices, fromList, PART_TYPES } from "../support/host-arrays.js";
import { forAll, seeds } from "../support/properties.js";
import { asView, VIEW_KINDS, viewWithBase } from "../support/views.js";
import { vk } from "./numpy-cases.js";

const PROMOTIONS = loadCases("promotion", "array");

/** NumPy's result, but that an integer meets a single-precision dtype in single precision. */
function promoted(a, b) {
  const single = [a, b].find((dtype) => dtype === "float32" || dtype === "complex64");
  const meetsInteger = single && [a, b].some((dtype) => dtype.includes("int"));
  return meetsInteger ? single : PROMOTIONS.find((pair) => pair.a === a && pair.b === b).result;
}

testOnce("dtypes are promoted and stored as in NumPy, but that integers never bring float64", () => {
  for (const { a, b, storable } of PROMOTIONS) {
    assert.equal(promoteTypes(a, b), promoted(a, b), `${a} with ${b}`);
    assert.equal(canStore(a, b), storable, `${a} into ${b}`);
  }
});

async function assertHolds(array, dtype, values) {
  assert.deepEqual([array.dtype, await array.toList()], [dtype, values]);
}

/** JavaScript compares numbers and bigints exactly. */
const COMPARISONS = {
  less: (a, b) => a < b,
  lessEqual: (a, b) => a <= b,
  greater: (a, b) => a > b,
  greaterEqual: (a, b) => a >= b,
  equal: (a, b) => a <= b && a >= b,
  notEqual: (a, b) => !(a <= b && a >= b),
};

const EDGES = {
  bool: [0, 1],
  uint8: [0, 1, 2, 255],
  int32: [-(2 ** 31), -1, 0, 2, 2 ** 24 + 1, 2 ** 31 - 1],
  uint32: [0, 2, 2 ** 31, 2 ** 32 - 1],
  int64: [-(2n ** 63n), -1n, 2n, 2n ** 53n + 1n, 2n ** 63n - 1n],
  uint64: [0n, 2n, 2n ** 53n + 1n, 2n ** 63n, 2n ** 64n - 1n],
  float32: [-Infinity, -(2 ** 31), -0.5, 2, 2 ** 24, 2 ** 31, 2 ** 53, 2 ** 64, NaN],
};

function countCompiles(device) {
  const { observer } = device.engine;
  const { compiled } = observer;
  const counter = { count: 0 };
  observer.compiled = (kernel) => {
    counter.count++;
    compiled(kernel);
  };
  return counter;
}

function broadcastAt({ data, shape }, point) {
  const own = point.slice(point.length - shape.length).map((at, axis) => (shape[axis] === 1 ? 0 : at));
  return Number(data[indexOf(own, shape)]);
}

const anyShape = fc.array(fc.constantFrom(1, 2, 2, 3, 3, 5, 5, 0), { maxLength: 5 });
const anyKind = fc.constantFrom(...VIEW_KINDS);

onEveryDevice("elementwise functions", (test) => {
  test("a missing operand is not taken for host data", async (device) => {
    await assertRefuses(() => vk.clip(device.zeros([2]), 0), "clip", "`max`", "or a number, but is undefined.$");
  });

  test("integers are not rounded to float32 on their way into a float64 `out`", async (device) => {
    if (!device.features.includes("float64")) return;
    const out = device.zeros([], { dtype: "float64" });
    assert.equal(await vk.divide(device.array(1, { dtype: "int32" }), 3, { out }).item(), 1 / 3);
    assert.equal(await vk.divide(device.array(1), 3, { out }).item(), Math.fround(1 / 3));
  });

  const once = { once: true };

  test("broadcast any views of any dtypes, and change only out", async (device) => {
    const dtypes = supported(device, ["uint8", "int16", "int32", "int64", "float32", "float64"]);
    const operand = fc.record({ dtype: fc.constantFrom(...dtypes), kind: anyKind, seed: seeds });
    const functions = fc.constantFrom(["add", (a, b) => a + b], ["subtract", (a, b) => a - b], ["maximum", Math.max]);
    const drawn = {
      full: anyShape,
      first: operand,
      second: operand,
      functions,
      outKind: fc.option(anyKind, { freq: 2 }),
    };
    const check = async ({ full, first, second, functions: [name, model], outKind }) => {
      const thinned = full.map((length, axis) => ((second.seed >> axis) & 1 ? 1 : length)).slice(second.seed % 3);
      const hosts = [
        fromIndices(full, first.dtype, (index) => (first.seed + 37 * index) % 251),
        fromIndices(thinned, second.dtype, (index) => (second.seed + 91 * index) % 251),
      ];
      const dtype = promoted(first.dtype, second.dtype);
      const expected = fromIndices(full, dtype, (index) =>
        model(...hosts.map((host) => broadcastAt(host, coordinatesOf(index, full)))),
      );
      const inputs = [viewWithBase(device, hosts[0], first.kind), viewWithBase(device, hosts[1], second.kind)];
      const before = await Promise.all(inputs.map(({ base }) => base.read()));
      const target = outKind && viewWithBase(device, filled(full, dtype, 9), outKind);
      const result = vk[name](inputs[0].view, inputs[1].view, { out: target?.view });
      if (target) {
        assert.equal(result, target.view);
        assert.deepEqual(await target.base.read(), await viewWithBase(device, expected, outKind).base.read());
      } else assertArraysEqual(await download(result), expected);
      assert.deepEqual(await Promise.all(inputs.map(({ base }) => base.read())), before);
    };
    await forAll(drawn, check, { runs: isSoftwareAdapter(device) ? 25 : 80 });
  });

  test("read all of their inputs before they write to an out that overlaps them", async (device) => {
    const run = fc.record({ start: fc.nat(40), step: fc.constantFrom(1, 2, -1) });
    const check = async ({ runs, length }) => {
      const values = Array.from({ length: 400 }, (_, index) => index * index);
      const base = device.array(values, { dtype: "int32" });
      const places = runs.map(({ start, step }) => Array.from({ length }, (_, index) => 150 + start + step * index));
      const [a, b, out] = runs.map(({ start, step }) => base.slice([150 + start, 150 + start + step * length, step]));
      vk.subtract(a, b, { out });
      const expected = [...values];
      for (const [index, place] of places[2].entries())
        expected[place] = values[places[0][index]] - values[places[1][index]];
      assert.deepEqual(await base.toList(), expected);
    };
    await forAll({ runs: fc.tuple(run, run, run), length: fc.nat(100) }, check, { runs: 12 });
  });

  test("give a number the array's dtype if that is of its kind", once, async (device) => {
    const bytes = device.array(Uint8Array.of(1, 200));
    await assertHolds(vk.add(bytes, 100), "uint8", [101, 44]);
    await assertHolds(vk.subtract(1n, bytes), "uint8", [0, 57]);
    await assertHolds(vk.multiply(bytes, 0.5), "float32", [0.5, 100]);
    await assertHolds(vk.add(vk.greater(bytes, 1), 1), "int32", [1, 2]);
    await assertHolds(vk.multiply(bytes.slice(1), { re: 1, im: -2 }), "complex64", { re: 200, im: -400 });
    await assertHolds(vk.add(device.array(BigUint64Array.of(1n)), 2n ** 63n), "uint64", [2n ** 63n + 1n]);
    await assertHolds(vk.logicalAnd(bytes, 1e-300), "bool", [true, true]);
  });

  test("compute in dtype, and wrap before they widen into out", once, async (device) => {
    const bytes = device.array(Uint8Array.of(1, 200));
    await assertHolds(vk.add(bytes, bytes, { dtype: "int16" }), "int16", [2, 400]);
    await assertHolds(vk.add(bytes, 300, { dtype: "uint16" }), "uint16", [301, 500]);
    await assertHolds(vk.add(bytes, bytes, { out: device.empty([1, 2]) }), "float32", [[2, 144]]);
    await assertHolds(vk.add(1, 2, { out: device.empty([2]) }), "float32", [3, 3]);
    await assertHolds(vk.abs(device.array({ re: 3, im: 4 }), { dtype: "float32" }), "float32", 5);
  });

  test("compute in float64 if asked to", { once: true, dtypes: ["float64"] }, async (device) => {
    await assertHolds(vk.divide(device.array(1), 3, { dtype: "float64" }), "float64", 1 / 3);
    await assertHolds(
      vk.add(device.array(1), 0.1, { out: device.empty([], { dtype: "float64" }) }),
      "float64",
      Math.fround(1.1),
    );
  });

  test("compare integers with any number exactly, in one kernel", once, async (device) => {
    const numbers = [
      -Infinity,
      -1e30,
      -1,
      -0.5,
      0,
      1.5,
      2,
      255,
      256,
      2 ** 53,
      2n ** 53n + 1n,
      2n ** 64n,
      Infinity,
      NaN,
    ];
    for (const dtype of ["bool", "uint8", "int32", "int64", "uint64"]) {
      const array = device.array(fromList(EDGES[dtype], dtype));
      const compiles = countCompiles(device);
      for (const [name, holds] of Object.entries(COMPARISONS)) {
        const results = numbers.flatMap((number) => [vk[name](array, number), vk[name](number, array)]);
        const expected = numbers.flatMap((number) => [
          EDGES[dtype].map((value) => holds(value, number)),
          EDGES[dtype].map((value) => holds(number, value)),
        ]);
        assert.deepEqual(await Promise.all(results.map((result) => result.toList())), expected, `${name}, ${dtype}`);
      }
      assert.ok(compiles.count <= 1, `${compiles.count} kernels for ${dtype}`);
    }
  });

  test("compare arrays of different signs and kinds exactly", once, async (device) => {
    const pairs = ["int32 uint32", "uint64 int64", "int32 uint64", "int32 float32", "float32 uint64", "uint8 float32"];
    for (const [turn, [left, right]] of pairs.map((pair) => pair.split(" ")).entries()) {
      const [a, b] = [left, right].map((dtype) => device.array(fromList(EDGES[dtype], dtype)));
      for (const [name, holds] of Object.entries(COMPARISONS).filter((_, place) => (place + turn) % 2 === 0)) {
        const expected = EDGES[left].map((x) => EDGES[right].map((y) => holds(x, y)));
        assert.deepEqual(await vk[name](vk.expandDims(a, 1), b).toList(), expected, `${name}, ${left}, ${right}`);
      }
    }
  });

  test("never compile again for another value of a number", once, async (device) => {
    const [floats, integers] = [device.array([1, 2]), device.array(Int32Array.of(1, 2))];
    const useAll = (number) => {
      vk.power(floats, number);
      vk.round(floats, { decimals: Math.round(number) });
      vk.clip(integers, Math.round(number) * 1e9 - 3e9, null);
    };
    useAll(2);
    const compiles = countCompiles(device);
    for (const number of [0, 0.5, -3, 1]) useAll(number);
    assert.equal(compiles.count, 0);
  });

  test("power truncates a negative power that comes from an integer array", once, async (device) => {
    const [bases, exponents] = [Int32Array.of(1, -1, -1, 2), Int32Array.of(-5, -5, -4, -1)];
    await assertHolds(vk.power(device.array(bases), device.array(exponents)), "int32", [1, -1, 1, 0]);
  });

  test("where takes any condition, and promotes only its choices", once, async (device) => {
    const condition = device.array([0, NaN, -2]);
    await assertHolds(vk.where(condition, device.array(Int8Array.of(1, 2, 3)), -1), "int8", [-1, 2, 3]);
    await assertHolds(vk.where(condition, 1, 0), "int32", [0, 1, 1]);
    const turn = { re: 0, im: 1 };
    await assertHolds(vk.where(device.array([turn, 0]), turn, 2), "complex64", [turn, { re: 2, im: 0 }]);
  });

  test("clip takes arrays, numbers past the dtype and null", once, async (device) => {
    const bytes = device.array(Uint8Array.of(0, 100, 255));
    await assertHolds(vk.clip(bytes, -5, 200), "uint8", [0, 100, 200]);
    await assertHolds(vk.clip(bytes, 50, 1000), "uint8", [50, 100, 255]);
    await assertHolds(vk.clip(bytes, null, null), "uint8", [0, 100, 255]);
    await assertHolds(vk.clip(bytes, 9, 3), "uint8", [3, 3, 3]);
    await assertHolds(vk.clip(bytes, null, 0.5), "float32", [0, 0.5, 0.5]);
    await assertHolds(vk.clip(device.array([NaN, 1, 1]), device.array([0, NaN, 2]), null), "float32", [NaN, NaN, 2]);
  });

  test("real and imag are views of a complex array", once, async (device) => {
    for (const dtype of supported(device, Object.keys(PART_TYPES))) {
      const { data } = fromIndices([8], PART_TYPES[dtype], (index) => index);
      const z = asView(device, { data, shape: [4], dtype }, "backwards");
      await assertHolds(vk.real(z), PART_TYPES[dtype], [0, 2, 4, 6]);
      vk.add(vk.real(z), 10, { out: vk.imag(z) });
      assert.deepEqual([...(await z.read())], [0, 10, 2, 12, 4, 14, 6, 16]);
      await assertHolds(vk.imag(z.slice(1)), PART_TYPES[dtype], 12);
    }
    await assertHolds(vk.real(device.array(Int8Array.of(4))), "int8", [4]);
    await assertHolds(vk.imag(device.array(Int8Array.of(4))), "int8", [0]);
  });

  test("give the result to the innermost scope, and keep nothing else", once, async (device) => {
    const [outer, inner] = [device.array([{ re: 1, im: 0 }]), device.scope()];
    const { liveBytes } = device.memory();
    assert.equal(vk.logicalOr(outer, inner.array([0])).device, inner);
    inner.dispose();
    assert.equal(device.memory().liveBytes, liveBytes);
  });

  test("refuse what has no result, and leave no memory behind", once, async (device) => {
    const [bytes, floats, z] = [device.array(Uint8Array.of(1)), device.array([1]), device.array([{ re: 1, im: 1 }])];
    const [flags, stretched] = [device.array([true], { dtype: "bool" }), vk.broadcastTo(floats, [3])];
    const { liveBytes } = device.memory();
    for (const [name, args, ...patterns] of [
      ["add", [bytes, 256], "`b`", "range of uint8", "astype"],
      ["add", [1, 2], "at least one device array"],
      ["add", [floats, floats, floats], "`options`", "{ out }"],
      ["add", [floats, 1, { where: flags }], "`where`", "out, dtype"],
      ["add", [floats, 1, { out: stretched }], "`out`", "broadcast view"],
      ["add", [bytes, 0.5, { dtype: "uint8" }], "`dtype`", "float32"],
      ["subtract", [flags, flags], "`a`", "logicalXor"],
      ["power", [bytes, -1], "`b`", "0 or more"],
      ["sqrt", [bytes, { dtype: "int32" }], "`dtype`", "float32"],
      ["tan", [z], "`a`", "real", "complex64"],
      ["tan", [floats, { dtype: "complex64" }], "`dtype`", "real"],
      ["less", [floats, z], "`b`", "real"],
      ["less", [bytes, 1, { dtype: "uint8" }], "`dtype`", "bool"],
      ["bitwiseAnd", [bytes, floats], "`b`", "integers"],
      ["logicalAnd", [z, z, { out: stretched }], "`out`"],
      ["round", [floats, { decimals: 0.5 }], "`decimals`"],
      ["clip", [bytes, 300, null], "`min`", "range of uint8"],
      ["clip", [bytes, 0], "`max`"],
      ["where", [[true], floats, 0], "`condition`"],
      ["real", [3], "`a`"],
    ])
      await assertRefuses(() => vk[name](...args), name, ...patterns);
    assert.equal(device.memory().liveBytes, liveBytes);
  });

  testBadInput((name, ...rest) => test(name, { ...once, ...rest.at(-2) }, rest.at(-1)), {
    operation: "multiply",
    call: ({ a, b, ...options }) => vk.multiply(a, b, options),
    valid: { a: filled([2, 3], "float32", 1), b: filled([3], "float32", 1), out: filled([2, 3], "float32", 0) },
    invalid: {
      b: [filled([2], "float32", 1), "2", null, undefined],
      out: [filled([3], "float32", 0), filled([2, 3], "int32", 0)],
      dtype: ["float16", "int32"],
    },
  });
});
