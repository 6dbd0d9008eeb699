/** Builds the tree from its leaves up, one launch for each level, so that no thread waits for another. */
import { placesOfNonzero } from "../../array/compact.js";
import { kernelShape, libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Int, Out, Thread, Vector } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { LAYOUT, type Links, NODE_COLUMNS, type Tree } from "./layout.js";
import { LEVELS, sortInSpace } from "./order.js";

/** SIMD lanes make a point cheaper to test than a box. */
const MOST_LEAF_POINTS = { gpu: 32, cpu: 48 };

/** A leaf starts at each cut that divides more points than a leaf may hold. */
const flagLeafStarts = libraryKernel(function flagLeafStarts(
  k,
  cuts: In<"int32">,
  mostPoints: Int,
  isStart: Out<"int32">,
  isLevelUsed: Out<"int32">,
) {
  const [i] = k.index;
  const level = cuts[i];
  let [begin, end] = [i - 1, i + 1];
  while (begin > 0 && end - begin <= mostPoints && cuts[begin] > level) begin--;
  while (end < isStart.length && end - begin <= mostPoints && cuts[end] > level) end++;
  const isSeam = i > 0 && end - begin > mostPoints;
  isStart[i] = k.int32(i === 0 || isSeam);
  if (isSeam && isLevelUsed[level] === 0) isLevelUsed[level] = 1;
});

/** The ends of the cloud count as seams of level -1. */
const listSeamLevels = libraryKernel(function listSeamLevels(
  k,
  cuts: In<"int32">,
  starts: In<"int32">,
  levels: Out<"int32">,
) {
  const [seam] = k.index;
  levels[seam] = seam < starts.length ? cuts[starts[seam]] : -1;
});

/** A node's parent is the deeper of the seams around it. */
function storeNode(
  k: Thread & typeof LAYOUT.constants,
  levels: In<"int32">,
  [boxes, links]: readonly [Out<FloatType, 2>, Out<"int32", 2>],
  [low, high]: readonly Vector[],
  { seam, begin, end, after, before, lowestIndex }: Links,
): void {
  const node = levels[after] > levels[before] ? 2 * after : 2 * before + 1;
  const isPile = low.every((side, axis) => side === high[axis]);
  boxes.set(node, [...low, 0, ...high, 0]);
  links.set(node, [isPile ? k.PILE : seam, begin, end, after, before, lowestIndex, 0, 0]);
}

const options = { constants: LAYOUT.constants, helpers: { ...LAYOUT.helpers, storeNode } };

const storeLeaves = libraryKernel(function storeLeaves(
  k,
  coordinates: In<FloatType, 2>,
  order: In<"int32">,
  starts: In<"int32">,
  present: Int,
  levels: In<"int32">,
  boxes: Out<FloatType, 2>,
  links: Out<"int32", 2>,
) {
  const [leaf] = k.index;
  const begin = starts[leaf];
  const end = leaf + 1 < starts.length ? starts[leaf + 1] : present;
  const low = k.pointAt(coordinates, begin);
  const high = [...low];
  let lowestIndex = order[begin];
  for (let place = begin + 1; place < end; place++) {
    for (const [axis, value] of k.pointAt(coordinates, place).entries()) {
      low[axis] = Math.min(low[axis], value);
      high[axis] = Math.max(high[axis], value);
    }
    lowestIndex = Math.min(lowestIndex, order[place]);
  }
  const own = { seam: k.LEAF, begin, end, after: leaf + 1, before: leaf, lowestIndex };
  k.storeNode(levels, [boxes, links], [low, high], own);
}, options);

const joinLevel = libraryKernel(function joinLevel(
  k,
  levels: In<"int32">,
  level: Int,
  boxes: Out<FloatType, 2>,
  links: Out<"int32", 2>,
) {
  const [seam] = k.index;
  if (levels[seam] !== level) return;
  const [leftBox, rightBox] = [0, 1].map((side) => k.boxOf(boxes, 2 * seam + side));
  const [left, right] = [0, 1].map((side) => k.linksOf(links, 2 * seam + side));
  const low = leftBox.low.map((side, axis) => Math.min(side, rightBox.low[axis]));
  const high = leftBox.high.map((side, axis) => Math.max(side, rightBox.high[axis]));
  const lowestIndex = Math.min(left.lowestIndex, right.lowestIndex);
  const own = { seam, begin: left.begin, end: right.end, after: right.after, before: left.before, lowestIndex };
  k.storeNode(levels, [boxes, links], [low, high], own);
}, options);

/** The tree holds its own copy of the points. Its arrays belong to their scope. */
export async function buildTree<F extends FloatType>(operation: string, points: NDArray<F>): Promise<Tree<F>> {
  const { device } = points;
  const { cuts: allCuts, ...sorted } = await sortInSpace(operation, points);
  using cuts = allCuts;
  using isStart = device.allocate(operation, [sorted.present], "int32");
  using isLevelUsed = device.zeros([LEVELS], { dtype: "int32" });
  const mostPoints = MOST_LEAF_POINTS[kernelShape(device.capabilities)];
  flagLeafStarts.launch(isStart.shape, cuts, mostPoints, isStart, isLevelUsed);
  const [leafStarts, used] = await Promise.all([placesOfNonzero(isStart), isLevelUsed.read()]);
  using starts = leafStarts;
  isStart.dispose();

  const leaves = starts.size;
  using levels = device.allocate(operation, [leaves + 1], "int32");
  listSeamLevels.launch(levels.shape, cuts, starts, levels);
  const boxes = device.allocate(operation, [2 * leaves, NODE_COLUMNS], points.dtype);
  const links = device.allocate(operation, boxes.shape, "int32");
  storeLeaves.launch([leaves], sorted.coordinates, sorted.order, starts, sorted.present, levels, boxes, links);
  const usedLevels = [...used.keys()].filter((level) => used[level]);
  for (const level of usedLevels.reverse()) joinLevel.launch([leaves], levels, level, boxes, links);
  return { ...sorted, boxes, links, depth: usedLevels.length };
}

export function arraysOf({ coordinates, order, boxes, links }: Tree): NDArray[] {
  return [coordinates, order, boxes, links];
}
