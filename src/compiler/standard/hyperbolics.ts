import type { Floats } from "./float-functions.js";

export function sinh(k: Floats, x: number): number {
  const size = Math.abs(x);
  // Halved from the start, it overflows no sooner than the result.
  const half = k.scaledExpm1(size, -1);
  const finite = Math.min(half, 1e20);
  const result = k.fma(0.5, finite / (finite + 0.5), half);
  return size < 1e-9 ? x : k.timesSignOf(result, x);
}

export function cosh(k: Floats, x: number): number {
  const half = k.scaledExp(Math.abs(x), 0, -1);
  return half + 0.25 / Math.min(half, 1e20);
}

export function tanh(k: Floats, x: number): number {
  const grown = k.scaledExpm1(2 * Math.min(Math.abs(x), 20), 0);
  const isPastHalf = grown > 2;
  const ratio = (isPastHalf ? 2 : grown) / (grown + 2);
  return k.timesSignOf(isPastHalf ? 1 - ratio : ratio, x);
}

/** log(1 + excess), or for an `x` whose square might overflow log 2x, which asinh and acosh both come to. */
export function inverseHyperbolic(k: Floats, x: number, excess: number): number {
  const isHuge = x > 1e18;
  return k.scaledLog1p(isHuge ? x : excess, isHuge ? 1 : 0);
}

export function asinh(k: Floats, x: number): number {
  const size = Math.abs(x);
  const square = x * x;
  return k.timesSignOf(k.inverseHyperbolic(size, size + square / (1 + Math.sqrt(1 + square))), x);
}

export function acosh(k: Floats, x: number): number {
  const above = k.add(x, -1);
  const result = k.inverseHyperbolic(x, above + Math.sqrt(k.fma(above, above, 2 * above)));
  return x >= 1 ? result : NaN;
}

export function atanh(k: Floats, x: number): number {
  const size = Math.abs(x);
  const ratio = size / (1 - size);
  // For a small size, the second form keeps the error of the quotient out of the leading term.
  const result = 0.5 * k.scaledLog1p(2 * (size < 0.5 ? k.fma(size, ratio, size) : ratio), 0);
  return k.timesSignOf(size === 1 ? Infinity : size < 1 ? result : NaN, x);
}
