/** Checks of plain arguments. Each gives back the value that it accepted. */
import { DTYPES, type DType, isComplex, isDType } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape, MAX_ELEMENTS, type Shape, sizeOf } from "../shape.js";

/** A kind of number: how to tell it, and how to say it. */
export interface NumberRule {
  readonly expected: string;
  holds(value: number): boolean;
}

export const ANY_NUMBER: NumberRule = { expected: "a number", holds: () => true };
export const NOT_NAN: NumberRule = { expected: "a number", holds: (value) => !Number.isNaN(value) };
export const POSITIVE: NumberRule = {
  expected: "a finite number above 0",
  holds: (value) => value > 0 && value < Infinity,
};
export const NOT_NEGATIVE: NumberRule = {
  expected: "a finite number of 0 or more",
  holds: (value) => value >= 0 && value < Infinity,
};
export const ZERO_TO_INFINITY: NumberRule = { expected: "a number of 0 or more", holds: (value) => value >= 0 };
export const COUNT: NumberRule = {
  expected: "a whole number of 0 or more",
  holds: (value) => Number.isInteger(value) && value >= 0,
};
export const COUNT_OR_INFINITY: NumberRule = { ...COUNT, holds: (value) => COUNT.holds(value) || value === Infinity };

export function wholeFrom(least: number, greatest: number): NumberRule {
  return {
    expected: `a whole number from ${least} to ${greatest}`,
    holds: (value) => Number.isInteger(value) && value >= least && value <= greatest,
  };
}

export function requireNumber(
  operation: string,
  argument: string,
  value: unknown,
  { expected, holds }: NumberRule,
): number {
  if (typeof value === "number" && holds(value)) return value;
  throw new ArgumentError(operation, { argument, expected, received: describeValue(value) });
}

/** One number for all axes, or one for each. */
export function requirePerAxis(
  operation: string,
  argument: string,
  value: unknown,
  ndim: number,
  rule: NumberRule,
): number[] {
  const isList = Array.isArray(value) || ArrayBuffer.isView(value);
  const values: unknown[] = isList ? Array.from(value as ArrayLike<unknown>) : new Array(ndim).fill(value);
  if (values.length === ndim && values.every((item) => typeof item === "number" && rule.holds(item)))
    return values as number[];
  const expected = `${rule.expected}, or a list with one for each of the ${ndim} axes`;
  throw new ArgumentError(operation, { argument, expected, received: describeValue(value) });
}

export function requireChoice<Choice>(
  operation: string,
  argument: string,
  value: unknown,
  choices: readonly Choice[],
): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new ArgumentError(operation, {
    argument,
    expected: `one of ${choices.map(describeValue).join(", ")}`,
    received: describeValue(value),
  });
}

export function requireBoolean(operation: string, argument: string, value: unknown): boolean {
  return requireChoice(operation, argument, value, [true, false]);
}

export function requireDType(operation: string, value: unknown): DType {
  return isDType(value) ? value : requireChoice(operation, "dtype", value, DTYPES);
}

/** Unlike `every`, this does not pass over the holes of a sparse list. */
export function isListOf(value: unknown, holds: NumberRule["holds"]): value is number[] {
  return Array.isArray(value) && value.findIndex((item) => typeof item !== "number" || !holds(item)) < 0;
}

export function requireShape(operation: string, value: unknown, argument = "shape"): Shape {
  if (isListOf(value, COUNT.holds)) return value;
  throw new ArgumentError(operation, {
    argument,
    expected: "a list of whole numbers of 0 or more",
    received: describeValue(value),
  });
}

/** A shape for data of `size` elements. */
export function requireSize(operation: string, value: unknown, size: number, remedy?: string): Shape {
  const shape = requireShape(operation, value);
  if (sizeOf(shape) === size) return shape;
  const expected = `a shape of ${size} elements, like the data`;
  throw new ArgumentError(operation, { argument: "shape", expected, received: describeShape(shape), remedy });
}

/** Kernels index with int32, and reach each part of a complex number by an index of its own. */
export function requireIndexable(operation: string, shape: Shape, dtype: DType): void {
  const most = isComplex(dtype) ? 2 ** 30 : MAX_ELEMENTS;
  const size = sizeOf(shape);
  if (size <= most && (size > 0 || shape.every((length) => length <= most))) return;
  throw new ArgumentError(operation, {
    argument: "shape",
    expected: `one of at most ${most} elements`,
    received: `${describeShape(shape)}, with ${size}`,
    remedy: "Work on the data in parts.",
  });
}

/** Negative axes count from the last. */
export function requireAxis(operation: string, value: unknown, ndim: number, argument = "axis"): number {
  const rule = wholeFrom(-ndim, ndim - 1);
  const axis = requireNumber(
    operation,
    argument,
    value,
    ndim > 0 ? rule : { ...rule, expected: "left out for a 0-d array" },
  );
  return axis < 0 ? axis + ndim : axis;
}

/** One axis or a list of different ones. */
export function requireAxes(operation: string, value: unknown, ndim: number, argument = "axis"): number[] {
  const axes = Array.from(Array.isArray(value) ? value : [value], (axis) =>
    requireAxis(operation, axis, ndim, argument),
  );
  if (new Set(axes).size === axes.length) return axes;
  throw new ArgumentError(operation, { argument, expected: "a list without repeats", received: describeValue(value) });
}

export function requireFunction(operation: string, argument: string, value: unknown): void {
  if (typeof value === "function") return;
  throw new ArgumentError(operation, { argument, expected: "a function", received: describeValue(value) });
}

/** A misspelt option, such as Python's `min_distance`, would otherwise silently give the default. */
export function requireOptions(operation: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new ArgumentError(operation, {
      argument: "options",
      expected: `an object, such as { ${known[0]}: ... }`,
      received: describeValue(options),
    });
  }
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const lettersOf = (name: string): string => name.replaceAll("_", "").toLowerCase();
  const meant = known.find((name) => lettersOf(name) === lettersOf(unknown));
  throw new ArgumentError(operation, {
    argument: unknown,
    expected: `one of the options ${known.join(", ")}`,
    received: "unknown",
    remedy: meant && `Did you mean ${meant}?`,
  });
}
