import type { Floats } from "./float-functions.js";

export function pow(k: Floats, x: number, y: number): number {
  const base = Math.abs(x);
  // Any larger exponent gives the same, and could overflow the product.
  const clamped = Math.max(Math.min(y, 1e20), -1e20);
  const [logHigh, logLow] = k.preciseLog(base);
  const [high, low] = k.exactProduct(clamped, logHigh);
  const ordinary = k.scaledExp(high, k.fma(clamped, logLow, low), 0);

  const isExtreme = base === 0 || base === Infinity;
  const overflows = (base === 0) === k.hasSignBit(y);
  const size = isExtreme ? k.float(overflows ? Infinity : 0) : ordinary;
  const isWhole = Math.floor(y) === y;
  const isOdd = isWhole && Math.floor(y * 0.5) !== y * 0.5;
  const hasNoValue =
    k.isNaN(x) || k.isNaN(y) || (k.hasSignBit(x) && !isExtreme && !isWhole) || (base === 1 && Math.abs(y) === Infinity);
  return y === 0 ? 1 : hasNoValue ? NaN : isOdd ? k.timesSignOf(size, x) : size;
}

export function cbrt(k: Floats, x: number): number {
  const size = Math.abs(x);
  const [mantissa, exponent] = k.decompose(size);
  const third = k.nearest(exponent * (1 / 3));
  const reduced = mantissa * k.powerOfTwo(exponent - 3 * third);
  // A Chebyshev fit of the root from 0.35 to 2.83, cut so short that its cube is exact.
  const guess = k.leadingBits(k.polynomial(reduced, [-0.013125672, 0.11244672, -0.38614866, 0.8261196, 0.46174788]), 8);
  const cube = guess * guess * guess;
  const r = (reduced - cube) / cube;
  // Chebyshev fits of (∛(1 + r) - 1) / r from -0.03 to 0.05.
  const fit = k.byWidth(
    [-0.040004045, 0.061758317, -0.111111924, 0.3333333],
    [
      0.012514760980315131, -0.015835921342369264, 0.019003006774710875, -0.023472052169654208, 0.030178325351482953,
      -0.041152263361430255, 0.06172839506196389, -0.11111111111111277, 0.3333333333333333,
    ],
  );
  const root = k.fma(guess * r, k.polynomial(r, fit), guess) * k.powerOfTwo(third);
  return k.timesSignOf(size !== 0 && size < Infinity ? root : size, x);
}

export function hypot(k: Floats, ...values: number[]): number {
  const { bias } = k.format();
  let largest = k.float(0);
  // This passes over NaN, since an infinity beats it.
  for (const value of values) largest = largest < Math.abs(value) ? Math.abs(value) : largest;
  const unit = Math.max(Math.min(k.leadingBits(largest, 1), 2 ** (bias - 1)), 2 ** (1 - bias));
  const inverseUnit = k.fromBits(k.bitsOf(1) - k.bitsOf(unit) + k.bitsOf(1));

  let [sum, lost] = [k.float(0), k.float(0)];
  for (const value of values) {
    const [square, squareLow] = k.exactProduct(value * inverseUnit, value * inverseUnit);
    const [high, low] = sum < square ? k.exactSum(square, sum) : k.exactSum(sum, square);
    sum = high;
    lost += low + squareLow;
  }
  const root = Math.sqrt(sum);
  const [back, backLow] = k.exactProduct(root, root);
  const refined = root + (k.add(sum, -back) + (lost - backLow)) / (2 * root);
  return largest === Infinity ? largest : sum === 0 ? 0 : refined * unit;
}
