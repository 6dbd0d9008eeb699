// The least time that a row's work could take: its bytes over the device's bandwidth, or its arithmetic over its rate.
import { kernel, NDArray } from "voxkiln";
import { itemSize } from "../dist/dtype.js";
import { uniformNoise } from "./inputs/noise.js";

/** Enough independent sums to keep the arithmetic units full, and few enough for a CPU's registers. */
const CHAINS = 12;
const STEPS = 4;
const ROUNDS = 512;

const multiplyAndAdd = kernel(
  function multiplyAndAdd(k, values, factor) {
    const [i] = k.index;
    const start = values[i];
    const sums = k.local("float32", k.CHAINS);
    for (const chain of k.unroll(k.CHAINS)) sums[chain] = start + chain;
    for (let round = 0; round < k.ROUNDS; round++) {
      for (const step of k.unroll(k.STEPS * k.CHAINS)) {
        sums[step % k.CHAINS] = k.fma(sums[step % k.CHAINS], factor, start);
      }
    }
    let total = 0;
    for (const chain of k.unroll(k.CHAINS)) total += sums[chain];
    values[i] = total / (4 * k.CHAINS);
  },
  { constants: { CHAINS, STEPS, ROUNDS }, checked: false },
);

/** Per millisecond: the bytes that a copy reads and writes, and the float32 multiply-adds of a kernel that does no more. */
export async function measureCeilings({ device, stopwatch, plan }) {
  const scope = device.scope();
  try {
    const cube = uniformNoise(scope, plan.standardCube);
    const values = uniformNoise(scope, [cube.size >> 7]);
    const copy = await stopwatch.time(() => cube.copy().dispose());
    const arithmetic = await stopwatch.time(() => multiplyAndAdd.launch(values.shape, values, 0.5));
    return {
      bytes: (2 * bytesIn(cube)) / copy.timing.min,
      multiplyAdds: (values.size * CHAINS * STEPS * ROUNDS) / arithmetic.timing.min,
    };
  } finally {
    scope.dispose();
  }
}

/** Of all the arrays in a value, on the device or the host. */
function bytesIn(value) {
  if (value instanceof NDArray) return value.size * itemSize(value.dtype);
  if (ArrayBuffer.isView(value)) return value.byteLength;
  if (typeof value !== "object" || value === null) return 0;
  return Object.values(value).reduce((sum, member) => sum + bytesIn(member), 0);
}

/** Each argument is read once and the result written once, whatever the method needs besides. */
export function demandOf(args, result, multiplyAdds = 0) {
  if (!Object.values(args).some((value) => value instanceof NDArray)) return undefined;
  return { bytes: bytesIn(args) + bytesIn(result), multiplyAdds };
}

export function floorOf(demand, ceilings) {
  const [moving, computing] = [demand.bytes / ceilings.bytes, demand.multiplyAdds / ceilings.multiplyAdds];
  return { milliseconds: Math.max(moving, computing), bound: moving >= computing ? "bytes" : "arithmetic" };
}
