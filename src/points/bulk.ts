/** Where most of a cloud in host memory lies, whatever a few strays do. */
import { ceilDivide } from "../shape.js";
import { isPresentAt } from "./cloud.js";
import type { Positions } from "./origin.js";

const SAMPLES = 20_000;

/** A box, by x, y and z. If all points are missing, it is a point at the origin. */
export interface Bulk {
  readonly middle: readonly number[];
  readonly extents: readonly number[];
}

/** `strayShare` of the points at each end of an axis do not count. */
export function bulkOf(positions: Positions, strayShare = 0.002): Bulk {
  const step = 3 * ceilDivide(positions.length / 3, SAMPLES);
  const firsts: number[] = [];
  for (let first = 0; first < positions.length; first += step) {
    if (isPresentAt(positions, first)) firsts.push(first);
  }
  const ranges = [0, 1, 2].map((axis) => {
    const values = Float64Array.from(firsts, (first) => positions[first + axis]).sort();
    const strays = Math.floor(strayShare * values.length);
    return [values[strays] ?? 0, values.at(-1 - strays) ?? 0];
  });
  return { middle: ranges.map(([low, high]) => (low + high) / 2), extents: ranges.map(([low, high]) => high - low) };
}
