import { POSITIVE, requireNumber, requireOptions, requirePerAxis, ZERO_TO_INFINITY } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { padTo3D, type Shape } from "../../shape.js";
import { requireConnectivity } from "../connectivity.js";
import { asVolume, IMAGE } from "../volume.js";
import { growFronts, type Metric } from "./front.js";
import { listSeeds } from "./seeds.js";

export interface GrowOptions {
  /** How much a voxel may differ from the mean of its region's seed voxels. Default 0; Infinity admits any value. */
  tolerance?: number;
  /** How far a voxel may lie from its seed in a straight line, in the unit of `spacing`. Default Infinity. */
  maxDistance?: number;
  /** A voxel's size along each axis. Default 1. */
  spacing?: number | readonly number[] | undefined;
  /** Along how many axes a neighbour may differ: 1 for faces only. Default: the image's rank, for all neighbours. */
  connectivity?: number;
  /** Regions grow only where this is not zero. Seeds elsewhere are dropped. */
  mask?: NDArray;
}

/** The longest side of a voxel is crossed in at most this many steps. */
const MOST_STEPS_PER_VOXEL = 32;

/** The radius grows by half a voxel per step, which a front can keep up with even by faces along a diagonal. */
function metricFor(shape: Shape, spacing: readonly number[], maxDistance: number, isPaced: boolean): Metric {
  const finest = Math.min(...spacing);
  // Rounding must not decide whether three voxels of 0.1 are more than 0.3.
  const squared = (length: number): number => Number(((length / finest) ** 2).toPrecision(13));
  const diagonal = spacing.reduce((sum, length, axis) => sum + squared(length) * shape[axis] ** 2, 0);
  const scale = 2 ** Math.floor(60 - Math.log2(diagonal));
  const whole = (square: number): bigint => BigInt(Math.floor(square * scale));
  const stride = Math.max(finest / 2, Math.max(...spacing) / MOST_STEPS_PER_VOXEL);
  const pace = Math.ceil((isPaced ? squared(stride) : diagonal) * scale);
  return {
    weights: padTo3D(spacing, 0).map((length) => whole(squared(length))),
    limit: whole(Math.min(squared(maxDistance) * (1 + 1e-12), diagonal)),
    pace: BigInt(pace),
    lastStep: Math.ceil(Math.sqrt((diagonal * scale) / pace)),
  };
}

/**
 * Grows a region from each seed, after Adams and Bischof (1994, doi:10.1109/34.295913) but with a fixed reference value.
 * `seeds` is a label image if it has the image's shape, and else `[n, ndim]` points, which get the labels 1 to n.
 *
 * All regions widen at the same physical speed, each through its own voxels, and take in the free neighbours that are
 * within `tolerance` and `maxDistance`. So a contested voxel goes to the nearer seed, ties to the lower label, unless that
 * region is held up by a detour. The distance to a seed of several voxels is that to the nearest of those from which the
 * voxel's neighbours grew. NaN never joins. One point gives scikit-image's `flood`.
 */
export async function growRegions(
  image: NDArray,
  seeds: NDArray,
  options: GrowOptions = {},
): Promise<NDArray<"int32">> {
  using work = new Workspace("growRegions");
  const { operation } = work;
  const source = work.borrow("image", image, IMAGE);
  const { shape, ndim } = source;
  const given = work.borrow("seeds", seeds, { integer: true });
  requireOptions(operation, options, ["tolerance", "maxDistance", "spacing", "connectivity", "mask"]);
  const tolerance = requireNumber(operation, "tolerance", options.tolerance ?? 0, ZERO_TO_INFINITY);
  const maxDistance = requireNumber(operation, "maxDistance", options.maxDistance ?? Infinity, ZERO_TO_INFINITY);
  const spacing = requirePerAxis(operation, "spacing", options.spacing ?? 1, ndim, POSITIVE);
  const connectivity = requireConnectivity(operation, options.connectivity ?? ndim, ndim);
  const mask = options.mask === undefined ? undefined : work.borrow("mask", options.mask, { shape });

  const planted = await listSeeds(work, source, given, mask, tolerance);
  if (planted.table.size === 0) return work.result(work.zeros(shape, "int32"));
  // The order of growth matters only between regions, or between the seed voxels that a distance is measured from.
  const isPaced = (maxDistance < Infinity ? planted.table : planted.ranges).shape[0] > 1;
  const metric = metricFor(shape, spacing, maxDistance, isPaced);
  const labels = await growFronts(work, asVolume(source), mask, planted, metric, connectivity);
  return work.result(labels.reshape(shape));
}
