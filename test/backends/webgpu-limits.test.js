// What holds on an adapter that has no more than WebGPU promises.
import assert from "node:assert/strict";
import { gaussian } from "voxkiln/image";
import { demo } from "voxkiln/workflows";
import { assertArraysClose } from "../support/assertions.js";
import { uniformNoise } from "../support/generators.js";
import { download } from "../support/host-arrays.js";
import { modelGaussian } from "../support/models/gaussian.js";
import { testOnOwnDevice } from "./webgpu-support.js";

testOnOwnDevice("the Gaussian fits 16 KiB of shared memory", async (device) => {
  assert.equal(device.capabilities.sharedBytes, 16 * 1024);
  const image = uniformNoise([45, 41, 70], { seed: 1 });
  for (const sigma of [2, 10]) {
    const blurred = await download(gaussian(device.array(image), { sigma }));
    assertArraysClose(blurred, modelGaussian(image, { sigma }), 2e-6);
  }
});

testOnOwnDevice("the whole job fits the default limits", async (device) => {
  assert.equal((await demo(device)).isCorrect, true);
});

testOnOwnDevice("arrays of ever new sizes do not pile up", async (device, gpu, t) => {
  const create = t.mock.method(gpu, "createBuffer");
  const sizes = Array.from({ length: 32 }, (_, step) => (step + 1) * 2 ** 20);
  const held = new Set();
  for (const bytes of sizes) {
    device.allocate("test", [bytes], "uint8").dispose();
    const buffer = create.mock.calls.at(-1).result;
    if (!held.has(buffer)) t.mock.method(buffer, "destroy", () => held.delete(buffer));
    held.add(buffer);
  }
  const heldBytes = [...held].reduce((sum, { size }) => sum + size, 0);
  assert.ok(heldBytes <= 5 * sizes.at(-1), `${heldBytes} bytes are held`);
});
