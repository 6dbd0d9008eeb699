import assert from "node:assert/strict";
import { increment } from "../array/support.js";
import { testOnOwnDevice } from "./webgpu-support.js";

testOnOwnDevice("launches and small uploads share few submissions", async (device, gpu, t) => {
  const submit = t.mock.method(gpu.queue, "submit");
  const values = device.zeros([4]);
  for (let launch = 0; launch < 500; launch++) {
    device.array([launch]).dispose();
    increment.launch([4], values);
  }
  assert.deepEqual(await values.read(), new Float32Array(4).fill(500));
  const count = submit.mock.callCount();
  assert.ok(count >= 1 && count <= 25, `1,000 commands took ${count} submissions`);
});

testOnOwnDevice("launches are submitted once the caller yields, without a read", async (device, gpu, t) => {
  const submit = t.mock.method(gpu.queue, "submit");
  increment.launch([4], device.zeros([4]));
  assert.equal(submit.mock.callCount(), 0);
  await Promise.resolve();
  assert.equal(submit.mock.callCount(), 1);
});
