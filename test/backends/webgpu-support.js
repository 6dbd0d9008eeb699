import assert from "node:assert/strict";
import { test } from "node:test";
import { listDevices } from "voxkiln";
import { Device } from "../../dist/array/device.js";
import { Engine } from "../../dist/array/engine.js";
import { WebGpuBackend } from "../../dist/backends/webgpu/backend.js";
import { loadGpu } from "../../dist/backends/webgpu/source.js";
import { reasonToSkip } from "../support/devices.js";

export const NEEDS_ADAPTER = { skip: reasonToSkip("webgpu") };
export const adapterInfo = (await listDevices()).find(({ kind }) => kind === "webgpu");

let source;

/**
 * `body` gets a device of its own, with WebGPU's default limits, and the GPUDevice behind it to tamper with. The
 * timeout turns a hang into a failure.
 */
export function testOnOwnDevice(name, body) {
  test(name, { ...NEEDS_ADAPTER, timeout: 120_000 }, async (t) => {
    source ??= await loadGpu();
    const adapter = await source.requestAdapter({ powerPreference: "high-performance" });
    const gpu = await adapter.requestDevice();
    t.after(() => gpu.destroy());
    const info = { ...adapterInfo, largestArrayBytes: gpu.limits.maxStorageBufferBindingSize };
    await body(new Device(new Engine(new WebGpuBackend(info, gpu), false)), gpu, t);
  });
}

/** For `assert.throws` and `assert.rejects`. */
export function errorOf(Type, pattern) {
  return (error) => {
    assert.equal(error.constructor, Type, error.stack);
    assert.match(error.message, pattern);
    return true;
  };
}
