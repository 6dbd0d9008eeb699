/** Chooses the kernel of a search for the nearest points, and deals the queries out to launches. */
import { kernelShape } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { FloatType } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { type Batch, batchesOf } from "../batches.js";
import { squaredLimit } from "../cloud.js";
import type { Tree } from "../tree/layout.js";
import type { SortedPoints } from "../tree/order.js";
import { stackLengthFor } from "../tree/walk.js";
import { MOST_RANKED, QUERIES_PER_THREAD, searchByRanking } from "./by-ranking.js";
import { searchInHeap } from "./in-heap.js";
import { searchInRegisters } from "./in-registers.js";

const CAPACITIES = { gpu: [1, 4, 8, 16, 24, 32, 48, 64], cpu: [1, 2, 4] };
/** The neighbours that a batch finds: enough to fill a GPU for far less than a second, or to stay in a CPU's cache. */
const BATCH_NEIGHBORS = { gpu: 2 ** 23, cpu: 2 ** 19 };
/** A query far from a surface finds much of it about equally near, and takes a hundred times as long as one on it. */
const MOST_STRANGERS = 2 ** 19;

/** A row for each query, nearest first. Where there are too few, the index is the number of points. */
export interface Rows<F extends FloatType = FloatType> {
  readonly indices: NDArray<"int32">;
  readonly distances: NDArray<F>;
}

export interface Wanted {
  readonly count: number;
  /** The greatest squared distance. */
  readonly limit?: number;
}

function batchLength(queries: SortedPoints, { count }: Wanted): number {
  return BATCH_NEIGHBORS[kernelShape(queries.order.device.capabilities)] / count;
}

function search(
  tree: Tree,
  queries: SortedPoints,
  { count: wanted, limit = squaredLimit(Infinity, queries.coordinates.dtype) }: Wanted,
  [first, count]: Batch,
  { indices, distances }: Rows,
  isScattered: boolean,
): void {
  const shape = kernelShape(queries.order.device.capabilities);
  const capacity = CAPACITIES[shape].find((size) => size >= wanted);
  const isRanked = !capacity && shape === "cpu" && wanted <= MOST_RANKED;
  const kernel = capacity ? searchInRegisters : isRanked ? searchByRanking : searchInHeap;
  const threads = isRanked ? ceilDivide(count, QUERIES_PER_THREAD) : count;
  const { coordinates, order, boxes, links } = tree;
  const batch = [first, count, queries.present] as const;
  kernel
    .with({ capacity: capacity ?? 0, isScattered, stackLength: stackLengthFor(tree) })
    .launch(
      [threads],
      coordinates,
      order,
      boxes,
      links,
      queries.coordinates,
      queries.order,
      batch,
      limit,
      indices,
      distances,
    );
}

function newRows<F extends FloatType>(operation: string, queries: SortedPoints<F>, shape: readonly number[]): Rows<F> {
  const { device, dtype } = queries.coordinates;
  return { indices: device.allocate(operation, shape, "int32"), distances: device.allocate(operation, shape, dtype) };
}

/** The rows of all queries, in the order of their indices. They belong to the queries' scope. */
export function findNearest<F extends FloatType>(
  operation: string,
  tree: Tree,
  queries: SortedPoints<F>,
  wanted: Wanted,
): Rows<F> {
  const rows = newRows(operation, queries, [queries.order.size, wanted.count]);
  const length = Math.min(batchLength(queries, wanted), queries.order === tree.order ? Infinity : MOST_STRANGERS);
  for (const batch of batchesOf(queries.order.size, length)) {
    search(tree, queries, wanted, batch, rows, true);
  }
  return rows;
}

/**
 * Lends `use` the rows of the points at `count` places from `first` on, until all that are present had their turn. The
 * rows are no longer than there are such points.
 */
export function forNearestInBatches(
  operation: string,
  tree: Tree,
  { count, limit }: Wanted,
  use: (rows: Rows, first: number, count: number) => void,
): void {
  const wanted = { count: Math.min(count, tree.present), limit };
  const batches = batchesOf(tree.present, batchLength(tree, wanted));
  const rows = newRows(operation, tree, [batches[0]?.[1] ?? 0, wanted.count]);
  for (const batch of batches) {
    search(tree, tree, wanted, batch, rows, false);
    use(rows, ...batch);
  }
  rows.indices.dispose();
  rows.distances.dispose();
}
