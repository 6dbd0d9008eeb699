import { POSITIVE, requireNumber, requireOptions, requirePerAxis, ZERO_TO_INFINITY } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { asVolume, IMAGE } from "../volume.js";
import { findNearest } from "./nearest.js";

export interface ExpandOptions {
  /** How far the labels grow, in the unit of `spacing`. Default 1. */
  distance?: number;
  /** The voxel's size, for all axes or for each. Default 1. */
  spacing?: number | readonly number[] | undefined;
}

/**
 * Gives each voxel of the background the nearest label within `distance`, as scikit-image's `expand_labels` does. Of
 * equally near voxels, the one with the lowest x counts, then y, then z. All that is not 0 is a label.
 */
export function expandLabels<D extends DType>(labels: NDArray<D>, options: ExpandOptions = {}): NDArray<D> {
  using work = new Workspace("expandLabels");
  const source = work.borrow("labels", labels, { ...IMAGE, integer: true });
  requireOptions(work.operation, options, ["distance", "spacing"]);
  const spreadBy = requireNumber(work.operation, "distance", options.distance ?? 1, ZERO_TO_INFINITY);
  const spacing = requirePerAxis(work.operation, "spacing", options.spacing ?? 1, source.ndim, POSITIVE);
  if (source.size === 0) return work.result(source.copy());
  const expanded = findNearest(work, asVolume(source), {
    spacing,
    float: costType(source, spacing, spreadBy),
    spreadBy,
  });
  return work.result(expanded.reshape(source.shape) as NDArray<D>);
}

/** Far from a label, float32 cannot tell the squared distances of two neighbours apart. */
function costType({ device, shape }: NDArray, spacing: readonly number[], distance: number): FloatType {
  const unit = Math.min(...spacing);
  const diagonal = Math.hypot(...spacing.map((side, axis) => side * (shape[axis] - 1)));
  // Fractional costs take four bits, for sixteenths.
  const exactUpTo = spacing.every((side) => Number.isInteger((side / unit) ** 2)) ? 2 ** 24 : 2 ** 20;
  const isFar = (Math.min(distance, diagonal) / unit) ** 2 >= exactUpTo;
  return isFar && device.features.includes("float64") ? "float64" : "float32";
}
