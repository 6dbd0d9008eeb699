import { POSITIVE, requireChoice, requireOptions, requirePerAxis } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { FloatType } from "../../dtype.js";
import { asVolume, IMAGE } from "../volume.js";
import { findNearest } from "./nearest.js";

export interface DistanceOptions<F extends FloatType = FloatType> {
  /** The voxel's size, for all axes or for each. Default 1. */
  spacing?: number | readonly number[] | undefined;
  /** Default "float32". */
  dtype?: F;
}

/**
 * Each voxel's exact Euclidean distance from the nearest zero, as `scipy.ndimage.distance_transform_edt` gives it.
 * What lies past the edge does not count. Without any zero, all distances are infinite.
 */
export function distanceTransform<F extends FloatType = "float32">(
  mask: NDArray,
  options: DistanceOptions<F> = {},
): NDArray<NoInfer<F>> {
  using work = new Workspace("distanceTransform");
  const source = work.borrow("mask", mask, IMAGE);
  requireOptions(work.operation, options, ["spacing", "dtype"]);
  const spacing = requirePerAxis(work.operation, "spacing", options.spacing ?? 1, source.ndim, POSITIVE);
  const float = requireChoice<FloatType>(work.operation, "dtype", options.dtype ?? "float32", ["float32", "float64"]);
  const distances =
    source.size === 0 ? work.empty([0], float) : findNearest(work, asVolume(source), { spacing, float });
  return work.result(distances.reshape(source.shape) as NDArray<F>);
}
