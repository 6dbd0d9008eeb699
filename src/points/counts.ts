import { libraryKernel } from "../array/kernel.js";
import type { Bound, Float, In, Int, Out } from "../compiler/language.js";
import type { FloatType } from "../dtype.js";
import type { TreeArrays } from "./tree/layout.js";
import { type Query, WALKING, type Walker } from "./tree/walk.js";

/** Whether even the farthest corner of a node's box is within a squared distance. */
function liesWithin(k: Walker, tree: TreeArrays, node: number, { point, far }: Query, limit: number): boolean {
  const { low, high } = k.boxOf(tree.boxes, node);
  const corner = point.map((value, axis) => Math.max(value - low[axis], high[axis] - value));
  return k.squaredLength(corner, far) <= limit;
}

function countWithin(
  k: Walker & Bound<{ liesWithin: typeof liesWithin }>,
  tree: TreeArrays,
  query: Query,
  limit: number,
): number {
  const isWhole = (node: number): boolean => k.liesWithin(tree, node, query, limit);
  let count = 0;
  k.walkWithin(
    tree,
    query,
    limit,
    ({ begin, end }, node) => {
      if (isWhole(node)) count += end - begin;
      else {
        for (const i of k.spread(begin, k.wholeLanes(begin, end))) {
          const isNear = k.squaredDistance(tree, i, query) <= limit;
          count += k.int32(isNear && i < end);
        }
      }
    },
    isWhole,
  );
  return count;
}

/** Thread i takes the query at place `first + i * step`. Its count goes to its index, or to i if it is a sample. */
export const countAround = libraryKernel(
  function countAround(
    k,
    coordinates: In<FloatType, 2>,
    boxes: In<FloatType, 2>,
    links: In<"int32", 2>,
    queries: In<FloatType, 2>,
    queryOrder: In<"int32">,
    [first, step]: readonly Int[],
    limit: Float,
    counts: Out<"int32">,
  ) {
    const [i] = k.index;
    const place = first + i * step;
    const tree = { dtype: queries.dtype, coordinates, boxes, links };
    counts[k.isSample ? i : queryOrder[place]] = k.countWithin(tree, k.queryAt(queries, place), limit);
  },
  { constants: { ...WALKING.constants, isSample: false }, helpers: { ...WALKING.helpers, liesWithin, countWithin } },
);
