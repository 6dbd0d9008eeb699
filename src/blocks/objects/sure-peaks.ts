/** Which of a box's peaks are peaks of the whole volume, whatever lies beyond its cut faces. */
import type { NDArray } from "../../array/ndarray.js";
import { boxRadius, findCandidates } from "../../image/peaks/candidates.js";
import { type PeakSearch, peaksAmong } from "../../image/peaks/find-peaks.js";
import type { Shape } from "../../shape.js";
import { placeTest } from "../boxes.js";
import type { Frame } from "./frame.js";

interface SortedPeaks {
  /** The highest first. */
  readonly sure: Int32Array;
  /** Any of these may be a peak, and no other voxel can. */
  readonly doubtful: Int32Array;
}

/** Along z, y and x, how far apart two candidates can be and still decide about each other. */
export function rivalry({ minDistance, spacing }: Pick<PeakSearch, "minDistance" | "spacing">): number[] {
  return spacing.map((step) => Math.max(boxRadius(minDistance, step), 1));
}

function pointOf(place: number, [, height, width]: Shape): number[] {
  const row = Math.floor(place / width);
  return [Math.floor(row / height), row % height, place % width];
}

function firstFrom(sorted: Int32Array, wanted: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Of equal candidates that lie close only some stay, so doubt passes along a chain of them. */
function spreadDoubt(candidates: Int32Array, isDoubtful: Uint8Array, shape: Shape, radii: readonly number[]): void {
  const waiting = [...isDoubtful.keys()].filter((candidate) => isDoubtful[candidate]);
  for (const own of waiting) {
    const point = pointOf(candidates[own], shape);
    const lows = point.map((at, axis) => Math.max(at - radii[axis], 0));
    const highs = point.map((at, axis) => Math.min(at + radii[axis], shape[axis] - 1));
    for (let z = lows[0]; z <= highs[0]; z++) {
      for (let y = lows[1]; y <= highs[1]; y++) {
        const row = (z * shape[1] + y) * shape[2];
        for (let other = firstFrom(candidates, row + lows[2]); candidates[other] <= row + highs[2]; other++) {
          if (!isDoubtful[other]) waiting.push(other);
          isDoubtful[other] = 1;
        }
      }
    }
  }
}

/** A candidate whose window is cut may have a higher neighbour. */
export async function sortPeaks(volume: NDArray, search: PeakSearch, frame: Frame): Promise<SortedPeaks> {
  const found = await findCandidates(volume, { ...search, isPart: frame.isCut });
  const candidates = await found.read();
  using ranked = await peaksAmong(found, volume, search);
  const peaks = await ranked.read();
  const radii = rivalry(search);
  const isInside = placeTest(frame.interior(radii), frame.shape);
  const isDoubtful = new Uint8Array(candidates.length);
  for (let own = 0; own < candidates.length; own++) isDoubtful[own] = Number(!isInside(candidates[own]));
  if (peaks.length < candidates.length) spreadDoubt(candidates, isDoubtful, frame.shape, radii);
  const doubtful = candidates.filter((_, candidate) => isDoubtful[candidate]);
  const inDoubt = new Set(doubtful);
  return { sure: peaks.filter((place) => !inDoubt.has(place)), doubtful };
}
