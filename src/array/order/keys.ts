/** Elements as unsigned integers that sort as they do, and back. */
import type { Thread } from "../../compiler/language.js";
import { type DType, isFloat, isSigned, itemSize } from "../../dtype.js";

export interface KeyFormat {
  readonly keyType: "uint32" | "uint64";
  readonly bits: number;
  /** How many bits a float has after its exponent. 0 for integers. */
  readonly fractionBits: number;
  readonly isSigned: boolean;
  readonly descending: boolean;
  /** Whether other values move with the keys. The two zeros are then one key, as are all NaNs, and so keep their order. */
  readonly hasValues: boolean;
}

export function keyFormat(dtype: DType, hasValues: boolean, descending: boolean): KeyFormat {
  const bits = 8 * itemSize(dtype);
  const fractionBits = isFloat(dtype) ? (bits === 32 ? 23 : 52) : 0;
  return {
    keyType: bits === 64 ? "uint64" : "uint32",
    bits,
    fractionBits,
    isSigned: isSigned(dtype),
    descending,
    hasValues,
  };
}

function toKey(k: Thread & KeyFormat, element: number): number {
  const one = k.cast(k.keyType, 1);
  const sign = one << (k.bits - 1);
  let key = k.fractionBits > 0 ? k.bitcast(k.keyType, element) : k.cast(k.keyType, element);
  if (k.isSigned) key += sign;
  if (k.fractionBits > 0) {
    const fraction = (one << k.fractionBits) - 1;
    const magnitude = key & ~sign;
    if (k.hasValues) key = magnitude === 0 ? magnitude : magnitude > (~sign & ~fraction) ? ~sign : key;
    // Taking off the number of negative NaNs wraps them around to the end, where the others are.
    key = (key >= sign ? ~key : key | sign) - fraction;
  }
  return k.descending ? ~key : key;
}

function fromKey(k: Thread & KeyFormat, key: number): number {
  const one = k.cast(k.keyType, 1);
  const sign = one << (k.bits - 1);
  const ascending = k.descending ? ~key : key;
  if (k.fractionBits === 0) return k.isSigned ? ascending - sign : ascending;
  const ordered = ascending + ((one << k.fractionBits) - 1);
  return k.bitcast(k.bits === 32 ? "float32" : "float64", ordered >= sign ? ordered ^ sign : ~ordered);
}

/** The `count` bits of a key from `shift` on. */
function digitOf(k: Thread, key: number, shift: number, count: number): number {
  return k.int32(key >>> shift) & ((1 << count) - 1);
}

/** For the definition of a kernel, whose launches give the true format. */
export const KEY_KERNEL = { constants: keyFormat("uint32", false, false), helpers: { toKey, fromKey, digitOf } };
