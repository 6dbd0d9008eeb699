/** `arange` and `linspace`: from their arguments to a progression. */
import { type DType, isInexact, partType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { COUNT, requireBoolean, requireDType, requireNumber, requireOptions } from "../arguments.js";
import type { Device } from "../device.js";
import type { NDArray } from "../ndarray.js";
import { toElement } from "../promotion.js";
import { type CreateOptions, create, finiteIn } from "./create.js";
import { isWhole, type Real, writeProgression } from "./progression.js";

/** The options of `device.linspace()`. */
export interface LinspaceOptions<D extends DType = DType> extends CreateOptions<D> {
  /** The number of values. Default 50. */
  num?: number;
  /** Whether `stop` is the last value, or the one after it. Default true. */
  endpoint?: boolean;
}

function requireNumeric(operation: string, given: unknown): DType {
  const dtype = requireDType(operation, given ?? "float32");
  if (dtype !== "bool") return dtype;
  const remedy = 'Convert the result with astype("bool").';
  throw new ArgumentError(operation, { argument: "dtype", expected: "numeric", received: dtype, remedy });
}

function requireFinite(operation: string, argument: string, value: unknown, dtype: DType): Real {
  requireNumber(operation, argument, typeof value === "bigint" ? Number(value) : value, finiteIn(dtype));
  return value as Real;
}

function floorOf(value: Real): Real {
  return typeof value === "bigint" ? value : Math.floor(value);
}

function countSteps(start: Real, stop: Real, step: Real): number {
  if (![start, stop, step].every(isWhole)) return Math.ceil((Number(stop) - Number(start)) / Number(step));
  return Number((BigInt(stop) - BigInt(start) + BigInt(step) - (step > 0 ? 1n : -1n)) / BigInt(step));
}

/** `args` are one to three numbers, and then perhaps the options. */
export function createArange(device: Device, args: readonly unknown[]): NDArray {
  const given = args.slice(0, args.findLastIndex((value) => value !== undefined) + 1);
  const hasOptions = given.length > 3 || (given.length > 1 && typeof given.at(-1) === "object");
  const options = (hasOptions ? given.pop() : {}) as CreateOptions;
  requireOptions("arange", options, ["dtype"]);
  const dtype = requireNumeric("arange", options.dtype);
  const bounds = given.length > 1 && given[1] !== undefined ? given : [0, given[0]];
  const start = requireFinite("arange", "start", bounds[0], dtype);
  const stop = requireFinite("arange", "stop", bounds[1], dtype);
  const step = requireFinite("arange", "step", given[2] ?? 1, dtype);
  const refusal = (argument: string, expected: string, value: Real, remedy: string): ArgumentError =>
    new ArgumentError("arange", { argument, expected, received: String(value), remedy });

  if (Number(step) === 0) throw refusal("step", "other than 0", step, "For equal values, use full().");
  const count = Math.max(countSteps(start, stop, step), 0);
  if (count > MAX_ELEMENTS)
    throw refusal("stop", `at most ${MAX_ELEMENTS} steps from the start`, stop, "Work on the range in parts.");
  if (!isInexact(dtype)) {
    const [argument, value] = isWhole(start) ? ["step", step] : ["start", start];
    if (!isWhole(value)) throw refusal(argument, `whole for ${dtype}`, value, "Make floats, and use astype().");
    if (count > 0) {
      toElement("arange", "start", start, dtype);
      toElement("arange", "stop", BigInt(start) + BigInt(count - 1) * BigInt(step), dtype);
    }
  }
  // NumPy steps by the distance between its first two values, as they are rounded.
  const [from, to] = partType(dtype) === "float64" ? [start, Number(start) + Number(step)] : [0, step];
  return create("arange", device, [count], dtype, (target) => writeProgression(target, { start, from, to, steps: 1 }));
}

/** `args` are the options, perhaps after `num`. */
export function createLinspace(device: Device, start: Real, stop: Real, args: readonly unknown[]): NDArray {
  const hasNum = typeof args[0] === "number";
  const options = (args[hasNum ? 1 : 0] ?? {}) as LinspaceOptions;
  requireOptions("linspace", options, hasNum ? ["endpoint", "dtype"] : ["num", "endpoint", "dtype"]);
  const num = requireNumber("linspace", "num", hasNum ? args[0] : (options.num ?? 50), COUNT);
  const endpoint = requireBoolean("linspace", "endpoint", options.endpoint ?? true);
  const dtype = requireNumeric("linspace", options.dtype);
  toElement("linspace", "start", floorOf(requireFinite("linspace", "start", start, dtype)), dtype);
  requireFinite("linspace", "stop", stop, dtype);
  // Without the endpoint, `stop` may lie just past the dtype's range, as 256 does for uint8.
  const reached = endpoint || stop <= start || !isWhole(stop) ? floorOf(stop) : BigInt(stop) - 1n;
  toElement("linspace", "stop", reached, dtype);
  const steps = Math.max(endpoint ? num - 1 : num, 1);
  const progression = { start, from: start, to: stop, steps, last: endpoint ? stop : undefined };
  return create("linspace", device, [num], dtype, (target) => writeProgression(target, progression));
}
