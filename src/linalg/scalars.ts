/** Kernel helpers that let one kernel serve real and complex matrices. Which it is, is known at compile time. */
import type { Bound, Thread } from "../compiler/language.js";
import type { Complex, DType, FloatType } from "../dtype.js";

export type Scalar = number | Complex;

/** A batch of matrices as a kernel sees it. */
export interface Matrices {
  readonly dtype: DType;
  readonly shape: readonly [batch: number, rows: number, columns: number];
  get(matrix: number, row: number, column: number): Scalar;
  set(matrix: number, row: number, column: number, value: Scalar): void;
}

/** A batch of vectors, likewise. */
export interface Vectors<Element = Scalar> {
  readonly dtype: DType;
  readonly shape: readonly [batch: number, length: number];
  get(matrix: number, place: number): Element;
  set(matrix: number, place: number, value: Element): void;
}

export type Reals = Vectors<number>;

function realType(_k: Thread, dtype: DType): FloatType {
  return dtype === "float64" || dtype === "complex128" ? "float64" : "float32";
}

/** The distance from 1 to the next number. */
function epsilon(_k: Thread, dtype: DType): number {
  return dtype === "float64" || dtype === "complex128" ? 2 ** -52 : 2 ** -23;
}

function asElement(k: Thread, dtype: DType, value: Scalar): Scalar {
  return k.cast(dtype, value as number);
}

function partsOf(_k: Thread, a: Scalar): number[] {
  return typeof a === "number" ? [a] : [a.re, a.im];
}

function fromParts(_k: Thread, parts: readonly number[]): Scalar {
  return parts.length === 1 ? parts[0] : { re: parts[0], im: parts[1] };
}

function realOf(_k: Thread, a: Scalar): number {
  return typeof a === "number" ? a : a.re;
}

function conj(_k: Thread, a: Scalar): Scalar {
  return typeof a === "number" ? a : { re: a.re, im: -a.im };
}

function plus(_k: Thread, a: Scalar, b: Scalar): Scalar {
  if (typeof a === "number") return a + (b as number);
  return typeof b === "number" ? { re: a.re + b, im: a.im } : { re: a.re + b.re, im: a.im + b.im };
}

function minus(_k: Thread, a: Scalar, b: Scalar): Scalar {
  if (typeof a === "number") return a - (b as number);
  return typeof b === "number" ? { re: a.re - b, im: a.im } : { re: a.re - b.re, im: a.im - b.im };
}

/** As in `plus` and `minus`, only the second may be real beside a complex one. */
function times(_k: Thread, a: Scalar, b: Scalar): Scalar {
  if (typeof a === "number") return a * (b as number);
  if (typeof b === "number") return { re: a.re * b, im: a.im * b };
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

function squaredSize(_k: Thread, a: Scalar): number {
  return typeof a === "number" ? a * a : a.re * a.re + a.im * a.im;
}

/** Within a factor of √2 of the absolute value, and safe from overflow. */
function roughSize(_k: Thread, a: Scalar): number {
  return typeof a === "number" ? Math.abs(a) : Math.abs(a.re) + Math.abs(a.im);
}

function over(_k: Thread, a: Scalar, b: Scalar): Scalar {
  if (typeof b === "number") return typeof a === "number" ? a / b : { re: a.re / b, im: a.im / b };
  // Scaled, since the square of b may overflow where the quotient does not.
  const size = Math.abs(b.re) + Math.abs(b.im);
  const [re, im] = [b.re / size, b.im / size];
  const divisor = re * b.re + im * b.im;
  const z = a as Complex;
  return { re: (z.re * re + z.im * im) / divisor, im: (z.im * re - z.re * im) / divisor };
}

/** Adds the product of two numbers, given by their parts, to a third. */
function addProduct(k: Thread, sum: readonly number[], a: readonly number[], b: readonly number[]): number[] {
  if (sum.length === 1) return [k.fma(a[0], b[0], sum[0])];
  return [k.fma(-a[1], b[1], k.fma(a[0], b[0], sum[0])), k.fma(a[1], b[0], k.fma(a[0], b[1], sum[1]))];
}

export const SCALARS = {
  realType,
  epsilon,
  asElement,
  partsOf,
  fromParts,
  realOf,
  conj,
  plus,
  minus,
  times,
  over,
  squaredSize,
  roughSize,
  addProduct,
};
export type Arithmetic = Thread & Bound<typeof SCALARS>;
