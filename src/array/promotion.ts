/**
 * Which dtype an operation works in. The rules are NumPy's, but that integers never bring float64 with them: not every
 * device has it, and consumer cards are slow at it.
 */
import {
  type Complex,
  type ComplexType,
  type DType,
  type FloatType,
  integerRange,
  isComplex,
  isComplexValue,
  isInexact,
  isSigned,
  itemSize,
  partType,
} from "../dtype.js";
import { ArgumentError } from "../errors.js";
import type { HostScalar, Operand } from "./elementwise/align.js";
import type { NDArray } from "./ndarray.js";
import { View } from "./view.js";

export function promoteTypes(a: DType, b: DType): DType {
  if (a === b || b === "bool") return a;
  if (a === "bool") return b;
  if (isInexact(a) || isInexact(b)) {
    const isDouble = partType(a) === "float64" || partType(b) === "float64";
    if (isComplex(a) || isComplex(b)) return isDouble ? "complex128" : "complex64";
    return isDouble ? "float64" : "float32";
  }
  if (isSigned(a) === isSigned(b)) return itemSize(a) > itemSize(b) ? a : b;
  const [signed, unsigned] = isSigned(a) ? [a, b] : [b, a];
  return unsigned === "uint64" ? "float64" : (`int${8 * Math.max(itemSize(signed), 2 * itemSize(unsigned))}` as DType);
}

/** The dtype of a quotient, a mean or a root. */
export function inexactType(dtype: DType): FloatType | ComplexType {
  return isInexact(dtype) ? dtype : "float32";
}

/** The dtype of an array's lengths, variances and eigenvalues. */
export function realTypeOf({ dtype }: { dtype: DType }): FloatType {
  return partType(inexactType(dtype)) as FloatType;
}

/** What to compute in, so that a double-precision `out` is not filled with single-precision results. */
export function asPreciseAs(out: NDArray | undefined, dtype: DType): DType {
  const isDouble = out?.dtype === "float64" || out?.dtype === "complex128";
  return isDouble && isInexact(dtype) ? promoteTypes(dtype, "float64") : dtype;
}

/** A number takes the arrays' dtype if that is of its kind. Otherwise it counts as int32, float32 or complex64. */
export function commonType(operands: readonly Operand[]): DType {
  let dtype: DType = "bool";
  for (const operand of operands) if (operand instanceof View) dtype = promoteTypes(dtype, operand.dtype);
  for (const operand of operands) {
    if (operand instanceof View || typeof operand === "boolean") continue;
    if (typeof operand === "object") dtype = promoteTypes(dtype, "complex64");
    else if (typeof operand === "number" && !Number.isInteger(operand)) dtype = inexactType(dtype);
    else if (dtype === "bool") dtype = typeof operand === "bigint" ? "int64" : "int32";
  }
  return dtype;
}

/** NumPy's "same_kind" rule: a result may become narrower on its way into `out`, but not of a lower kind. */
export function canStore(from: DType, to: DType): boolean {
  const kind = (dtype: DType): number =>
    isInexact(dtype) ? (isComplex(dtype) ? 4 : 3) : dtype === "bool" ? 0 : isSigned(dtype) ? 2 : 1;
  return kind(from) <= kind(to);
}

export function isHostScalar(value: unknown): value is HostScalar {
  return typeof value === "number" || typeof value === "bigint" || typeof value === "boolean" || isComplexValue(value);
}

/** A number as an element of this dtype. Fractions are cut off, and what does not fit an integer is refused. */
export function toElement(operation: string, argument: string, value: HostScalar, dtype: DType): HostScalar {
  if (isComplex(dtype) || typeof value === "boolean") return value;
  if (typeof value === "object") throw losesImaginaryPart(operation, argument, dtype);
  if (dtype === "bool") return Number(value) !== 0;
  if (isInexact(dtype)) return Number(value);
  const whole = typeof value === "bigint" ? value : Math.trunc(value);
  const [least, greatest] = integerRange(dtype);
  if (whole >= least && whole <= greatest) return whole;
  const remedy = "Convert the array to a dtype that holds it, with astype().";
  throw new ArgumentError(operation, {
    argument,
    expected: `within the range of ${dtype}`,
    received: String(value),
    remedy,
  });
}

export function losesImaginaryPart(operation: string, argument: string, dtype: DType): ArgumentError {
  const remedy = "Take real() or abs() of it first.";
  return new ArgumentError(operation, { argument, expected: `real, to become ${dtype}`, received: "complex", remedy });
}

type Signed = "int8" | "int16" | "int32" | "int64";
type Unsigned = "uint8" | "uint16" | "uint32" | "uint64";
type Widened = { uint8: "int16"; uint16: "int32"; uint32: "int64"; uint64: "float64" };
type First<Both, Order extends readonly DType[]> = Order extends readonly [infer Head, ...infer Rest extends DType[]]
  ? Head extends Both
    ? Head
    : First<Both, Rest>
  : "bool";
type Ranking = [
  "complex128",
  "complex64",
  "float64",
  "float32",
  "int64",
  "int32",
  "int16",
  "int8",
  "uint64",
  "uint32",
  "uint16",
  "uint8",
];
/** What a dtype adds to the pair by meeting another. */
type Meeting<A, B> = [A, B] extends [Unsigned, Signed]
  ? Widened[A & Unsigned]
  : [A, B] extends ["complex64", "float64"]
    ? "complex128"
    : A;

/** `promoteTypes`, for the editor. */
export type Promoted<A extends DType, B extends DType> = A extends DType
  ? B extends DType
    ? First<Meeting<A, B> | Meeting<B, A>, Ranking>
    : never
  : never;

/** The type of lengths, variances and eigenvalues: double precision stays double, and all else becomes single. */
export type RealOf<D extends DType> = D extends "float64" | "complex128" ? "float64" : "float32";

export type Inexact<D extends DType> = D extends FloatType | ComplexType ? D : "float32";

/** With a number, an integer array gives its own dtype or float32, and only the number's value tells which. */
type WithScalar<D extends DType, Value> = Value extends Complex
  ? Promoted<D, "complex64">
  : Value extends boolean
    ? D
    : (D extends "bool" ? (Value extends bigint ? "int64" : "int32") : D) | (Value extends bigint ? never : Inexact<D>);

/** `commonType` of two arguments, for the editor. */
export type Common<A, B> =
  A extends NDArray<infer First>
    ? B extends NDArray<infer Second>
      ? Promoted<First, Second>
      : WithScalar<First, B>
    : B extends NDArray<infer Second>
      ? WithScalar<Second, A>
      : DType;
