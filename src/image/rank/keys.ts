/**
 * Rank filters compare unsigned integers that stand for the elements. Their minimum and maximum take one instruction
 * on every device, and NaN, the two zeros and subnormals have one order everywhere.
 */
import { type KeyFormat, keyFormat } from "../../array/order/keys.js";
import type { Thread } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import type { BorderMode } from "../border.js";

/** How a filter reads its image. */
export interface Reading {
  readonly mode: BorderMode;
  /** A value of the image's dtype. */
  readonly cval: number;
  /** Turns the keys' order round, so that the kernels for the maximum give the minimum. NaN stays the greatest. */
  readonly isReversed: boolean;
}

export function formatOf(dtype: DType): KeyFormat {
  return keyFormat(dtype, false, false);
}

/** Kernel helper. Unlike the sort's keys, these take their direction at run time and keep NaN on top in both. */
export function encode(k: Thread & KeyFormat, element: number, isReversed: boolean): number {
  const one = k.cast(k.keyType, 1);
  const sign = one << (k.bits - 1);
  const flip = isReversed ? ~(one - 1) : one - 1;
  if (k.fractionBits === 0) return (k.cast(k.keyType, element) + (k.isSigned ? sign : 0)) ^ flip;
  const bits = k.bitcast(k.bits === 32 ? "int32" : "int64", element);
  const ordered = k.cast(k.keyType, bits) ^ flip ^ (k.cast(k.keyType, bits >> (k.bits - 1)) | sign);
  // The NaNs at the bottom wrap around to the top.
  return ordered - ((one << k.fractionBits) - 1);
}

/** Kernel helper: the inverse of `encode`. */
export function decode(k: Thread & KeyFormat, key: number, isReversed: boolean): number {
  const one = k.cast(k.keyType, 1);
  const sign = one << (k.bits - 1);
  const flip = isReversed ? ~(one - 1) : one - 1;
  if (k.fractionBits === 0) return (key ^ flip) - (k.isSigned ? sign : 0);
  const ordered = (key + ((one << k.fractionBits) - 1)) ^ flip;
  return k.bitcast(k.bits === 32 ? "float32" : "float64", ordered >= sign ? ordered ^ sign : ~ordered);
}

/** For the definition of a kernel, whose launches give the true format. */
export const ANY_FORMAT = keyFormat("uint32", false, false);
