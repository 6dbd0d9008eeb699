import "../dispose-symbol.js";
import { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { DType, FloatType } from "../dtype.js";
import { borrowCloud, type Coordinate } from "./cloud.js";
import { arraysOf, buildTree } from "./tree/build.js";
import type { Tree } from "./tree/layout.js";
import { type SortedPoints, sortInSpace } from "./tree/order.js";

/** A snapshot of a cloud, arranged for any number of searches. Make one with `buildIndex()`. */
export class SpatialIndex<F extends FloatType = FloatType> implements Disposable {
  /** The number of points, missing ones included. */
  readonly count: number;
  /** The type of its coordinates. */
  readonly dtype: F;
  /** @internal */
  readonly tree: Tree<F>;

  /** @internal */
  constructor(tree: Tree<F>) {
    this.count = tree.order.size;
    this.dtype = tree.coordinates.dtype;
    this.tree = tree;
  }

  /** Gives its memory back. */
  dispose(): void {
    for (const array of arraysOf(this.tree)) array.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }
}

/** An index of `[n, 3]` points, which the searches take in their place. Like any result, it belongs to their scope. */
export async function buildIndex<D extends DType>(points: NDArray<D>): Promise<SpatialIndex<Coordinate<D>>> {
  using work = new Workspace("buildIndex");
  const tree = await buildTree(work.operation, borrowCloud(work, "points", points));
  for (const array of arraysOf(tree)) work.result(array);
  return new SpatialIndex(tree);
}

/** What a search looks among: points, or an index of them. */
export type Searchable<D extends DType = DType> = NDArray<D> | SpatialIndex<D & FloatType>;

/** The type of the distances between two clouds. */
export type Distance<A extends DType, B extends DType> = A extends "float64" ? "float64" : Coordinate<B>;

/** The two clouds of a search. They are checked and borrowed at once, and arranged when the function is called. */
export function borrowSearch(
  work: Workspace,
  points: Searchable,
  queries: NDArray,
): () => Promise<{ tree: Tree; queries: SortedPoints }> {
  const among = points instanceof SpatialIndex ? borrowTree(work, points.tree) : borrowCloud(work, "points", points);
  const around = queries === points && among instanceof NDArray ? among : borrowCloud(work, "queries", queries);
  return async () => {
    const tree = among instanceof NDArray ? await buildTree(work.operation, among) : among;
    if (around === among) return { tree, queries: tree };
    // Queries are sorted too, so that those which run together search the same part of the tree.
    const isWidened = tree.coordinates.dtype === "float64" && around.dtype === "float32";
    const { cuts, ...sorted } = await sortInSpace<FloatType>(
      work.operation,
      isWidened ? around.astype("float64") : around,
    );
    cuts.dispose();
    return { tree, queries: sorted };
  };
}

function borrowTree(work: Workspace, tree: Tree): Tree {
  return {
    ...tree,
    coordinates: work.borrow("points", tree.coordinates),
    order: work.borrow("points", tree.order),
    boxes: work.borrow("points", tree.boxes),
    links: work.borrow("points", tree.links),
  };
}
