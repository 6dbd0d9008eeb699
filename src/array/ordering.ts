/** Kernel helpers for order and search. */
import type { In, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";

/** An integer of the same width that sorts as the element does. The two zeros of a float get the same key. */
export function orderKey(k: Thread, value: number, dtype: DType): number {
  if (dtype !== "float32" && dtype !== "float64") return value + 0;
  const type = dtype === "float32" ? "int32" : "int64";
  const bits = k.bitcast(type, value);
  return bits < 0 ? -k.cast(type, (bits << 1) >>> 1) : bits;
}

const scratch = new DataView(new ArrayBuffer(8));

/** On the host: the key of a float32. */
export function float32Key(value: number): number {
  scratch.setFloat32(0, Math.abs(value));
  return value < 0 ? -scratch.getInt32(0) : scratch.getInt32(0);
}

/** On the host: the element that has this key. */
export function fromOrderKey(key: number | bigint, dtype: DType): number {
  if (dtype !== "float32" && dtype !== "float64") return Number(key);
  const magnitude = key < 0 ? -key : key;
  if (dtype === "float32") scratch.setInt32(0, Number(magnitude));
  else scratch.setBigInt64(0, BigInt(magnitude));
  return (key < 0 ? -1 : 1) * (dtype === "float32" ? scratch.getFloat32(0) : scratch.getFloat64(0));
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
