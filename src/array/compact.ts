/** From flags to the list of their places. */
import type { In, Int, Out, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { ceilDivide } from "../shape.js";
import { placesOfBits } from "./bit-places.js";
import { gather } from "./index-lists.js";
import { libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { wordsOf } from "./words.js";

/** The 32 flags from `first` on as the bits of one integer, with those from `length` on cleared. A buffer's padding has room for the loads. */
export function packFlags(k: Thread, words: In<"uint32">, first: number, length: number): number {
  const pieces = [...k.load4(words, first >> 2), ...k.load4(words, (first >> 2) + 4)];
  let bits = k.uint32(0);
  for (const piece of k.unroll(8)) {
    // The product gathers the lowest bits of the four bytes in its top nibble.
    bits |= (((pieces[piece] & 0x01010101) * 0x10204080) >>> 28) << (4 * piece);
  }
  const left = length - first;
  return left >= 32 ? bits : bits & ((1 << Math.max(left, 0)) - 1);
}

const packAllFlags = libraryKernel(
  function packAllFlags(k, words: In<"uint32">, length: Int, bits: Out<"uint32">) {
    bits[k.index[0]] = k.packFlags(words, 32 * k.index[0], length);
  },
  { helpers: { packFlags } },
);

/** The flat indices of the elements that are not zero, ascending. The array may be overwritten while they are awaited. */
export async function placesOfNonzero(array: NDArray): Promise<NDArray<"int32">> {
  using flags = array.dtype === "bool" ? array.ravel() : array.astype("bool");
  using words = wordsOf(flags);
  using bits = array.device.allocate("nonzero", [ceilDivide(array.size, 32)], "uint32");
  packAllFlags.launch(bits.shape, words, array.size, bits);
  return await placesOfBits(bits);
}

/** The items of a list whose flags are set, in their order. */
export async function keepFlagged<D extends DType>(list: NDArray<D>, flags: NDArray): Promise<NDArray<D>> {
  using places = await placesOfNonzero(flags);
  return gather(list, places);
}
