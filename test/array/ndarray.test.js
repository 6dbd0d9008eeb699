import assert from "node:assert/strict";
import { kernel, NDArray, OutOfMemoryError } from "voxkiln";
import { converted, DTYPES, edgeValues } from "../compiler/numbers.js";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { supported, supports } from "../support/features.js";
import { download, fromIndices, fromList, mapped } from "../support/host-arrays.js";
import { increment, keepBusy } from "./support.js";

onEveryDevice("arrays", (test) => {
  test("can be made from shared memory", async (device) => {
    const values = Float32Array.from({ length: 20_000 }, (_, index) => index);
    const shared = new Float32Array(new SharedArrayBuffer(values.byteLength));
    shared.set(values);
    assert.deepEqual(await device.array(shared).read(), values);
  });

  test("point to device.array() if they are made with `new`", { once: true }, (device) => {
    for (const args of [[], [[1, 2, 3]], [new Float32Array(3), device]])
      assert.throws(() => new NDArray(...args), { name: "VoxkilnError", message: /device\.array\(\)/ });
  });

  test("hold the edge values of every dtype", async (device) => {
    for (const dtype of supported(device, DTYPES)) {
      const host = fromList(edgeValues(dtype), dtype);
      assert.deepEqual(await download(device.array(host)), host);
      assert.deepEqual(await download(device.array(edgeValues(dtype), { dtype })), host);
    }
  });

  test("are made from each kind of source", async (device) => {
    const sources = [
      [2.5, {}, [], Float32Array.of(2.5)],
      [[], {}, [0], new Float32Array(0)],
      [[[], []], {}, [2, 0], new Float32Array(0)],
      [[[1, true], Int8Array.of(3, 4)], {}, [2, 2], Float32Array.of(1, 1, 3, 4)],
      [[1.9, -1.9], { dtype: "int8", shape: [2, 1] }, [2, 1], Int8Array.of(1, -1)],
      [Int16Array.of(1, 2, 3, 4).subarray(1, 3), {}, [2], Int16Array.of(2, 3)],
      [Buffer.from([1, 2]), {}, [2], Uint8Array.of(1, 2)],
      [Uint8ClampedArray.of(255), {}, [1], Uint8Array.of(255)],
      [Uint8Array.of(0, 7), { dtype: "bool" }, [2], Uint8Array.of(0, 1)],
      [fromList([1, 2], "uint16"), { dtype: "float64", shape: [1, 2] }, [1, 2], Float64Array.of(1, 2)],
    ];
    for (const [source, options, shape, data] of sources) {
      if (!supports(device, options.dtype)) continue;
      const array = device.array(source, options);
      assert.deepEqual([array.shape, array.ndim, array.size], [shape, shape.length, data.length]);
      assert.deepEqual(await array.read(), data);
    }
  });

  test("are refused for bad sources and options", async (device) => {
    const { liveBytes } = device.memory();
    for (const source of ["12", null, [[1], [2, 3]], [1, [2]], new ArrayBuffer(4), Promise.resolve([1])]) {
      await assertRefuses(() => device.array(source), "array", "`source`");
    }
    for (const value of [256, -1, NaN]) {
      await assertRefuses(() => device.array([0, value], { dtype: "uint8" }), "array", "range of uint8", "index 1");
    }
    await assertRefuses(() => device.array([1, 2], { shape: [3] }), "array", "`shape`", "2 elements");
    await assertRefuses(() => device.array([1], { dtype: "float" }), "array", "`dtype`");
    for (const shape of [3, [-1], [1.5], new Array(2)])
      await assertRefuses(() => device.zeros(shape), "zeros", "`shape`");
    const tooLong = () => device.zeros([2 ** 16, 2 ** 15], { dtype: "uint8" });
    if (device.largestArrayBytes < 2 ** 31) assert.throws(tooLong, OutOfMemoryError);
    else await assertRefuses(tooLong, "zeros", "2147483647", "2147483648");
    assert.equal(device.memory().liveBytes, liveBytes);
  });

  test("take a snapshot of their source, also while work is queued", async (device) => {
    for (const isBusy of [false, true]) {
      if (isBusy) keepBusy(device);
      const source = Int32Array.of(1, 2, 3);
      const array = device.array(source);
      source.fill(0);
      (await array.read()).fill(0);
      assert.deepEqual(await array.read(), Int32Array.of(1, 2, 3));
    }
  });

  test("are read as they were at the call, whatever follows it", async (device) => {
    keepBusy(device);
    const array = device.array([1, 2]);
    const reads = [array.read()];
    increment.launch([2], array);
    reads.push(array.read());
    increment.launch([2], array);
    array.dispose();
    reads.push(device.array([8, 9]).read());
    assert.deepEqual(await Promise.all(reads), [Float32Array.of(1, 2), Float32Array.of(2, 3), Float32Array.of(8, 9)]);
  });

  test("survive transfers of odd and of large sizes", { once: true }, async (device) => {
    for (const length of [1, 63, 65537, 2 ** 22 + 1, 21 * 2 ** 20 + 3]) {
      const data = Buffer.alloc(length, fromIndices([251], "uint8", (index) => index).data);
      const array = device.array(data);
      const read = array.read();
      increment.launch([length], array);
      assert.ok(data.equals(await read), `${length} bytes came back changed`);
    }
  });

  test("are zeros even in memory that was used before", async (device) => {
    for (const length of [1, 67, 70001]) {
      device.array(new Uint8Array(length).fill(255)).dispose();
      assert.deepEqual(await device.zeros([length], { dtype: "uint8" }).read(), new Uint8Array(length));
    }
  });

  test("give their one element as an item", async (device) => {
    assert.equal(await device.array(1.5).item(), 1.5);
    assert.equal(await device.array([[-3n]], { dtype: "int64" }).item(), -3n);
    for (const shape of [[0], [2]]) await assertRefuses(() => device.zeros(shape).item(), "item", "one element");
  });

  test("have views that share their elements and outlive them", async (device) => {
    const array = device.array([1, 2, 3, 4, 5, 6]);
    const [matrix, flat] = [array.reshape([-1, 2]), array.reshape([1, 2, 3]).ravel()];
    assert.deepEqual([matrix.shape, flat.shape], [[3, 2], [6]]);
    increment.launch([6], matrix);
    array.dispose();
    matrix.dispose();
    device.zeros([6]);
    assert.deepEqual(await flat.read(), Float32Array.of(2, 3, 4, 5, 6, 7));
  });

  test("refuse a shape of another size", async (device) => {
    for (const shape of [[4], [-1, 4], [-1, -1], [-2, -3], [0, -1], 5, "6", [1.5, 4]]) {
      await assertRefuses(() => device.zeros([6]).reshape(shape), "reshape", "6 elements");
    }
    for (const shape of [[-1, -1], [0, -1], new Array(1)]) {
      await assertRefuses(() => device.zeros([0]).reshape(shape), "reshape", "0 elements");
    }
  });

  test("convert to a copy in another dtype", async (device) => {
    const host = fromList(edgeValues("float32"));
    const array = device.array(host);
    const copies = supported(device, DTYPES).map((dtype) => array.astype(dtype));
    increment.launch(array.shape, array);
    for (const copy of copies) {
      const expected = mapped(host, copy.dtype, (value) => converted("float32", copy.dtype, value));
      assertArraysEqual(await download(copy), expected, { subject: copy.dtype });
    }
    await assertRefuses(() => array.astype("double"), "astype", "`dtype`");
  });

  test("may be empty, or have no axes", async (device) => {
    const empty = device.zeros([3, 0]).astype("int16").reshape([-1, 5]);
    assert.deepEqual(await download(empty), { data: new Int16Array(0), shape: [0, 5], dtype: "int16" });
    const single = device.array(2).astype("int32");
    kernel((_, value, other) => value.set(value.get() + other.length + other.shape[1])).launch([1], single, empty);
    assert.deepEqual(await download(single), { data: Int32Array.of(7), shape: [], dtype: "int32" });
  });

  test("refuse every use once disposed of", async (device) => {
    const array = device.array([1]);
    array.dispose();
    array.dispose();
    assert.ok(array.disposed);
    for (const [method, argument] of [["read"], ["item"], ["ravel"], ["reshape", [1]], ["astype", "int32"]]) {
      await assertRefuses(() => array[method](argument), method, "disposed");
    }
  });
});
