/**
 * Puts points in Morton order, which keeps near ones together. A grid of 1,024 cells a side is laid over the cloud, and
 * a finer one over the cells that are still crowded, so that a far outlier or a dense spot costs only another round.
 */
import { countUp } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { sortRows } from "../../array/order/radix.js";
import { scanInPlace } from "../../array/scan.js";
import type { Bound, Float, In, Int, Out, Thread, Vector } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { type Bounds, boundsOf, longestSide } from "../bounds.js";
import { isPresent } from "../cloud.js";

const CELLS_PER_SIDE = 1024;
/** The code of a missing point, above that of every cell. */
const MISSING = CELLS_PER_SIDE ** 3;
const CODE_BITS = 31;
/** A cell with more points than this is crowded. */
const CROWD = 64;
const MOST_ROUNDS = 8;
const LEVELS_PER_ROUND = 32;
/** From this level on, a cut divides the points of one cell, by their places alone. */
const WITHIN_CELL = MOST_ROUNDS * LEVELS_PER_ROUND;
export const LEVELS = WITHIN_CELL + LEVELS_PER_ROUND;
/** Searches read whole groups of four coordinates, and so up to three past the end. */
const PADDING = 3;

const constants = { CELLS_PER_SIDE, MISSING, CODE_BITS, CROWD, WITHIN_CELL, LEVELS_PER_ROUND };

export interface SortedPoints<F extends FloatType = FloatType> {
  /** The x, y and z of the points, each in a row. */
  readonly coordinates: NDArray<F>;
  /** The index of the point at each place. Identical points keep their order. */
  readonly order: NDArray<"int32">;
  /** How many are present. The missing ones follow them. */
  readonly present: number;
}

function mortonCode(
  k: Thread & typeof constants & Bound<{ isPresent: typeof isPresent }>,
  points: In<FloatType, 2>,
  i: number,
  low: Vector,
  scale: number,
): number {
  const point = points.vec3(i);
  const [x, y, z] = point.map((value, axis) => {
    let bits = Math.min(k.int32((value - low[axis]) * scale), k.CELLS_PER_SIDE - 1);
    bits = (bits | (bits << 16)) & 0x030000ff;
    bits = (bits | (bits << 8)) & 0x0300f00f;
    bits = (bits | (bits << 4)) & 0x030c30c3;
    return (bits | (bits << 2)) & 0x09249249;
  });
  return k.isPresent(point, points.dtype) ? (x << 2) | (y << 1) | z : k.MISSING;
}

const encodePoints = libraryKernel(
  function encodePoints(k, points: In<FloatType, 2>, low: readonly Float[], scale: Float, keys: Out<"int32">) {
    const [i] = k.index;
    keys[i] = k.mortonCode(points, i, low, scale);
  },
  { constants, helpers: { isPresent, mortonCode } },
);

const encodeInCells = libraryKernel(
  function encodeInCells(
    k,
    offsets: In<FloatType, 2>,
    low: readonly Float[],
    scale: Float,
    cells: In<"int32">,
    keys: Out<"uint64">,
  ) {
    const [i] = k.index;
    keys[i] = (k.uint64(cells[i]) << k.CODE_BITS) | k.uint64(k.mortonCode(offsets, i, low, scale));
  },
  { constants, helpers: { isPresent, mortonCode } },
);

/** Cuts between places whose codes differ. The higher the bit in which they do, the lower the level. */
const markCuts = libraryKernel(
  function markCuts(
    k,
    points: In<FloatType, 2>,
    order: In<"int32">,
    keys: In,
    round: Int,
    cuts: Out<"int32">,
    hasCrowd: Out<"int32">,
  ) {
    const [i] = k.index;
    const codeAt = (place: number): number => k.int32(keys[place]) & (2 * (k.MISSING - 1) + 1);
    if (i === 0) {
      cuts[i] = -1;
      return;
    }
    const differing = codeAt(i) ^ codeAt(i - 1);
    if (round === 0 || cuts[i] >= k.WITHIN_CELL) {
      const inCell = k.WITHIN_CELL + Math.clz32(i ^ (i - 1));
      cuts[i] = differing === 0 ? inCell : round * k.LEVELS_PER_ROUND + Math.clz32(differing);
    }
    if (i < k.CROWD || keys[i] !== keys[i - k.CROWD] || codeAt(i) === k.MISSING) return;
    // No grid would divide identical points.
    const earlier = points.vec3(order[i - 1]);
    if (points.vec3(order[i]).some((value, axis) => value !== earlier[axis])) hasCrowd[0] = 1;
  },
  { constants },
);

const flagCellEnds = libraryKernel(
  function flagCellEnds(k, cuts: In<"int32">, ends: Out<"int32">) {
    const [i] = k.index;
    ends[i] = k.int32(i === cuts.length - 1 || cuts[i + 1] < k.WITHIN_CELL);
  },
  { constants },
);

const listCellStarts = libraryKernel(function listCellStarts(k, cells: In<"int32">, starts: Out<"int32">) {
  const [i] = k.index;
  if (i === 0 || cells[i] !== cells[i - 1]) starts[cells[i]] = i;
  if (i === cells.length - 1) starts[cells[i] + 1] = i + 1;
});

/** Points in a crowd are measured from its first one, which regains the precision that a wide grid lost. */
const offsetInCrowds = libraryKernel(
  function offsetInCrowds(
    k,
    points: In<FloatType, 2>,
    order: In<"int32">,
    cells: In<"int32">,
    starts: In<"int32">,
    present: Int,
    offsets: Out<FloatType, 2>,
  ) {
    const [i] = k.index;
    const start = starts[cells[i]];
    if (i >= present || starts[cells[i] + 1] - start <= k.CROWD) offsets.set(i, [NaN, NaN, NaN]);
    else offsets.set(i, k.subtract(points.vec3(order[i]), points.vec3(order[start])));
  },
  { constants },
);

const gatherCoordinates = libraryKernel(function gatherCoordinates(
  k,
  points: In<FloatType, 2>,
  order: In<"int32">,
  coordinates: Out<FloatType, 2>,
) {
  const [i] = k.index;
  const point = points.vec3(order[Math.min(i, order.length - 1)]);
  for (const axis of k.unroll(3)) coordinates.set(axis, i, point[axis]);
});

interface Keys {
  readonly keys: NDArray<"int32" | "uint64">;
  readonly greatest: number;
}

function cellsPerUnit(bounds: Bounds): number {
  return Math.min(CELLS_PER_SIDE / longestSide(bounds), Number.MAX_VALUE);
}

function coarseKeys(operation: string, points: NDArray<FloatType>, bounds: Bounds): Keys {
  const keys = points.device.allocate(operation, [points.shape[0]], "int32");
  encodePoints.launch(keys.shape, points, bounds.low, cellsPerUnit(bounds), keys);
  return { keys, greatest: MISSING };
}

/** Keys that leave each cell where it is, and order the points of the crowded ones. */
async function finerKeys(
  operation: string,
  points: NDArray<FloatType>,
  { order, present }: Omit<SortedPoints, "coordinates">,
  cuts: NDArray<"int32">,
): Promise<Keys> {
  const { device } = points;
  const grid = order.shape;
  using cells = device.allocate(operation, grid, "int32");
  flagCellEnds.launch(grid, cuts, cells);
  scanInPlace(cells);
  const [lastCell] = await cells.readRange(operation, order.size - 1, 1);
  using starts = device.allocate(operation, [lastCell + 2], "int32");
  listCellStarts.launch(grid, cells, starts);
  using offsets = device.allocate(operation, points.shape, points.dtype);
  offsetInCrowds.launch(grid, points, order, cells, starts, present, offsets);

  const bounds = await boundsOf(operation, offsets);
  const keys = device.allocate(operation, grid, "uint64");
  encodeInCells.launch(grid, offsets, bounds.low, cellsPerUnit(bounds), cells, keys);
  return { keys, greatest: lastCell * 2 ** CODE_BITS + MISSING };
}

/**
 * `cuts` holds the level of the cut before each place. Cutting at the lowest level first, and so on in each part, gives
 * a binary tree. The results belong to the points' scope.
 */
export async function sortInSpace<F extends FloatType>(
  operation: string,
  points: NDArray<F>,
): Promise<SortedPoints<F> & { readonly cuts: NDArray<"int32"> }> {
  const { device } = points;
  const [count] = points.shape;
  const bounds = await boundsOf(operation, points);
  const present = bounds.count;
  const cuts = device.allocate(operation, [count], "int32");
  let order = countUp(device, 0, count);
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { keys, greatest } =
      round === 0
        ? coarseKeys(operation, points, bounds)
        : await finerKeys(operation, points, { order, present }, cuts);
    const sorted = sortRows(operation, { keys, values: order, greatest }, count);
    keys.dispose();
    order.dispose();
    order = sorted.values as NDArray<"int32">;
    using sortedKeys = sorted.keys;
    using hasCrowd = device.zeros([1], { dtype: "int32" });
    markCuts.launch([count], points, order, sortedKeys, round, cuts, hasCrowd);
    if (count <= CROWD || !(await hasCrowd.item())) break;
  }
  const coordinates = device.allocate(operation, [3, count && count + PADDING], points.dtype);
  gatherCoordinates.launch([coordinates.shape[1]], points, order, coordinates);
  return { coordinates, order, present, cuts };
}
