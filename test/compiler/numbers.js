// The kernel language's numbers, modelled with BigInt.
import { TYPED_ARRAYS } from "../support/host-arrays.js";

export const DTYPES = Object.keys(TYPED_ARRAYS);
export const INTEGER_TYPES = ["int32", "uint32", "int64", "uint64"];
export const FLOAT_TYPES = ["float32", "float64"];

export const bitsOf = (dtype) => 8 * TYPED_ARRAYS[dtype].BYTES_PER_ELEMENT;

export function wrap(dtype, value) {
  return (dtype.startsWith("int") ? BigInt.asIntN : BigInt.asUintN)(bitsOf(dtype), BigInt(value));
}

export function rangeOf(dtype) {
  const span = 1n << BigInt(bitsOf(dtype));
  return dtype.startsWith("int") ? [-span / 2n, span / 2n - 1n] : [0n, span - 1n];
}

export function saturate(dtype, value) {
  const [least, greatest] = rangeOf(dtype);
  if (Number.isNaN(value)) return 0n;
  return value <= least ? least : value >= greatest ? greatest : BigInt(Math.trunc(value));
}

/** What an array of dtype `to` holds after a value from one of dtype `from` is stored in it. */
export function converted(from, to, value) {
  if (to === "bool") return Number(Number(value) !== 0);
  if (FLOAT_TYPES.includes(to)) return Number(value);
  return wrap(to, FLOAT_TYPES.includes(from) ? saturate(bitsOf(to) < 32 ? "int32" : to, value) : value);
}

const FLOAT_EDGES = [0, 1e-45, 0.3, 0.49999997, 0.5, 1, 1.5, 2.5, 7, 300.7, 2 ** 23 + 1, 2 ** 31, 3e9, 2 ** 63, 3e38];

export function edgeValues(dtype) {
  if (dtype === "bool") return [0, 1];
  if (FLOAT_TYPES.includes(dtype)) return [NaN, ...[...FLOAT_EDGES, Infinity].flatMap((value) => [value, -value])];
  const [least, greatest] = rangeOf(dtype);
  const small = [0, 1, 2, 3, 7, 31, 32, 33, 63, 64, 200, 16777217, 2 ** 31, 2 ** 32 + 5, -1, -2, -7, -16777217];
  return [...new Set([least, least + 1n, greatest - 1n, greatest, ...small.map((value) => wrap(dtype, value))])];
}

/** Division as kernels define it: by zero it gives zero. */
export function quotient(a, b, rounding = "trunc") {
  if (b === 0n) return 0n;
  if (a % b === 0n || rounding === "trunc") return a / b;
  const isNegative = a < 0n !== b < 0n;
  return a / b + (rounding === "floor" ? -BigInt(isNegative) : BigInt(!isNegative));
}
