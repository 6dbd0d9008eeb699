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

/** It keeps the flags that it counted, since the array may be overwritten while the total is awaited. */
const countFlags = libraryKernel(
  function countFlags(k, words: In<"uint32">, length: Int, counts: Out<"int32">, packed: Out<"uint32">) {
    const [run] = k.index;
    let count = 0;
    // One count more than there are runs leaves room for the total.
    if (run < counts.length - 1) {
      const halves = [0, 32].map((half) => k.packFlags(words, run * k.RUN + half, length));
      count = k.popcount(halves[0]) + k.popcount(halves[1]);
      if (count > 0) for (const half of [0, 1]) packed[2 * run + half] = halves[half];
    }
    counts[run] = count;
  },
  { constants: { RUN }, helpers: { packFlags } },
);

const listFlags = libraryKernel(function listFlags(k, packed: In<"uint32">, starts: In<"int32">, places: Out<"int32">) {
  const [run] = k.index;
  let next = starts[run];
  if (next === starts[run + 1]) return;
  for (const word of [2 * run, 2 * run + 1]) {
    for (let bits = packed[word]; bits !== 0; bits &= bits - 1) {
      places[next++] = 32 * word + 31 - Math.clz32(bits & -bits);
    }
  }
});

/** The flat indices of the elements that are not zero, ascending. */
export async function flatNonzero(array: NDArray): Promise<NDArray<"int32">> {
  const { device, size } = array;
  const runs = ceilDivide(size, RUN);
  using flags = array.dtype === "bool" ? array.ravel() : array.astype("bool");
  using words = wordsOf(flags);
  using starts = device.allocate("nonzero", [runs + 1], "int32");
  using packed = device.allocate("nonzero", [2 * runs], "uint32");
  countFlags.launch([runs + 1], words, size, starts, packed);
  scanInPlace(starts);
  const [count] = await starts.readRange("nonzero", runs, 1);
  const places = device.allocate("nonzero", [count], "int32");
  if (count > 0) listFlags.launch([runs], packed, starts, places);
  return places;
}

/** The items of a list whose flags are set, in their order. */
export async function compress<D extends DType>(list: NDArray<D>, flags: NDArray): Promise<NDArray<D>> {
  using places = await flatNonzero(flags);
  return gather(list, places);
}
