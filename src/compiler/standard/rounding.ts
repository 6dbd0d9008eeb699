/** Functions whose results are exact multiples, or what such multiples leave over. */
import type { Floats } from "./float-functions.js";

export function f16round(k: Floats, x: number): number {
  const size = Math.abs(x);
  // The last place of this number is that of a float16 of the given size, so adding it rounds.
  const anchor = Math.max(k.leadingBits(size, 1), 2 ** -14) * 2 ** (k.format().fractionBits - 10);
  return k.timesSignOf(size >= 65520 ? Infinity : k.add(size, anchor) - anchor, x);
}

/** `x % y`, by long division of the mantissas. One step serves for quotients up to 2^10, or 2^24 in float64. */
export function remainder(k: Floats, x: number, y: number): number {
  const [dividend, dividendExponent] = k.decompose(Math.abs(x));
  const [divisor, divisorExponent] = k.decompose(Math.abs(y));
  const [divisorHigh, divisorLow] = k.halves(divisor);
  const isDefined = Math.abs(x) < Infinity && y !== 0 && !k.isNaN(y);
  let rest = dividend;
  let placesLeft = isDefined ? Math.max(dividendExponent - divisorExponent, 0) : 0;
  // The quotient is so short that every operation is exact. It may be one too large, which leaves a negative rest.
  const step = (): void => {
    const places = Math.min(placesLeft, k.byWidth(10, 24));
    const shifted = rest * k.powerOfTwo(places);
    const quotient = k.nearest(shifted / divisor);
    rest = k.add(k.add(shifted, -quotient * divisorHigh), -quotient * divisorLow);
    placesLeft -= places;
  };
  step();
  // Lanes stay together as long as none of them enters the loop.
  if (placesLeft > 0) {
    do step();
    while (placesLeft > 0);
  }
  const size = k.scale(rest < 0 ? rest + divisor : rest, divisorExponent);
  const isSmaller = k.bitsOf(Math.abs(x)) < k.bitsOf(Math.abs(y));
  return isDefined ? (isSmaller ? x : k.timesSignOf(size, x)) : NaN;
}
