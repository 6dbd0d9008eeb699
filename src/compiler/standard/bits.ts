/** Taking floats apart and putting them together. */
import type { Floats } from "./float-functions.js";

export function byWidth<T>(k: Floats, forFloat32: T, forFloat64: T): T {
  return k.format().width === 32 ? forFloat32 : forFloat64;
}

export function float(k: Floats, value: number | boolean): number {
  return k.cast(k.format().float, value);
}

export function bitsOf(k: Floats, x: number): number {
  return k.bitcast(k.format().signed, k.float(x));
}

export function fromBits(k: Floats, bits: number): number {
  return k.bitcast(k.format().float, bits);
}

/** True for -0 too. */
export function hasSignBit(k: Floats, x: number): boolean {
  return k.bitsOf(x) < 0;
}

/** `x`, negated if `source` has its sign bit. */
export function timesSignOf(k: Floats, x: number, source: number): number {
  return k.fromBits(k.bitsOf(x) ^ (k.bitsOf(source) & k.bitsOf(-0)));
}

/** `x` cut off after `count` significant bits. */
export function leadingBits(k: Floats, x: number, count: number): number {
  return k.fromBits(k.bitsOf(x) & -(2 ** (k.format().fractionBits + 1 - count)));
}

/** The whole number nearest to `x`, more cheaply than `Math.round`, which is exact about ties. */
export function nearest(_: Floats, x: number): number {
  return Math.floor(x + 0.5);
}

/** Bits that end in a small whole `n` of at least 0. SIMD has no conversion from float64 to an integer. */
export function wholeBits(k: Floats, n: number): number {
  return k.bitsOf(n + 2 ** k.format().fractionBits);
}

/** 2^n, which must be a normal number. */
export function powerOfTwo(k: Floats, n: number): number {
  const { bias, fractionBits } = k.format();
  return k.fromBits(k.wholeBits(n + bias) << fractionBits);
}

/** x 2^n for an `x` near 1. Two steps reach both the subnormals and infinity. */
export function scale(k: Floats, x: number, n: number): number {
  const half = Math.floor(n * 0.5);
  return x * k.powerOfTwo(half) * k.powerOfTwo(n - half);
}

/** A positive `x` as mantissa 2^exponent, with the mantissa from √½ to √2. It never computes with a subnormal. */
export function decompose(k: Floats, x: number): [mantissa: number, exponent: number] {
  const { bias, fractionBits } = k.format();
  const isSubnormal = k.bitsOf(x) < 2 ** fractionBits;
  const bits = k.bitsOf(isSubnormal ? k.fromBits(k.bitsOf(x) | k.bitsOf(1)) - 1 : x);
  const exponent = (bits - k.bitsOf(Math.SQRT1_2)) >> fractionBits;
  return [k.fromBits(bits - (exponent << fractionBits)), k.float(k.int32(exponent) - (isSubnormal ? bias - 1 : 0))];
}
