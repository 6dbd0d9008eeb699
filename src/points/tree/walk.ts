/** Kernel helpers that visit the leaves around a query. */
import type { Bound, In, Thread, Vector } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { roundUp } from "../../shape.js";
import { farthest, squaredLength } from "../cloud.js";
import type { Neighbor } from "../rows.js";
import { LAYOUT, type Links, type Tree, type TreeArrays } from "./layout.js";

/** A point to search around, and the value of `farthest` for its type. */
export interface Query {
  readonly point: Vector;
  readonly far: number;
}

const BASICS = { ...LAYOUT.helpers, farthest, squaredLength };
const constants = { ...LAYOUT.constants, stackLength: 0 };
type Basic = Thread & typeof constants & Bound<typeof BASICS>;
type Measuring = Basic & Bound<{ squaredGap: typeof squaredGap }>;

function queryAt(k: Basic, queries: In<FloatType, 2>, place: number): Query {
  return { point: k.pointAt(queries, place), far: k.cast(queries.dtype, k.farthest(queries.dtype)) };
}

/** Rounds a run of places up to a multiple of four, since a CPU takes longer over a remainder than over its lanes. */
function wholeLanes(_k: Thread, begin: number, end: number): number {
  return end + ((begin - end) & 3);
}

function squaredDistance(k: Basic, tree: TreeArrays, place: number, { point, far }: Query): number {
  return k.squaredLength(k.subtract(k.pointAt(tree.coordinates, place), point), far);
}

/** Rounding keeps order, so this is never above the squared distance of a point in the box. */
function squaredGap(k: Basic, tree: TreeArrays, node: number, { point, far }: Query): number {
  const { low, high } = k.boxOf(tree.boxes, node);
  const nearest = point.map((value, axis) => Math.min(Math.max(value, low[axis]), high[axis]));
  return k.squaredLength(k.subtract(nearest, point), far);
}

/**
 * Visits each leaf that comes within a squared distance, from left to right, which takes no stack. An inner node for
 * which `isTakenWhole` holds is visited like a leaf.
 */
function walkWithin(
  k: Measuring,
  tree: TreeArrays,
  query: Query,
  limit: number,
  visit: (leaf: Links, node: number) => void,
  isTakenWhole: (node: number) => boolean = () => false,
): void {
  const [nodes] = tree.links.shape;
  let node = 1;
  while (node < nodes) {
    // With a loop of its own for the search, the threads of a GPU's warp visit their leaves at the same time.
    let found = 0;
    while (found === 0 && node < nodes) {
      const { seam, after } = k.linksOf(tree.links, node);
      const isNear = k.squaredGap(tree, node, query) <= limit;
      const descends = isNear && seam > k.LEAF && !isTakenWhole(node);
      if (isNear && !descends) found = node;
      node = descends ? 2 * seam : 2 * after + 1;
    }
    if (found > 0) visit(k.linksOf(tree.links, found), found);
  }
}

/**
 * Visits each leaf that may hold a point nearer than `worst()`, whose distance is squared, or as near and of a lower
 * index. The nearer child of each node comes first.
 */
function walkNearest(
  k: Measuring,
  tree: TreeArrays,
  query: Query,
  worst: () => Neighbor,
  visit: (leaf: Links) => void,
): void {
  const laterNodes = k.local("int32", k.stackLength);
  const laterGaps = k.local(tree.dtype, k.stackLength);
  const lowestIndex = (node: number): number => k.linksOf(tree.links, node).lowestIndex;
  // From far away, rounding makes whole branches equally distant, and only their indices can rule them out.
  const isWanted = (node: number, gap: number): boolean => {
    const { distance, index } = worst();
    return gap < distance || (gap === distance && lowestIndex(node) < index);
  };
  laterNodes[0] = 1;
  let waiting = k.int32(tree.links.length > 0);
  while (waiting > 0) {
    let node = 0;
    while (node === 0 && waiting > 0) {
      waiting--;
      if (isWanted(laterNodes[waiting], laterGaps[waiting])) node = laterNodes[waiting];
      while (node > 0) {
        const left = 2 * k.linksOf(tree.links, node).seam;
        if (left <= k.LEAF) break;
        const gaps = [0, 1].map((side) => k.squaredGap(tree, left + side, query));
        let nearer = left + k.int32(gaps[1] < gaps[0]);
        if (gaps[0] === gaps[1]) nearer = left + k.int32(lowestIndex(left + 1) < lowestIndex(left));
        const wider = Math.max(gaps[0], gaps[1]);
        laterNodes[waiting] = nearer ^ 1;
        laterGaps[waiting] = wider;
        waiting += k.int32(wider <= worst().distance);
        node = isWanted(nearer, Math.min(gaps[0], gaps[1])) ? nearer : 0;
      }
    }
    if (node > 0) visit(k.linksOf(tree.links, node));
  }
}

export const WALKING = {
  constants,
  helpers: { ...BASICS, queryAt, wholeLanes, squaredDistance, squaredGap, walkWithin, walkNearest },
};
export type Walker = Thread & typeof constants & Bound<typeof WALKING.helpers>;

/** Rounded up, so that the data seldom decides what is compiled. */
export function stackLengthFor({ depth }: Tree): number {
  return roundUp(depth + 1, 48);
}
