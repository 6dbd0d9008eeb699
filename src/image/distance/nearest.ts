/**
 * Each voxel's nearest site, exactly, one axis at a time (Saito and Toriwaki, 1994). Along a line, the place of the
 * nearest site never moves backwards. So it is found for a few voxels first, and those between them search only
 * between their answers. Unlike a lower envelope, that gives every voxel a thread of its own.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { Float, In, Int, Out, Thread } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { ceilDivide, padTo3D } from "../../shape.js";
import { ravelIndex } from "../volume.js";

/** Each round searches from this many times more voxels than the one before, as a power of two. */
const REFINEMENT_BITS = 3;

const CONSTANTS = {
  REFINEMENT_BITS,
  /** The cost where there is no site. It is finite, since WebGPU need not compute with infinities. */
  FAR: 1e37,
  axis: 0,
  /** What the source holds: the squared distances of earlier passes, or an image whose zeros or non-zeros are the sites. */
  sites: "costs" as "costs" | "zeros" | "labels",
  float: "float32" as FloatType,
};

type Searcher = Thread & typeof CONSTANTS & { ravelIndex(index: readonly number[], shape: readonly number[]): number };

function movedTo(k: Searcher, place: number): number[] {
  return k.index.map((own, axis) => (axis === k.axis ? place : own));
}

/**
 * The least cost from `position` on this thread's line, and the lowest place that gives it or -1. `coarser` has the
 * places that the round before found, or is empty.
 */
function search(
  k: Searcher & { movedTo(place: number): number[] },
  source: In<DType, 3>,
  coarser: In<"int32", 3>,
  position: number,
  weight: number,
): [cost: number, place: number] {
  const { shape } = source;
  const start = k.ravelIndex(k.movedTo(0), shape);
  const stride = [shape[1] * shape[2], shape[2], 1][k.axis];
  const costAt = (place: number): number => {
    const value = source[start + place * stride];
    return k.sites === "costs" ? value : k.cast(k.float, (value === 0) === (k.sites === "zeros") ? 0 : k.FAR);
  };
  if (costAt(position) === 0) return [0, position];

  let [low, high] = [0, shape[k.axis] - 1];
  if (coarser.length > 0) {
    const before = k.index[k.axis] >> k.REFINEMENT_BITS;
    const after = Math.min(before + 1, coarser.shape[k.axis] - 1);
    const [first, second] = [
      coarser.get(...(k.movedTo(before) as [0, 0, 0])),
      coarser.get(...(k.movedTo(after) as [0, 0, 0])),
    ];
    // Rounding may swap two answers that are all but equally good.
    [low, high] = [Math.min(first, second), Math.max(first, second)];
  }
  if (low < 0) return [k.FAR, -1];

  let [least, nearest] = [k.cast(k.float, k.FAR / 2), -1];
  const farthest = Math.max(position - low, high - position);
  for (let reach = Math.max(low - position, position - high, 0); reach <= farthest; reach++) {
    const along = k.cast(k.float, reach) ** 2 * weight;
    if (along > least) break;
    const [left, right] = [position - reach, position + reach];
    const [leftCost, rightCost] = [costAt(Math.max(left, low)) + along, costAt(Math.min(right, high)) + along];
    if (right <= high && rightCost < least) [least, nearest] = [rightCost, right];
    if (left >= low && leftCost <= least) [least, nearest] = [leftCost, left];
  }
  return [nearest < 0 ? k.FAR : least, nearest];
}

const options = { constants: CONSTANTS, helpers: { movedTo, search, ravelIndex } };

const searchSparsely = libraryKernel(function searchSparsely(
  k,
  source: In<DType, 3>,
  coarser: In<"int32", 3>,
  weight: Float,
  step: Int,
  places: Out<"int32", 3>,
) {
  const index = k.index[k.axis];
  const position = index === places.shape[k.axis] - 1 ? source.shape[k.axis] - 1 : index * step;
  places[k.ravelIndex(k.index, places.shape)] = k.search(source, coarser, position, weight)[1];
}, options);

const searchEverywhere = libraryKernel(
  function searchEverywhere(
    k,
    source: In<DType, 3>,
    coarser: In<"int32", 3>,
    [weight, unit, limit]: readonly Float[],
    labels: In,
    costs: Out,
    nearestLabels: Out,
  ) {
    const i = k.ravelIndex(k.index, source.shape);
    const [cost, place] = k.search(source, coarser, k.index[k.axis], weight);
    if (k.hasLabels) {
      const label = labels[k.ravelIndex(k.movedTo(Math.max(place, 0)), source.shape)];
      nearestLabels[i] = cost <= limit ? label : 0;
    }
    if (!k.isLast) costs[i] = cost;
    else if (!k.hasLabels) costs[i] = place < 0 ? Infinity : Math.sqrt(cost) * unit;
  },
  { ...options, constants: { ...CONSTANTS, hasLabels: false, isLast: false } },
);

export interface NearestSites {
  /** One per axis of the volume. */
  readonly spacing: readonly number[];
  readonly float: FloatType;
  /** With this, the sites are the voxels that are not zero, and the result is their values, out to this distance. */
  readonly spreadBy?: number;
}

/** Each voxel's distance from the nearest zero of a volume, or the nearest label. Ties go to the lowest x, then y, then z. */
export function findNearest(work: Workspace, volume: NDArray, { spacing, float, spreadBy }: NearestSites): NDArray {
  const { shape } = volume;
  const hasLabels = spreadBy !== undefined;
  // In this unit, most costs are whole numbers, and so exact.
  const unit = Math.min(...spacing);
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
    searchEverywhere
      .with({ ...constants, hasLabels, isLast })
      .launch(shape, source, coarser, [weights[axis], unit, limit], labels, costs, nearestLabels);
    for (const used of [coarser, source, labels]) if (used !== volume) used.dispose();
    [source, labels] = [costs, nearestLabels];
  }
  return hasLabels ? labels : source;
}

/** The distances between the voxels of each round but the last, which takes them all. */
function stepsAlong(length: number): number[] {
  const steps: number[] = [];
  for (let step = 2 ** REFINEMENT_BITS; step < length - 1; step *= 2 ** REFINEMENT_BITS) steps.unshift(step);
  return steps;
}

/** What a voxel within `distance` may cost. */
function greatestCost(distance: number, unit: number, weights: readonly number[], float: FloatType): number {
  const cost = Math.min((distance / unit) ** 2, CONSTANTS.FAR / 4);
  if (!weights.every((weight) => Number.isInteger(weight * 16)))
    return cost * (1 + (float === "float32" ? 2 ** -22 : 2 ** -50));
  // The costs are exact, so the nearest one that can occur is judged as SciPy would judge it.
  const nearest = Math.round(cost * 16) / 16;
  return Math.sqrt(nearest) * unit <= distance ? nearest : nearest - 1 / 16;
}
