import assert from "node:assert/strict";
import { test } from "node:test";
import { DeviceError, KernelError, kernel, openDevice } from "voxkiln";
import { regionProps } from "voxkiln/image";
import { errorOf, NEEDS_ADAPTER, testOnOwnDevice } from "./webgpu-support.js";

const NO_FLOAT64 = errorOf(DeviceError, /needs float64, which webgpu.* lacks.*"cpu" or "cuda"/);

testOnOwnDevice("float64 is refused with the names of the devices that have it", (device) => {
  const array = device.array([1]);
  assert.throws(() => device.array(Float64Array.of(1)), NO_FLOAT64);
  assert.throws(() => device.zeros([1], { dtype: "float64" }), NO_FLOAT64);
  assert.throws(() => array.astype("float64"), NO_FLOAT64);
  assert.throws(() => kernel((k, out) => (out[0] = k.float64(out[0]) / 3)).launch([1], array), NO_FLOAT64);
});

test("a need for float64 passes over WebGPU", NEEDS_ADAPTER, async () => {
  const options = { needs: ["float64"] };
  await assert.rejects(openDevice("webgpu", options), errorOf(DeviceError, /webgpu:0 lacks float64/));
  assert.equal((await openDevice(["webgpu", "cpu"], options)).id, "cpu");
  assert.notEqual((await openDevice("auto", options)).kind, "webgpu");
});

testOnOwnDevice("the 64-bit atomics that WebGPU lacks are refused with those that it has", (device) => {
  const sources = [
    (k, cells) => (cells[1] = k.atomicAdd(cells, 0, 1)),
    (k, cells) => k.atomicMin(cells, 0, 1),
    (k, cells) => k.atomicMax(cells, 0, 1),
    (k, cells) => k.atomicExchange(cells, 0, 1),
    (k, cells) => k.atomicCompareExchange(cells, 0, 0, 1),
  ];
  const refusal = errorOf(DeviceError, /64-bit atomics only as atomicAdd, atomicAnd and atomicOr.*"cpu" or "cuda"/);
  for (const dtype of ["int64", "uint64"]) {
    const cells = device.zeros([2], { dtype });
    for (const source of sources) assert.throws(() => kernel(source).launch([1], cells), refusal, String(source));
  }
});

testOnOwnDevice("regionProps refuses 64-bit intensities", async (device) => {
  const labels = device.array([1], { dtype: "int32" });
  for (const dtype of ["int64", "uint64"]) {
    const intensity = device.array([1], { dtype });
    const { liveBytes } = device.memory();
    await assert.rejects(regionProps(labels, { intensity }), errorOf(DeviceError, /"cpu" or "cuda"/));
    assert.equal(device.memory().liveBytes, liveBytes);
  }
});

testOnOwnDevice("a kernel beyond the adapter's limits is refused with them", (device) => {
  const clearAll = kernel((_, ...arrays) => {
    for (const array of arrays) array[0] = 0;
  });
  const arrays = Array.from({ length: 9 }, () => device.zeros([1]));
  assert.throws(() => clearAll.launch([1], ...arrays), errorOf(KernelError, /binds at most 8/));

  const shareMuch = (k, out) => {
    const tile = k.shared("uint8", 5000);
    tile[k.thread] = 1;
    k.barrier();
    out[0] = tile[0];
  };
  const launch = () => kernel(shareMuch, { groupSize: 2 }).launch([2], arrays[0]);
  assert.throws(launch, errorOf(KernelError, /has 16 KiB per group/));
});
