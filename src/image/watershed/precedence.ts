import type { NDArray } from "../../array/ndarray.js";
import type { In, Thread } from "../../compiler/language.js";
import type { Offsets } from "../connectivity.js";
import type { LevelType } from "./terrain.js";

/**
 * The flood's state once the levels are final. `steps` counts a voxel's distance from the edge of its plateau, and is
 * 0 for seeds and for voxels with a lower neighbour. Those link to a lowest neighbour; the others link straight to
 * their entry, the voxel of step 0 from which the flood crosses the plateau to them.
 */
export interface Flood {
  readonly levels: NDArray<LevelType>;
  readonly steps: NDArray<"int32">;
  readonly links: NDArray<"int32">;
  readonly offsets: Offsets;
}

/** The steps of a plateau voxel that the flood has yet to reach. */
export const UNREACHED = -1;

/**
 * Kernel helper: whether a serial flood would take voxel `a` from its queue before `b`. That is by level, then by
 * steps, then by the same comparison of the voxels that queued them; seeds go first, in C order. If the two paths meet
 * undecided, the voxels have one label and their order is of no consequence.
 */
export function precedes(
  _k: Thread,
  levels: In,
  steps: In<"int32">,
  links: In<"int32">,
  a: number,
  b: number,
): boolean {
  let [first, second] = [a, b];
  while (first !== second) {
    if (levels[first] !== levels[second]) return levels[first] < levels[second];
    if (steps[first] !== steps[second]) return steps[first] < steps[second];
    const [firstLink, secondLink] = [links[first], links[second]];
    if (firstLink < 0 || secondLink < 0) return firstLink < 0 && (secondLink >= 0 || first < second);
    [first, second] = [firstLink, secondLink];
  }
  return false;
}
