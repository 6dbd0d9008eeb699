import assert from "node:assert/strict";
import { emptyLike, fullLike, onesLike, zerosLike } from "voxkiln";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { download, filled, fromIndices } from "../support/host-arrays.js";
import { assertWithinPlaces, canRun } from "./numpy-cases.js";

onEveryDevice("creation", (test) => {
  test("linspace of integers reaches its end from a fractional start", async (device) => {
    const integers = (start, stop, num) => device.linspace(start, stop, { num, dtype: "int32" }).toList();
    assert.deepEqual(await integers(0.001, 729, 3), [0, 364, 729]);
    assert.deepEqual(await integers(0.1, -469, 3), [0, -235, -469]);
    assert.deepEqual(await integers(0.1, 100, 1), [0]);
  });

  const once = { once: true };

  test("arange, linspace and eye give NumPy's values", async (device) => {
    for (const { name, args, options, expected } of loadCases("ranges", "array")) {
      if (!canRun(device, expected)) continue;
      const result = await download(device[name](...args, options));
      // Where the true value is 0, NumPy has what its float64 steps have rounded off.
      const isNoise = (value, index) => result.data[index] === 0 && Math.abs(value) < 1e-15;
      const data = expected.data.map((value, index) => (isNoise(value, index) ? 0 : value));
      assertWithinPlaces(device, result, { ...expected, data }, 0, (index) => `${name}(${args})[${index}]`);
    }
  });

  test("a long float32 range is rounded only once", once, async (device) => {
    const count = 100_001;
    assertArraysEqual(
      await download(device.arange(2 ** 24, 2 ** 24 + 3 * count, 3)),
      fromIndices([count], "float32", (index) => 2 ** 24 + 3 * index),
    );
    assertArraysEqual(
      await download(device.linspace(-1, 1, { num: count })),
      fromIndices([count], "float32", (index) => (index - 50_000) / 50_000),
    );
  });

  test("integer ranges are exact up to 64 bits", once, async (device) => {
    const top = 2n ** 64n - 1n;
    const uint64 = { dtype: "uint64" };
    assert.deepEqual(await device.arange(top, top - 5n, -2, uint64).toList(), [top, top - 2n, top - 4n]);
    assertArraysEqual(
      await download(device.linspace(0, top, 52, uint64)),
      fromIndices([52], "uint64", (index) => (top * BigInt(index)) / 51n),
    );
  });

  test("empty, ones and full are float32 unless told otherwise", once, async (device) => {
    assert.equal(String(device.empty([2, 0])), `NDArray float32 [2, 0] on ${device.id}`);
    assertArraysEqual(await download(device.ones([2, 3])), filled([2, 3], "float32", 1));
    assertArraysEqual(await download(device.full([], 7)), filled([], "float32", 7));
    assertArraysEqual(await download(device.full([5], -2.9, { dtype: "int8" })), filled([5], "int8", -2));
    assert.deepEqual(await device.full([1], 2n ** 62n + 1n, { dtype: "int64" }).toList(), [2n ** 62n + 1n]);
    assert.deepEqual(await device.full([1], { re: 1, im: 2 }).toList(), [{ re: 1, im: 2 }]);
  });

  test("the Like functions take shape, dtype and owner from an array", once, async (device) => {
    const model = device.scope().empty([3, 2], { dtype: "int8" }).T;
    assertArraysEqual(await download(zerosLike(model)), filled([2, 3], "int8", 0));
    assertArraysEqual(await download(onesLike(model, { dtype: "float32" })), filled([2, 3], "float32", 1));
    assertArraysEqual(await download(fullLike(model, 4, { shape: [2] })), filled([2], "int8", 4));
    assert.equal(String(emptyLike(model)), String(model));
    assert.equal(zerosLike(model).device, model.device);
  });

  test("refuses bad arguments, and leaves no memory behind", once, async (device) => {
    const { liveBytes } = device.memory();
    for (const [name, args, ...patterns] of [
      ["empty", [[-1]], "`shape`"],
      ["ones", [3], "`shape`"],
      ["ones", [[3], { type: "int8" }], "`type`"],
      ["full", [[3], "1"], "`value`"],
      ["full", [[3], 256, { dtype: "uint8" }], "`value`", "uint8"],
      ["full", [[3], { re: 1, im: 1 }, { dtype: "float32" }], "`value`", "real"],
      ["arange", [], "`stop`"],
      ["arange", [0, Infinity], "`stop`"],
      ["arange", [1e12], "`stop`", "steps"],
      ["arange", [0, 5, 0], "`step`"],
      ["arange", [0, 5, 0.5, { dtype: "int32" }], "`step`", "whole"],
      ["arange", [257, { dtype: "uint8" }], "`stop`", "uint8"],
      ["arange", [2, { dtype: "bool" }], "`dtype`"],
      ["arange", [2, { step: 1 }], "`step`"],
      ["linspace", [NaN, 1], "`start`"],
      ["linspace", [0, 1, 2.5], "`num`"],
      ["linspace", [0, 1, { endpoint: 0 }], "`endpoint`"],
      ["linspace", [0, 256, { dtype: "uint8" }], "`stop`", "uint8"],
      ["eye", [-1], "`n`"],
      ["eye", [2, { k: 0.5 }], "`k`"],
    ])
      await assertRefuses(() => device[name](...args), name, ...patterns);
    await assertRefuses(() => zerosLike([1, 2]), "zerosLike", "`a`");
    assert.equal(device.memory().liveBytes, liveBytes);
  });
});
