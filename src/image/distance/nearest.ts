/** Each voxel's nearest site, exactly, one axis at a time (Saito and Toriwaki, 1994). */
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { FloatType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { ceilDivide, padTo3D } from "../../shape.js";
import { FAR, REFINEMENT, searchByRuns, searchEverywhere, searchSparsely } from "./search.js";

export interface NearestSites {
  /** One per axis of the volume. */
  readonly spacing: readonly number[];
  readonly float: FloatType;
  /** With this, the sites are the voxels that are not zero, and the result is their values, out to this distance. */
  readonly spreadBy?: number;
}

/** Keeps the cost along the longest possible axis far below `FAR`, which stands for no site. */
const MOST_ANISOTROPY = 1e8;

/** Each voxel's distance from the nearest zero of a volume, or the nearest label. Ties go to the lowest x, then y, then z. */
export function findNearest(work: Workspace, volume: NDArray, { spacing, float, spreadBy }: NearestSites): NDArray {
  const { shape } = volume;
  const hasLabels = spreadBy !== undefined;
  // In this unit, most costs are whole numbers, and so exact.
  const unit = Math.min(...spacing);
  if (Math.max(...spacing) / unit > MOST_ANISOTROPY) {
    const expected = `sizes within a factor of ${MOST_ANISOTROPY} of each other`;
    throw new ArgumentError(work.operation, { argument: "spacing", expected, received: describeValue(spacing) });
  }
  const weights = padTo3D(spacing, unit).map((length) => (length / unit) ** 2);
  const limit = greatestCost(spreadBy ?? 0, unit, weights, float);
  const axes = [0, 1, 2].filter((axis) => shape[axis] > 1 || (axis === 2 && volume.size === 1));

  let [source, labels] = [volume, volume];
  for (const axis of axes) {
    const isLast = axis === axes.at(-1);
    const constants = { axis, float, sites: source === volume ? (hasLabels ? "labels" : "zeros") : "costs" } as const;
    let coarser = work.empty([0, 0, 0], "int32");
    for (const step of stepsAlong(shape[axis])) {
      const places = work.empty(shape.with(axis, ceilDivide(shape[axis] - 1, step) + 1), "int32");
      searchSparsely.with(constants).launch(places.shape, source, coarser, weights[axis], step, places);
      coarser.dispose();
      coarser = places;
    }
    const costs = work.empty(isLast && hasLabels ? [0] : shape, float);
    const nearestLabels = work.empty(hasLabels ? shape : [0], volume.dtype);
    const args = [source, coarser, [weights[axis], unit, limit], labels, costs, nearestLabels] as const;
    if (work.device.capabilities.wideGroups) {
      const grid = shape.with(axis, ceilDivide(shape[axis], REFINEMENT));
      const storesQuads = axis === 2 && shape[2] % REFINEMENT === 0;
      searchByRuns.with({ ...constants, hasLabels, isLast, storesQuads }).launch(grid, ...args);
    } else searchEverywhere.with({ ...constants, hasLabels, isLast }).launch(shape, ...args);
    for (const used of [coarser, source, labels]) if (used !== volume) used.dispose();
    [source, labels] = [costs, nearestLabels];
  }
  return hasLabels ? labels : source;
}

/** The distances between the voxels of each round but the last, which takes them all. The first takes only the ends. */
function stepsAlong(length: number): number[] {
  const steps: number[] = [];
  for (let step = REFINEMENT; step < (length - 1) * REFINEMENT; step *= REFINEMENT) steps.unshift(step);
  return steps;
}

/** What a voxel within `distance` may cost. */
function greatestCost(distance: number, unit: number, weights: readonly number[], float: FloatType): number {
  const cost = Math.min((distance / unit) ** 2, FAR / 4);
  if (!weights.every((weight) => Number.isInteger(weight * 16)))
    return cost * (1 + (float === "float32" ? 2 ** -22 : 2 ** -50));
  // The costs are exact, so the nearest one that can occur is judged as SciPy would judge it.
  const nearest = Math.round(cost * 16) / 16;
  return Math.sqrt(nearest) * unit <= distance ? nearest : nearest - 1 / 16;
}
