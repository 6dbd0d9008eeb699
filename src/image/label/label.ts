import { requireNumber, requireOptions } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { isInexact } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { requireConnectivity } from "../connectivity.js";
import { WHOLE } from "../rules.js";
import { IMAGE } from "../volume.js";
import { connectRuns } from "./components.js";
import { paintRuns } from "./paint.js";
import { findRuns } from "./runs.js";

export interface LabelOptions {
  /** Along how many axes a neighbour may differ: 1 for faces only. Default: the image's rank, for all neighbours. */
  connectivity?: number;
  /** The value that gets label 0. Default 0. */
  background?: number;
}

export interface Labeling {
  /** Each voxel's object, or 0 for the background. */
  labels: NDArray<"int32">;
  /** How many objects there are. */
  count: number;
}

/**
 * Numbers the connected regions of equal value from 1, in the C order of their first voxels, as scikit-image's `label`
 * does. It joins runs of voxels by the concurrent union-find of Jaiganesh and Burtscher (2018,
 * doi:10.1145/3208040.3208041).
 */
export async function label(image: NDArray, options: LabelOptions = {}): Promise<Labeling> {
  using work = new Workspace("label");
  const source = work.borrow("image", image, IMAGE);
  if (isInexact(source.dtype)) {
    throw new ArgumentError(work.operation, {
      argument: "image",
      expected: "an array of bools or integers",
      received: source.dtype,
      remedy: "Apply a threshold first, as in greater(image, level).",
    });
  }
  requireOptions(work.operation, options, ["connectivity", "background"]);
  const connectivity = requireConnectivity(work.operation, options.connectivity ?? source.ndim, source.ndim);
  const background = requireNumber(work.operation, "background", options.background ?? 0, WHOLE);

  const objects = await connectRuns(work, await findRuns(work, source, background), connectivity);
  return { labels: work.result(paintRuns(work, objects, objects.owners)), count: objects.count };
}
