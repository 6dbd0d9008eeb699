/** Kernel helpers for order and search. */
import type { In, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";

/** An integer of the same width that sorts as the element does. The two zeros of a float get the same key. */
export function orderKey(k: Thread, value: number, dtype: DType): number {
  if (dtype !== "float32" && dtype !== "float64") return value + 0;
  const bits = k.bitcast(dtype === "float32" ? "int32" : "int64", value + 0);
  // A negative float's bits grow with its magnitude, so all but the sign are flipped.
  const signs = bits >> (dtype === "float32" ? 31 : 63);
  return bits ^ k.cast(dtype === "float32" ? "int32" : "int64", signs >>> 1);
}

/** On the host: the element that has this key. */
export function fromOrderKey(key: number | bigint, dtype: DType): number {
  if (dtype !== "float32" && dtype !== "float64") return Number(key);
  if (typeof key === "bigint")
    return new Float64Array(BigInt64Array.of(key < 0n ? key ^ (2n ** 63n - 1n) : key).buffer)[0];
  return new Float32Array(Int32Array.of(key < 0 ? key ^ 0x7fffffff : key).buffer)[0];
}

/** The first place from `begin` on, and before `end`, where an ascending list is at least `wanted`; else `end`. */
export function lowerBound(_k: Thread, sorted: In, wanted: number, begin: number, end: number): number {
  let low = begin;
  let high = end;
  while (low < high) {
    const middle = low + ((high - low) >> 1);
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
