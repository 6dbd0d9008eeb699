/** From a list of bits to the places of those that are set. */
import type { In, Int, Out, Thread } from "../compiler/language.js";
import { ceilDivide } from "../shape.js";
import { deviceGroup, libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { scanInPlace, sumBefore } from "./scan.js";

/** Words per group. Each thread takes a run of them. */
const TILE = 2048;

/** The begin and end of this thread's run, and its number of set bits. */
function ownBits(k: Thread & { TILE: number }, words: In<"uint32">, length: number): [number, number, number] {
  const begin = k.index[0] * (k.TILE / k.groupSize);
  const end = Math.min(begin + k.TILE / k.groupSize, length);
  let count = 0;
  for (let word = begin; word < end; word++) count += k.popcount(words[word]);
  return [begin, end, count];
}

const options = { constants: { TILE }, helpers: { ownBits, sumBefore }, groupSize: deviceGroup };

const countBits = libraryKernel(function countBits(k, words: In<"uint32">, length: Int, counts: Out<"int32">) {
  const [, , count] = k.ownBits(words, length);
  const total = k.sumBefore(count) + count;
  if (k.thread === k.groupSize - 1) counts[k.group[0]] = total;
}, options);

const listBits = libraryKernel(function listBits(
  k,
  words: In<"uint32">,
  length: Int,
  starts: In<"int32">,
  places: Out<"int32">,
) {
  const [begin, end, count] = k.ownBits(words, length);
  let next = starts[k.group[0]] + k.sumBefore(count);
  if (count === 0) return;
  for (let word = begin; word < end; word++) {
    for (let bits = words[word]; bits !== 0; bits &= bits - 1) {
      places[next++] = 32 * word + 31 - Math.clz32(bits & -bits);
    }
  }
}, options);

/** The places of the set bits in the first `length` words, ascending. The words must stay as they are meanwhile. */
export async function placesOfBits(words: NDArray<"uint32">, length: number): Promise<NDArray<"int32">> {
  const { device } = words;
  const tiles = ceilDivide(length, TILE);
  // One tile more, which is empty, leaves room for the total.
  using starts = device.allocate("nonzero", [tiles + 1], "int32");
  countBits.launch([tiles + 1], words, length, starts);
  scanInPlace(starts);
  const [count] = await starts.readRange("nonzero", tiles, 1);
  const places = device.allocate("nonzero", [count], "int32");
  if (count > 0) listBits.launch([tiles], words, length, starts, places);
  return places;
}
