import { isPresentAt } from "../../points/cloud.js";
import type { Origin, Positions } from "../../points/origin.js";

/** How far the filter moved the points that are not missing. */
export interface Movement {
  readonly mean: number;
  readonly rms: number;
  readonly max: number;
  /** How many did not move, mostly for want of neighbours. */
  readonly unmoved: number;
}

export interface Moved {
  readonly positions: Positions;
  readonly movement: Movement;
  readonly missing: number;
  /** The root mean square of what the device's type cut off the points that moved. */
  readonly rounding: number;
}

/**
 * Adds each point's step to its position in the file, so that the digits that the device never saw survive, and a point
 * that did not move keeps every bit. `filtered` is relative to `origin`.
 */
export function applySteps(original: Positions, origin: Origin, filtered: Positions): Moved {
  const positions = original.slice();
  const isRounded = filtered instanceof Float32Array;
  let [sum, squares, max, moved, missing, rounding] = [0, 0, 0, 0, 0, 0];
  for (let first = 0; first < positions.length; first += 3) {
    if (!isPresentAt(filtered, first)) {
      missing++;
      continue;
    }
    let [squared, cutOff] = [0, 0];
    for (let axis = 0; axis < 3; axis++) {
      const offset = original[first + axis] - origin[axis];
      const seen = isRounded ? Math.fround(offset) : offset;
      const step = filtered[first + axis] - seen;
      if (step !== 0) positions[first + axis] += step;
      squared += step * step;
      cutOff += (offset - seen) ** 2;
    }
    if (squared === 0) continue;
    moved++;
    sum += Math.sqrt(squared);
    squares += squared;
    max = Math.max(max, squared);
    rounding += cutOff;
  }
  const present = positions.length / 3 - missing;
  const share = 1 / (present || 1);
  const movement = {
    mean: sum * share,
    rms: Math.sqrt(squares * share),
    max: Math.sqrt(max),
    unmoved: present - moved,
  };
  return { positions, movement, missing, rounding: Math.sqrt(rounding / (moved || 1)) };
}
