/** "Above a threshold", for images of any dtype. */
import type { In, Thread } from "../../compiler/language.js";
import { type DType, integerRange, isFloat } from "../../dtype.js";

/**
 * What `passes` compares with: the threshold itself for floats, and the least value above it for integers. Undefined
 * if the dtype has no such value.
 */
export function cutoffFor(dtype: DType, threshold: number | bigint): number | bigint | undefined {
  if (isFloat(dtype)) return threshold;
  const [least, greatest] = integerRange(dtype);
  if (threshold >= greatest) return undefined;
  return threshold < least ? least : BigInt(typeof threshold === "bigint" ? threshold : Math.floor(threshold)) + 1n;
}

/** Kernel helper. NaN never passes. */
export function passes(_k: Thread, image: In, value: number, cutoff: number): boolean {
  return image.dtype === "float32" || image.dtype === "float64" ? value > cutoff : value >= cutoff;
}
