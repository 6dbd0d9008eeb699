/** Finding the candidates around a candidate, in a list that is in C order and so needs no index of its own. */
import { lowerBound } from "../../array/ordering.js";
import type { Bound, In, Thread } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { unravel } from "../volume.js";

/** For each distance along z and y, how far along x counts as near; -1 where nothing does. */
export type Reach = number[][];

export const TOUCHING: Reach = [
  [1, 1],
  [1, 1],
];

/** The steps that are shorter than `distance`. Worked out here in float64, so that any norm is exact on any device. */
export function reachWithin(
  distance: number,
  spacing: readonly number[],
  pNorm: number,
  shape: readonly number[],
): Reach {
  // 3 * 0.7 falls just short of 2.1.
  const limit = distance * (1 - 1e-12);
  const isNear = (steps: readonly number[]): boolean => {
    const lengths = steps.map((step, axis) => step * spacing[axis]);
    if (pNorm === Infinity) return Math.max(...lengths) < limit;
    // In units of the distance large norms cannot overflow, but small ones are exact as they are.
    const unit = pNorm > 16 ? distance : 1;
    return lengths.reduce((sum, length) => sum + (length / unit) ** pNorm, 0) < (limit / unit) ** pNorm;
  };
  const furthest = (stepsAt: (step: number) => number[], axis: number): number => {
    let step = Math.min(Math.ceil(distance / spacing[axis]), shape[axis] - 1);
    while (step >= 0 && !isNear(stepsAt(step))) step--;
    return step;
  };
  const [planes, rows] = [furthest((z) => [z, 0, 0], 0) + 1, furthest((y) => [0, y, 0], 1) + 1];
  return Array.from({ length: planes }, (_, z) =>
    Array.from({ length: rows }, (_, y) => furthest((x) => [z, y, x], 2)),
  );
}

type SearchingThread = Thread & { hasLabels: boolean } & Bound<{
    unravel: typeof unravel;
    lowerBound: typeof lowerBound;
  }>;

/** Kernel helper: calls `stopsAt` with each other candidate in reach and of the same label, until it says true. */
function someNearby(
  k: SearchingThread,
  labels: In<DType, 3>,
  places: In<"int32">,
  reach: In<"int32", 2>,
  candidate: number,
  stopsAt: (other: number) => boolean,
): boolean {
  const [depth, height, width] = labels.shape;
  const [z, y, x] = k.unravel(places[candidate], labels.shape);
  const [planes, rows] = reach.shape;
  let other = 0;
  for (let plane = Math.max(z - planes + 1, 0); plane < Math.min(z + planes, depth); plane++) {
    for (let row = Math.max(y - rows + 1, 0); row < Math.min(y + rows, height); row++) {
      const across = reach.get(Math.abs(plane - z), Math.abs(row - y));
      const start = (plane * height + row) * width;
      const [first, last] = [start + Math.max(x - across, 0), start + Math.min(x + across, width - 1)];
      if (other < places.length && places[other] < first) other = k.lowerBound(places, first, other, places.length);
      for (; other < places.length && places[other] <= last; other++) {
        const sameLabel = !k.hasLabels || labels[places[other]] === labels[places[candidate]];
        if (other !== candidate && sameLabel && stopsAt(other)) return true;
      }
    }
  }
  return false;
}

export const NEARBY_HELPERS = { someNearby, unravel, lowerBound };
