/** From a launch's arguments to the types that a kernel is compiled for, and to the scalars that it runs with. */
import type { ArgumentType, CompiledKernel, ParameterSource } from "../compiler/signature.js";
import { type Complex, integerRange, isComplexValue, isFloat } from "../dtype.js";
import { ArgumentError, describeValue, KernelError } from "../errors.js";
import { AppendList } from "./append-list.js";
import { ANY_NUMBER, isListOf } from "./arguments.js";
import type { Engine } from "./engine.js";
import { NDArray } from "./ndarray.js";
import { View } from "./view.js";

/** The arguments with a view for each array. An append list becomes its rows, and its counter is added at the end. */
export function toViews(operation: string, args: readonly unknown[]): unknown[] {
  const values = args.slice();
  for (let place = 0; place < values.length; place++) {
    const value = values[place];
    if (value instanceof AppendList) values.push(value.counter);
    const array = value instanceof AppendList ? value.rows : value;
    if (array instanceof NDArray)
      values[place] = array.viewFor(operation, array.disposed ? `argument ${place + 1}` : "");
  }
  return values;
}

export function engineOf(operation: string, values: readonly unknown[]): Engine {
  let engine: Engine | undefined;
  for (let place = 0; place < values.length; place++) {
    const value = values[place];
    if (!(value instanceof View)) continue;
    engine ??= value.storage.engine;
    if (value.storage.engine !== engine)
      throw onAnotherDevice(operation, `argument ${place + 1}`, engine, value.storage.engine);
  }
  if (engine) return engine;
  throw new KernelError(operation, "A launch needs at least one device array, which tells it where to run.");
}

export function onAnotherDevice(operation: string, argument: string, expected: Engine, actual: Engine): ArgumentError {
  const [here, there] = [expected, actual].map(({ backend: { info } }) => `${info.id} (${info.details})`);
  return new ArgumentError(operation, {
    argument,
    expected: `on the same device as the other arrays, ${here}`,
    received: `on ${there}`,
    remedy: "Copy it over with await array.to(device).",
  });
}

export function requireWritable(operation: string, argument: string, { repeatsElements, storage }: View): void {
  if (!repeatsElements && storage.borrowers.length === 0) return;
  const [received, remedy] = repeatsElements
    ? ["a broadcast view, in which several indices are one element", "Write to a copy() of it."]
    : [`still being read by ${storage.borrowers[0]}()`, "Await that call first, or give it a copy()."];
  throw new ArgumentError(operation, { argument, expected: "an array that can be written to", received, remedy });
}

function firstOnStorage(values: readonly unknown[], { storage }: View): number {
  let place = 0;
  while (!(values[place] instanceof View && (values[place] as View).storage === storage)) place++;
  return place;
}

/** `values` is what `toViews` made of `args`. */
export function argumentTypes(operation: string, args: readonly unknown[], values: readonly unknown[]): ArgumentType[] {
  let nextCounter = args.length;
  return values.map((value, place): ArgumentType => {
    if (value instanceof View) {
      const { dtype, shape, layout } = value;
      const type = { kind: "array", dtype, rank: shape.length, layout, buffer: firstOnStorage(values, value) } as const;
      return args[place] instanceof AppendList ? { ...type, counter: nextCounter++ } : type;
    }
    if (typeof value === "number" || typeof value === "bigint") return { kind: "number" };
    if (typeof value === "boolean") return { kind: "boolean" };
    if (isComplexValue(value)) return { kind: "complex" };
    if (isListOf(value, ANY_NUMBER.holds)) return { kind: "numbers", length: value.length };
    throw new ArgumentError(operation, {
      argument: `argument ${place + 1}`,
      expected: "a device array, an append list, a number, a boolean or a short list of numbers",
      received: describeValue(value),
      remedy: "Copy host data to the device with device.array().",
    });
  });
}

/** Whether `argumentTypes` would give these types. It is much quicker than that. */
export function haveTypes(
  args: readonly unknown[],
  values: readonly unknown[],
  types: readonly ArgumentType[],
): boolean {
  if (values.length !== types.length) return false;
  for (let place = 0; place < values.length; place++) {
    const value = values[place];
    const type = types[place];
    if (type.kind === "array") {
      if (!(value instanceof View) || value.dtype !== type.dtype || value.layout !== type.layout) return false;
      if (value.shape.length !== type.rank || firstOnStorage(values, value) !== type.buffer) return false;
      if (args[place] instanceof AppendList !== (type.counter !== undefined)) return false;
    } else if (type.kind === "numbers") {
      if (!isListOf(value, ANY_NUMBER.holds) || value.length !== type.length) return false;
    } else if (type.kind === "complex") {
      if (!isComplexValue(value)) return false;
    } else if ((typeof value === "bigint" ? "number" : typeof value) !== type.kind) return false;
  }
  return true;
}

/** `faultsAt` is where the launch's fault record starts. */
export function scalarFor(
  kernel: CompiledKernel,
  { kind, argument, item, type }: ParameterSource,
  values: readonly unknown[],
  faultsAt: number,
): number | bigint {
  const given = values[argument];
  if (kind === "shape") return (given as View).shape[item];
  if (kind === "length") return (given as View).size;
  if (kind === "stride") return (given as View).strides[item];
  if (kind === "offset") return (given as View).offset;
  if (kind === "fault") return faultsAt;
  if (kind === "seed") return Math.floor(Math.random() * 2 ** 32);
  let value = given as number | bigint | boolean;
  if (kind === "item") value = (given as number[])[item];
  else if (kind === "part") value = (given as Complex)[item === 0 ? "re" : "im"];
  if (typeof value === "boolean") return Number(value);
  if (isFloat(type) || (typeof value === "number" && value >= 0 && (value | 0) === value)) return value;
  const [least, greatest] = integerRange(type);
  if ((typeof value === "bigint" || Number.isInteger(value)) && value >= least && value <= greatest) return value;
  throw new ArgumentError(kernel.ir.name, {
    argument: kernel.argumentNames[argument],
    expected: `a whole number that fits ${type}, since it meets an index or an element of that type`,
    received: String(value),
    remedy: "To use it as a float, wrap it in Math.fround() in the function.",
  });
}
