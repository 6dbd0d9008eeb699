/** A block's labels wait for their final numbers on disk, as runs of equal values in C order. */
import { placesOfNonzero } from "../../array/compact.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import { flagFirsts } from "../../image/label-rows.js";
import { runAt } from "../labels/paint.js";

export interface Runs {
  readonly starts: Int32Array;
  readonly values: Int32Array;
  /** For each layer along the first axis, the run in which it starts. Then the number of runs. */
  readonly layers: Int32Array;
}

export async function encodeRuns(labels: NDArray<"int32">): Promise<Runs> {
  using flat = labels.ravel();
  using flags = flagFirsts(flat);
  using places = await placesOfNonzero(flags);
  using found = gather(flat, places);
  const [starts, values] = await Promise.all([places.read(), found.read()]);
  const [depth] = labels.shape;
  const layers = new Int32Array(depth + 1).fill(starts.length);
  for (let layer = 0, run = 0; layer < depth; layer++) {
    run = runAt(starts, layer * (labels.size / depth), run);
    layers[layer] = run;
  }
  return { starts, values, layers };
}
