/** From a list of bits to the places of those that are set. */
import type { In, Int, Out } from "../compiler/language.js";
import { ceilDivide } from "../shape.js";
import { libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";
import { scanToTotal, sumTiles, TILE_KERNEL } from "./scan.js";

/** Words per group. Each thread takes a run of them. */
const TILE = 512;

const listBits = libraryKernel(function listBits(
  k,
  words: In<"uint32">,
  tile: Int,
  starts: In<"int32">,
  places: Out<"int32">,
) {
  const [begin, end, count] = k.ownRun(words, tile);
  let next = starts[k.group[0]] + k.sumBefore(count);
  if (count === 0) return;
  for (let word = begin; word < end; word++) {
    for (let bits = words[word]; bits !== 0; bits &= bits - 1) {
      places[next++] = 32 * word + 31 - Math.clz32(bits & -bits);
    }
  }
}, TILE_KERNEL);

/** The places of the set bits, ascending. The words must stay as they are meanwhile. */
export async function placesOfBits(words: NDArray<"uint32">): Promise<NDArray<"int32">> {
  const { device } = words;
  const tiles = ceilDivide(words.size, TILE);
  // One tile more, which is empty, leaves room for the total.
  using starts = device.allocate("nonzero", [tiles + 1], "int32");
  sumTiles.with({ countsBits: true }).launch([tiles + 1], words, TILE, starts);
  const places = device.allocate("nonzero", [await scanToTotal(starts)], "int32");
  if (places.size > 0) listBits.with({ countsBits: true }).launch([tiles], words, TILE, starts, places);
  return places;
}
