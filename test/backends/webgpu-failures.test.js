import assert from "node:assert/strict";
import { test } from "node:test";
import { DeviceError, KernelError, kernel, OutOfMemoryError, openDevice } from "voxkiln";
import { increment } from "../array/support.js";
import { errorOf, NEEDS_ADAPTER, testOnOwnDevice } from "./webgpu-support.js";

const LOST = errorOf(DeviceError, /The device was lost.*Open the device again/s);
const NO_ROOM = errorOf(OutOfMemoryError, /no room/);
const REJECTED = errorOf(KernelError, /^double: The WebGPU driver rejected it/);

const double = kernel(function double(k, values) {
  values[k.index[0]] *= 2;
});

async function assertWorks(device) {
  const values = device.array([1, 2, 3]);
  increment.launch([3], values);
  assert.deepEqual(await values.read(), Float32Array.of(2, 3, 4));
}

/** Spoils the descriptor of the next call, so that the error comes from the real driver, as late as it really does. */
function spoilNext(t, gpu, method, change) {
  const original = gpu[method].bind(gpu);
  t.mock.method(gpu, method, (descriptor) => original({ ...descriptor, ...change }), { times: 1 });
}

const failNextAllocation = (t, gpu) => spoilNext(t, gpu, "createBuffer", { size: 2 * gpu.limits.maxBufferSize });
const rejectNextShader = (t, gpu) => spoilNext(t, gpu, "createShaderModule", { code: "not WGSL" });

testOnOwnDevice("an array may reach the binding limit, but not pass it", async (device) => {
  const length = device.largestArrayBytes / 4;
  assert.throws(() => device.zeros([length + 1]), errorOf(OutOfMemoryError, /hold at most 128 MiB each/));
  const [largest, last] = [device.allocate("test", [length], "float32"), device.zeros([1])];
  kernel((_, array) => (array[array.length - 1] = 7)).launch([1], largest);
  kernel((_, array, out) => (out[0] = array[array.length - 1])).launch([1], largest, last);
  assert.equal(await last.item(), 7);
});

for (const [title, make] of Object.entries({
  zeros: (device) => device.zeros([100]),
  "a small upload": (device) => device.array(new Float32Array(100)),
  "a large upload": (device) => device.array(new Float32Array(100_000)),
})) {
  testOnOwnDevice(`a failed allocation for ${title} rejects the reads that depend on it`, async (device, gpu, t) => {
    await assertWorks(device);
    failNextAllocation(t, gpu);
    const array = make(device);
    increment.launch(array.shape, array);
    const copy = array.astype("int32");
    for (const spoilt of [copy, array, copy]) await assert.rejects(spoilt.read(), NO_ROOM);
    array.dispose();
    assert.deepEqual(await make(device).read(), new Float32Array(array.size));
    await assertWorks(device);
  });
}

testOnOwnDevice(
  "an array that is disposed of before its failure is known is not handed out again",
  async (device, gpu, t) => {
    failNextAllocation(t, gpu);
    const array = device.array([1]);
    const read = array.read();
    array.dispose();
    await assert.rejects(read, NO_ROOM);
    await assertWorks(device);
  },
);

testOnOwnDevice("a failed allocation for a read rejects it, and spares the array", async (device, gpu, t) => {
  const array = device.array([1, 2]);
  await device.synchronize();
  failNextAllocation(t, gpu);
  await assert.rejects(array.read(), NO_ROOM);
  assert.deepEqual(await array.read(), Float32Array.of(1, 2));
});

testOnOwnDevice("a rejected shader fails its results and later launches, and nothing else", async (device, gpu, t) => {
  const [earlier, values] = [device.array([5]), device.array([1])];
  await device.synchronize();
  rejectNextShader(t, gpu);
  double.launch([1], values);
  await assert.rejects(values.read(), REJECTED);
  await assert.rejects(values.read(), REJECTED);
  assert.throws(() => double.launch([1], earlier), REJECTED);
  assert.equal(await earlier.item(), 5);
  await assertWorks(device);
});

testOnOwnDevice(
  "a rejected shader fails what is computed from its results in later batches",
  async (device, gpu, t) => {
    const values = device.array([1]);
    rejectNextShader(t, gpu);
    double.launch([1], values);
    for (let launch = 0; launch < 200; launch++) increment.launch([1], values);
    await assert.rejects(values.astype("int32").read(), REJECTED);
  },
);

testOnOwnDevice("a rejected shader rejects a pending synchronize", async (device, gpu, t) => {
  rejectNextShader(t, gpu);
  double.launch([1], device.array([1]));
  await assert.rejects(device.synchronize(), REJECTED);
  await assertWorks(device);
});

testOnOwnDevice("a lost device rejects a pending read", async (device, gpu) => {
  const read = device.zeros([2 ** 20]).read();
  gpu.destroy();
  await assert.rejects(read, LOST);
});

testOnOwnDevice("a lost device rejects later reads and waits", async (device, gpu) => {
  const array = device.array([1]);
  gpu.destroy();
  await gpu.lost;
  await assert.rejects(array.read(), LOST);
  await assert.rejects(device.synchronize(), LOST);
  await assert.rejects(async () => device.zeros([4]).read(), LOST);
});

test("openDevice replaces a lost device with a working one", NEEDS_ADAPTER, async (t) => {
  const lost = await openDevice("webgpu");
  // The back end keeps its GPUDevice to itself, but shows it as the receiver of its calls.
  const spy = t.mock.method((await import("webgpu")).globals.GPUDevice.prototype, "createBuffer");
  const array = lost.array([1]);
  const gpu = spy.mock.calls[0].this;
  gpu.destroy();
  await gpu.lost;
  await assert.rejects(array.read(), LOST);
  await assertWorks(await openDevice("webgpu"));
});

testOnOwnDevice("a failure spares the results that were finished before it", async (device, gpu, t) => {
  const earlier = device.array([1, 2, 3]);
  double.launch([3], earlier);
  await device.synchronize();
  failNextAllocation(t, gpu);
  const spoilt = device.zeros([100_000]);
  double.launch(spoilt.shape, spoilt);
  await assert.rejects(spoilt.read(), NO_ROOM);
  assert.deepEqual(await earlier.read(), Float32Array.of(2, 4, 6));
});
