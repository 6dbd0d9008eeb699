import { type NumberRule, requireNumber, requireOptions, wholeFrom } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { squaredLimit } from "../cloud.js";
import { borrowSearch, type Distance, type Searchable } from "../spatial-index.js";
import { findNearest } from "./search.js";

const ABOVE_ZERO: NumberRule = { expected: "a number above 0", holds: (value) => value > 0 };
/** A factor that takes a float to the one below it. */
const JUST_BELOW = { float32: 1 - 2 ** -24, float64: 1 - 2 ** -53 };

/** The options of `nearestNeighbors`. */
export interface NearestOptions {
  /** How many neighbours each query gets. Default 1. */
  k?: number;
  /** Only points nearer than this count. Default Infinity. */
  distanceUpperBound?: number;
}

/** Both of shape `[queries, k]`. Where there are too few points, the index is their number and the distance Infinity. */
export interface NearestNeighbors<F extends FloatType = FloatType> {
  /** The rows of the points, nearest first. */
  readonly indices: NDArray<"int32">;
  /** Their Euclidean distances from the query. */
  readonly distances: NDArray<F>;
}

/**
 * The exact `k` nearest points of each query, nearest first, as SciPy's `KDTree.query` gives them. Of equally distant
 * points, the one with the lower index comes first.
 */
export async function nearestNeighbors<A extends DType, B extends DType>(
  points: Searchable<A>,
  queries: NDArray<B>,
  options: NearestOptions = {},
): Promise<NearestNeighbors<Distance<A, B>>> {
  using work = new Workspace("nearestNeighbors");
  const { operation } = work;
  const arrange = borrowSearch(work, points, queries);
  requireOptions(operation, options, ["k", "distanceUpperBound"]);
  const count = requireNumber(operation, "k", options.k ?? 1, wholeFrom(1, MAX_ELEMENTS));
  const bound = requireNumber(operation, "distanceUpperBound", options.distanceUpperBound ?? Infinity, ABOVE_ZERO);

  const sorted = await arrange();
  const { dtype } = sorted.queries.coordinates;
  const squared = squaredLimit(bound, dtype);
  const limit = (dtype === "float32" ? Math.fround(squared) : squared) * JUST_BELOW[dtype];
  const { indices, distances } = findNearest(operation, sorted.tree, sorted.queries, { count, limit });
  return { indices: work.result(indices), distances: work.result(distances) as NDArray<Distance<A, B>> };
}
