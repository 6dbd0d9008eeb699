/** Arithmetic that keeps what rounding would lose (Dekker, 1971). */
import type { Floats } from "./float-functions.js";

/** A number that is the sum of two floats. */
export type Pair = [high: number, low: number];

/** `a + b`, rounded here and now. WebGPU may regroup sums, but no target looks through a product. */
export function add(k: Floats, a: number, b: number): number {
  return (a + b) * k.float(1);
}

/** The exact sum. `a` must be a multiple of the last place of `b`, as it is if it is 0 or the larger. */
export function exactSum(k: Floats, a: number, b: number): Pair {
  const high = k.add(a, b);
  return [high, k.add(b, k.add(a, -high))];
}

/** Each partial sum and the term after it must suit `exactSum`. */
export function sumOf(k: Floats, first: number, second: number, ...rest: number[]): Pair {
  const [partial, lost] = k.exactSum(first, second);
  if (rest.length === 0) return [partial, lost];
  const [high, low] = k.sumOf(partial, ...(rest as [number]));
  return [high, low + lost];
}

/** `x` in two parts, whose products with the high part of another number are exact. */
export function halves(k: Floats, x: number): Pair {
  const high = k.leadingBits(x, k.byWidth(12, 26));
  return [high, k.add(x, -high)];
}

export function exactProduct(k: Floats, a: number, b: number): Pair {
  const [aHigh, aLow] = k.halves(a);
  const [bHigh, bLow] = k.halves(b);
  const high = a * b;
  return [high, k.add(k.add(k.add(aHigh * bHigh, -high), aHigh * bLow), aLow * bHigh) + aLow * bLow];
}

/** Splits the constant `value + beyond` after some binary places, at compile time. */
export function splitConstant(_: Floats, value: number, beyond: number, places: number): Pair {
  const high = Math.round(value * 2 ** places) / 2 ** places;
  return [high, value - high + beyond];
}

/** The coefficients start with that of the highest power. */
export function polynomial(k: Floats, x: number, [highest, ...others]: readonly number[]): number {
  let sum = k.float(highest);
  for (const coefficient of others) sum = k.fma(sum, x, coefficient);
  return sum;
}
