import type { Floats } from "./float-functions.js";
import type { Pair } from "./pairs.js";

/** The high part's product with any exponent is exact. */
export function ln2(k: Floats): Pair {
  return k.splitConstant(Math.LN2, 2.3190468138462996e-17, k.byWidth(16, 42));
}

/** e^(x + low) as 2^n (1 + head + tail). */
export function reduceExponential(k: Floats, x: number, low: number): [n: number, head: number, tail: number] {
  // Beyond this, every result has overflowed or vanished.
  const limit = k.byWidth(110, 760);
  const clamped = Math.max(Math.min(x, limit), -limit);
  const [ln2High, ln2Low] = k.ln2();
  const n = k.nearest(clamped * Math.LOG2E);
  const head = k.add(clamped, n * -ln2High);
  const rest = k.fma(n, -ln2Low, clamped === x ? low : 0);
  const r = head + rest;
  // Chebyshev fits of (e^r - 1 - r) / r² for |r| ≤ 0.35.
  const fit = k.byWidth(
    [0.0001989197, 0.0013934532, 0.0083333105, 0.041666456, 0.16666667, 0.5],
    [
      2.0915433598076003e-9, 2.5106262550879078e-8, 2.755727183153613e-7, 2.755725286336732e-6, 2.480158732699005e-5,
      0.00019841269876840357, 0.0013888888888883332, 0.008333333333325551, 0.04166666666666667, 0.1666666666666667, 0.5,
    ],
  );
  return [n, head, k.fma(r * r, k.polynomial(r, fit), rest)];
}

/** 2^doublings e^(x + low). */
export function scaledExp(k: Floats, x: number, low: number, doublings: number): number {
  const [n, head, tail] = k.reduceExponential(x, low);
  const [sum, lost] = k.exactSum(1, head);
  return k.scale(sum + k.add(lost, tail), n + doublings);
}

/** 2^doublings (e^x - 1). */
export function scaledExpm1(k: Floats, x: number, doublings: number): number {
  // Past these bounds, one of the two terms is lost in the other.
  const [n, head, tail] = k.reduceExponential(Math.max(x, -40), 0);
  const [sum, lost] = k.exactSum(k.add(1, -k.powerOfTwo(Math.max(-n, -60))), head);
  return k.scale(sum + k.add(lost, tail), n + doublings);
}

export function exp(k: Floats, x: number): number {
  return k.scaledExp(x, 0, 0);
}

export function expm1(k: Floats, x: number): number {
  const result = k.scaledExpm1(x, 0);
  return x === 0 ? x : result;
}
