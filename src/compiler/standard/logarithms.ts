/** With s = (m - 1) / (m + 1), log m = 2 atanh s = 2s + 2s³/3 + ..., which converges fast for m from √½ to √2. */
import type { Floats } from "./float-functions.js";
import type { Pair } from "./pairs.js";

/** What follows 2/3 in (2 atanh s - 2s) / s³, for z = s². */
export function logSeries(k: Floats, z: number): number {
  // Chebyshev fits of that, divided by z, for z ≤ 0.0295.
  const fit = k.byWidth(
    [0.23049964, 0.28562197, 0.40000015],
    [
      0.11725771221811145, 0.11705988156500907, 0.13334813971292003, 0.15384594791762352, 0.1818181833699257,
      0.2222222222164882, 0.2857142857142938, 0.4,
    ],
  );
  return z * k.polynomial(z, fit);
}

/** log(1 + f) - f, arranged so that the error of the quotient hardly counts. */
export function logTail(k: Floats, f: number): number {
  const s = f / (2 + f);
  const z = s * s;
  const halfSquare = 0.5 * f * f;
  return k.fma(s, k.fma(z, 2 / 3 + k.logSeries(z), halfSquare), -halfSquare);
}

/** log(2^exponent (1 + f)) + correction. */
export function logOfParts(k: Floats, f: number, exponent: number, correction: number): number {
  const [ln2High, ln2Low] = k.ln2();
  return k.fma(exponent, ln2High, k.add(f, k.add(k.logTail(f), k.fma(exponent, ln2Low, correction))));
}

/** `result` if `x` is positive and finite, and otherwise what any logarithm of `x` is. */
export function withLogLimits(k: Floats, x: number, result: number): number {
  return x === 0 ? -Infinity : k.hasSignBit(x) ? NaN : x < Infinity ? result : x;
}

export function log(k: Floats, x: number): number {
  const [mantissa, exponent] = k.decompose(x);
  return k.withLogLimits(x, k.logOfParts(k.add(mantissa, -1), exponent, 0));
}

/** log(2^doublings (1 + x)). */
export function scaledLog1p(k: Floats, x: number, doublings: number): number {
  const sum = k.add(1, x);
  const [mantissa, exponent] = k.decompose(sum);
  const correction = k.add(x, k.add(1, -sum)) / sum;
  const isNearOne = exponent === 0;
  const f = isNearOne ? x : k.add(mantissa, -1);
  return k.withLogLimits(sum, k.logOfParts(f, exponent + doublings, isNearOne ? 0 : correction));
}

export function log1p(k: Floats, x: number): number {
  const result = k.scaledLog1p(x, 0);
  return x === 0 ? x : result;
}

/** The logarithm to the base in which those of 2 and e are given, each as a float64 and what lies beyond it. */
export function logToBase(k: Floats, x: number, ofTwo: Pair, ofE: Pair): number {
  const places = k.byWidth(11, 26);
  const [twoHigh, twoLow] = k.splitConstant(...ofTwo, places);
  const [eHigh, eLow] = k.splitConstant(...ofE, places);
  const [mantissa, exponent] = k.decompose(x);
  const f = k.add(mantissa, -1);
  const [fHigh, fLow] = k.halves(f);
  const small = k.fma(fLow + k.logTail(f), ofE[0], k.fma(fHigh, eLow, exponent * twoLow));
  return k.withLogLimits(x, k.fma(exponent, twoHigh, k.add(fHigh * eHigh, small)));
}

export function log2(k: Floats, x: number): number {
  return k.logToBase(x, [1, 0], [Math.LOG2E, 2.0355273740931033e-17]);
}

export function log10(k: Floats, x: number): number {
  return k.logToBase(x, [0.3010299956639812, -2.8037281277851704e-18], [Math.LOG10E, 1.098319650216765e-17]);
}

/** log x for a positive, finite `x`, with about a dozen bits more than a float has. */
export function preciseLog(k: Floats, x: number): Pair {
  const [mantissa, exponent] = k.decompose(x);
  const f = k.add(mantissa, -1);
  const [divisor, divisorLow] = k.exactSum(2, f);
  const s = f / divisor;
  const [back, backLow] = k.exactProduct(s, divisor);
  const [z, zLow] = k.exactProduct(s, s);
  // What `s` lacks, times the slope of 2 atanh.
  const correction = (2 * (k.add(f, -back) - backLow - s * divisorLow)) / (divisor * (1 - z));

  const [twoThirds, twoThirdsLow] = k.splitConstant(2 / 3, 3.700743415417188e-17, k.format().fractionBits);
  const [factor, factorLow] = k.exactSum(twoThirds, twoThirdsLow + k.logSeries(z));
  const [cube, cubeLow] = k.exactProduct(z, s);
  const [tail, tailLow] = k.exactProduct(cube, factor);
  const lost = tailLow + cube * factorLow + (cubeLow + zLow * s) * factor + correction;

  const [ln2High, ln2Low] = k.ln2();
  const [high, low] = k.sumOf(exponent * ln2High, 2 * s, tail);
  return [high, k.fma(exponent, ln2Low, low + lost)];
}
