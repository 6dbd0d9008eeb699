// The CUDA back end on a driver and libraries that compute nothing, for what a real card cannot be made to do at will.
import koffi from "koffi";
import { Device } from "../../dist/array/device.js";
import { Engine } from "../../dist/array/engine.js";
import { CudaBackend } from "../../dist/backends/cuda/backend.js";
import { Driver } from "../../dist/backends/cuda/driver.js";

/**
 * Until the test ends, every native library has the functions in `answers`, and any other succeeds and does nothing.
 * It gives the list of the names that are called.
 */
export function standInForNativeCode(t, answers) {
  const calls = [];
  const all = { cuGetErrorName: () => 1, cuGetErrorString: () => 1, ...answers };
  const func = (name) => {
    const call = (...args) => {
      calls.push(name);
      return all[name]?.(...args) ?? 0;
    };
    return Object.assign(call, { async: (...args) => setImmediate(args.pop(), null, call(...args)) });
  };
  t.mock.method(koffi, "load", () => ({ func, unload() {} }));
  return calls;
}

/** A function that succeeds, and writes `value` to its first parameter. */
export const giving = (value) => (result) => {
  result[0] = BigInt(value);
};

export function openStandIn() {
  const info = { id: "cuda:0", kind: "cuda", memoryBytes: 2 ** 33, largestArrayBytes: 2 ** 33, features: [] };
  return new Device(new Engine(new CudaBackend(info, new Driver("stand-in"), 0, {}), false));
}
