import { NOT_NEGATIVE, requireNumber, requireOptions } from "../array/arguments.js";
import type { NDArray } from "../array/ndarray.js";
import { sum } from "../array/reduce/sums.js";
import { scanInPlace } from "../array/scan.js";
import { Workspace } from "../array/workspace.js";
import type { DType, FloatType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { MAX_ELEMENTS } from "../shape.js";
import { batchesOf } from "./batches.js";
import { squaredLimit } from "./cloud.js";
import { countAround } from "./counts.js";
import { listAround, locateRows } from "./lists.js";
import { borrowSearch, type Distance, type Searchable } from "./spatial-index.js";
import type { Tree } from "./tree/layout.js";
import type { SortedPoints } from "./tree/order.js";
import { type Workload, warnOfWideRadius, workloadOf } from "./workload.js";

/** Sorting makes a listed neighbour far dearer than a counted one. */
const LISTED_PER_LAUNCH = 2 ** 25;

/** The options of `radiusSearch` and `radiusCounts`. */
export interface RadiusOptions {
  /** A point at exactly this distance is a neighbour. */
  radius: number;
}

/** The neighbours of query i are the entries from `offsets[i]` up to `offsets[i + 1]`, by ascending index. */
export interface RadiusNeighbors<F extends FloatType = FloatType> {
  /** Where each query's entries begin, and last their total. */
  readonly offsets: NDArray<"int32">;
  /** The row of each entry's point. */
  readonly indices: NDArray<"int32">;
  /** Each entry's Euclidean distance from its query. */
  readonly distances: NDArray<F>;
}

/** Writes the count of each query that is present at its index. */
export function countInto(
  counts: NDArray<"int32">,
  { coordinates, boxes, links }: Tree,
  queries: SortedPoints,
  radius: number,
  { batches }: Workload,
): void {
  const limit = squaredLimit(radius, queries.coordinates.dtype);
  for (const [first, count] of batches) {
    countAround.launch(
      [count],
      coordinates,
      boxes,
      links,
      queries.coordinates,
      queries.order,
      [first, 1],
      limit,
      counts,
    );
  }
}

interface Prepared {
  readonly tree: Tree;
  readonly queries: SortedPoints;
  readonly radius: number;
  readonly workload: Workload;
}

async function prepare(
  work: Workspace,
  points: Searchable,
  queries: NDArray,
  options: RadiusOptions,
): Promise<Prepared> {
  const arrange = borrowSearch(work, points, queries);
  requireOptions(work.operation, options, ["radius"]);
  const radius = requireNumber(work.operation, "radius", options.radius, NOT_NEGATIVE);
  const sorted = await arrange();
  return { ...sorted, radius, workload: await workloadOf(work.operation, sorted.tree, sorted.queries, radius) };
}

/** How many points lie within `radius` of each query. A query that is one of the points counts itself. */
export async function radiusCounts(
  points: Searchable,
  queries: NDArray,
  options: RadiusOptions,
): Promise<NDArray<"int32">> {
  using work = new Workspace("radiusCounts");
  const { tree, queries: sorted, radius, workload } = await prepare(work, points, queries, options);
  const counts = work.zeros(sorted.order.shape, "int32");
  countInto(counts, tree, sorted, radius, workload);
  return work.result(counts);
}

/**
 * The points within `radius` of each query, as SciPy's `query_ball_point` gives them with `return_sorted`. More than
 * 2^31 - 1 neighbours in all is an `ArgumentError`.
 */
export async function radiusSearch<A extends DType, B extends DType>(
  points: Searchable<A>,
  queries: NDArray<B>,
  options: RadiusOptions,
): Promise<RadiusNeighbors<Distance<A, B>>> {
  using work = new Workspace("radiusSearch");
  const { operation } = work;
  const { tree, queries: sorted, radius, workload } = await prepare(work, points, queries, options);
  await warnOfWideRadius(operation, tree, radius, workload);
  const offsets = work.zeros([sorted.order.size + 1], "int32");
  countInto(offsets, tree, sorted, radius, workload);
  const total = Number(await sum(offsets).item());
  if (total > MAX_ELEMENTS) {
    throw new ArgumentError(operation, {
      argument: "radius",
      expected: `one that gives at most ${MAX_ELEMENTS} neighbours in all`,
      received: `${radius}, which gives ${total}`,
      remedy: "Take a smaller radius or fewer queries at a time, or count with radiusCounts().",
    });
  }
  scanInPlace(offsets);
  const rows = work.empty([sorted.present, 2], "int32");
  locateRows.launch([sorted.present], offsets, sorted.order, rows);

  const { dtype } = sorted.coordinates;
  const [indices, distances] = [work.empty([total], "int32"), work.empty([total], dtype)];
  const { coordinates, order, boxes, links } = tree;
  const limit = squaredLimit(radius, dtype);
  for (const [first, count] of batchesOf(sorted.present, LISTED_PER_LAUNCH * ((sorted.present + 1) / (total + 1)))) {
    listAround.launch(
      [count],
      coordinates,
      order,
      boxes,
      links,
      sorted.coordinates,
      rows,
      first,
      limit,
      indices,
      distances,
    );
  }
  return {
    offsets: work.result(offsets),
    indices: work.result(indices),
    distances: work.result(distances) as NDArray<Distance<A, B>>,
  };
}
