import assert from "node:assert/strict";
import { test } from "node:test";
import { DeviceError, kernel, OutOfMemoryError, openDevice } from "voxkiln";
import { assertArraysEqual } from "../support/assertions.js";
import { download, fromIndices } from "../support/host-arrays.js";

// Each number of threads is a device of its own, so these tests cannot spoil each other's.

test("arrays, scratch memory, code and fault records work above 2 GiB, on every thread", async () => {
  const device = await openDevice("cpu", { threads: 3 });
  // Memory that is never touched costs nothing.
  const reserve = (bytes) => device.allocate("test", [bytes / 8], "float64");
  const addressOf = (array) => array.viewFor("test").storage.buffer.address;
  reserve(3 * 2 ** 30);
  for (let bytes = 2 ** 24; bytes >= 64; bytes /= 2) while (addressOf(reserve(bytes)) < 2 ** 31);

  const length = 2 ** 18;
  const [values, total] = [device.zeros([length], { dtype: "int32" }), device.zeros([1], { dtype: "int32" })];
  assert.ok(addressOf(total) > 2 ** 31);
  const addReversed = kernel(
    (k, out, count) => {
      const tile = k.shared("int32", 64);
      tile[k.thread] = k.index[0];
      k.barrier();
      out[k.index[0]] += tile[63 - k.thread];
      if (k.thread === 0) k.atomicAdd(count, 0, 1);
    },
    { groupSize: 64 },
  );
  const rounds = 200;
  for (let round = 0; round < rounds; round++) addReversed.launch([length], values, total);
  assertArraysEqual(
    await download(values),
    fromIndices([length], "int32", (index) => rounds * (index ^ 63)),
  );
  assert.equal(await total.item(), (rounds * length) / 64);
  addReversed.launch([length + 1], values, total);
  await assert.rejects(values.read(), /is outside `out`/);
});

test("a full heap refuses an array, and takes it once there is room", async () => {
  const device = await openDevice("cpu", { threads: 1 });
  const allocate = () => device.allocate("test", [3 * 2 ** 28], "float32");
  const first = allocate();
  assert.throws(
    allocate,
    (error) => error instanceof OutOfMemoryError && /room for 3 GiB.*most 3\.9\d GiB.*take 3 GiB/.test(error.message),
  );
  first.dispose();
  allocate();
  assert.equal(await device.array(2).item(), 2);
});

test("an unchecked kernel that leaves the device's memory fails the device, not the process", async () => {
  const device = await openDevice("cpu", { threads: 5 });
  const values = device.zeros([1]);
  const stray = (_, array, index) => (array[index] = 1);
  kernel(stray, { checked: false }).launch([1], values, 2 ** 29);
  const namesKernel = (error) => error instanceof DeviceError && /`stray`.*checked: true/.test(error.message);
  await assert.rejects(values.read(), namesKernel);
  await assert.rejects(device.synchronize(), namesKernel);
});
