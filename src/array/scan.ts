import type { In, Int, Out, Thread } from "../compiler/language.js";
import { ceilDivide } from "../shape.js";
import { deviceGroup, libraryKernel } from "./kernel.js";
import type { NDArray } from "./ndarray.js";

/** Elements per group. Each thread takes a run of them. */
const TILE = 2048;
/** Up to this length, one group is done sooner than three launches are queued. */
const MOST_FOR_ONE_GROUP = 16384;

/** Kernel helper: the sum of `value` over the threads before this one in the group. */
export function sumBefore(k: Thread, value: number): number {
  const sums = k.shared("int32", 2 * k.groupSize);
  let sum = value;
  for (const level of k.unroll(Math.log2(k.groupSize))) {
    // The halves take turns, so that one barrier per level is enough.
    const own = (level % 2) * k.groupSize + k.thread;
    sums[own] = sum;
    k.barrier();
    if (k.thread >= 1 << level) sum += sums[own - (1 << level)];
  }
  return sum - value;
}

/** The begin, end and sum of this thread's run. With `countsBits`, a value stands for the number of its set bits. */
function ownRun(k: Thread & { countsBits: boolean }, values: In, tile: number): [number, number, number] {
  const length = Math.ceil(tile / k.groupSize);
  const begin = k.index[0] * length;
  const end = Math.min(begin + length, values.length);
  let sum = 0;
  for (let i = begin; i < end; i++) sum += k.countsBits ? k.popcount(values[i]) : values[i];
  return [begin, end, sum];
}

export const TILE_KERNEL = { constants: { countsBits: false }, helpers: { ownRun, sumBefore }, groupSize: deviceGroup };

export const sumTiles = libraryKernel(function sumTiles(k, values: In, tile: Int, tileSums: Out<"int32">) {
  const [, , sum] = k.ownRun(values, tile);
  const total = k.sumBefore(sum) + sum;
  if (k.thread === k.groupSize - 1) tileSums[k.group[0]] = total;
}, TILE_KERNEL);

const scanTiles = libraryKernel(function scanTiles(k, values: Out<"int32">, tile: Int, tileStarts: In<"int32">) {
  const [begin, end, sum] = k.ownRun(values, tile);
  let running = k.sumBefore(sum) + (k.group[0] === 0 ? 0 : tileStarts[k.group[0]]);
  for (let i = begin; i < end; i++) {
    const value = values[i];
    values[i] = running;
    running += value;
  }
}, TILE_KERNEL);

/** Replaces each element of a list by the sum of those before it. No group waits for another, as WebGPU requires. */
export function scanInPlace(values: NDArray<"int32">): void {
  const tile = values.size <= MOST_FOR_ONE_GROUP ? values.size : TILE;
  const tiles = ceilDivide(values.size, tile || 1);
  using tileStarts = values.device.allocate("scan", [tiles], "int32");
  if (tiles > 1) {
    sumTiles.launch([tiles], values, tile, tileStarts);
    scanInPlace(tileStarts);
  }
  scanTiles.launch([tiles], values, tile, tileStarts);
}

/** Turns counts, with a spare element at their end, into starts. Resolves with their total. */
export async function scanToTotal(counts: NDArray<"int32">): Promise<number> {
  scanInPlace(counts);
  return (await counts.readRange("scan", counts.size - 1, 1))[0];
}
