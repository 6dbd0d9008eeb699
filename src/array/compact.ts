/** From flags to the list of their places. */
import type { In, Int, Out, Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { ceilDivide } from "../shape.js";
import { gather } from "./index-lists.js";
import { libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { scanInPlace } from "./scan.js";
import { wordsOf } from "./words.js";

/** Flags per thread. They are read as 16 words, which a buffer's padding always has room for. */
const RUN = 64;

/** The 32 flags from `first` on as the bits of one integer, with those from `length` on cleared. */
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

const options = { constants: { RUN }, helpers: { packFlags } };

const countFlags = libraryKernel(function countFlags(k, words: In<"uint32">, length: Int, counts: Out<"int32">) {
  const [run] = k.index;
  let count = 0;
  // One count more than there are runs leaves room for the total.
  if (run < counts.length - 1) {
    for (const half of [0, 32]) count += k.popcount(k.packFlags(words, run * k.RUN + half, length));
  }
  counts[run] = count;
}, options);

const listFlags = libraryKernel(function listFlags(
  k,
  words: In<"uint32">,
  length: Int,
  starts: In<"int32">,
  places: Out<"int32">,
) {
  const [run] = k.index;
  let next = starts[run];
  if (next === starts[run + 1]) return;
  for (const half of [0, 32]) {
    const first = run * k.RUN + half;
    for (let bits = k.packFlags(words, first, length); bits !== 0; bits &= bits - 1) {
      places[next++] = first + 31 - Math.clz32(bits & -bits);
    }
  }
}, options);

/** The flat indices of the elements that are not zero, ascending. */
export async function flatNonzero(array: NDArray): Promise<NDArray<"int32">> {
  const { device, size } = array;
  const runs = ceilDivide(size, RUN);
  using flags = array.dtype === "bool" ? array.ravel() : array.astype("bool");
  using words = wordsOf(flags);
  using starts = device.allocate("nonzero", [runs + 1], "int32");
  countFlags.launch([runs + 1], words, size, starts);
  scanInPlace(starts);
  const [count] = await starts.readRange("nonzero", runs, 1);
  const places = device.allocate("nonzero", [count], "int32");
  if (count > 0) listFlags.launch([runs], words, size, starts, places);
  return places;
}

/** The items of a list whose flags are set, in their order. */
export async function compress<D extends DType>(list: NDArray<D>, flags: NDArray): Promise<NDArray<D>> {
  using places = await flatNonzero(flags);
  return gather(list, places);
}
