import { POSITIVE, requireNumber, requireOptions } from "../../array/arguments.js";
import { placesOfNonzero } from "../../array/compact.js";
import { countUp, gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { sortRows } from "../../array/order/radix.js";
import { scanInPlace } from "../../array/scan.js";
import { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { boundsOf } from "../bounds.js";
import { borrowCloud, type Coordinate } from "../cloud.js";
import { type Grid, layGrid } from "./grid.js";

/** Sorted points are summed in blocks of this many first, so that a full voxel keeps no thread busy for long. */
const BLOCK = 512;

/** The options of `voxelDownsample`. */
export interface VoxelOptions {
  /** The length of a voxel's side. */
  voxelSize: number;
}

/** Voxels come in the order of x, then y, then z. */
export interface Downsampled<F extends FloatType = FloatType> {
  /** The mean of the points in each voxel that holds any. */
  readonly points: NDArray<F>;
  /** How many those are. */
  readonly counts: NDArray<"int32">;
  /** The index of the first of them. */
  readonly indices: NDArray<"int32">;
  /** For each of the original points its voxel's row, or -1 if it is missing. */
  readonly inverse: NDArray<"int32">;
}

const flagVoxelEnds = libraryKernel(function flagVoxelEnds(
  k,
  voxels: In<"int32", 2>,
  order: In<"int32">,
  isEnd: Out<"int32">,
) {
  const [place] = k.index;
  const differs = (axis: number): boolean => voxels.get(axis, order[place]) !== voxels.get(axis, order[place + 1]);
  isEnd[place] = k.int32(place === isEnd.length - 1 || k.unroll(3).some(differs));
});

const listRows = libraryKernel(function listRows(k, rows: In<"int32">, order: In<"int32">, inverse: Out<"int32">) {
  const [place] = k.index;
  inverse[order[place]] = place < rows.length ? rows[place] : -1;
});

/** Sums are of offsets from a voxel's first point, which keeps their precision. */
const sumBlocks = libraryKernel(
  function sumBlocks(
    k,
    points: In<FloatType, 2>,
    order: In<"int32">,
    rows: In<"int32">,
    lasts: In<"int32">,
    sums: Out<FloatType, 2>,
  ) {
    const begin = k.index[0] * k.BLOCK;
    const row = rows[begin];
    if (row !== rows[begin + k.BLOCK - 1]) return;
    const anchor = points.vec3(order[row > 0 ? lasts[row - 1] + 1 : 0]);
    let sum = k.scale(anchor, 0);
    for (let place = begin; place < begin + k.BLOCK; place++) {
      sum = k.add(sum, k.subtract(points.vec3(order[place]), anchor));
    }
    sums.set(k.index[0], sum);
  },
  { constants: { BLOCK } },
);

const averageVoxels = libraryKernel(
  function averageVoxels(
    k,
    points: In<FloatType, 2>,
    order: In<"int32">,
    lasts: In<"int32">,
    blockSums: In<FloatType, 2>,
    means: Out<FloatType, 2>,
    counts: Out<"int32">,
    firsts: Out<"int32">,
  ) {
    const [row] = k.index;
    const [begin, end]: Int[] = [row > 0 ? lasts[row - 1] + 1 : 0, lasts[row] + 1];
    const anchor = points.vec3(order[begin]);
    let sum = k.scale(anchor, 0);
    for (let place = begin; place < end; ) {
      const isBlock = place % k.BLOCK === 0 && end - place >= k.BLOCK;
      sum = k.add(sum, isBlock ? blockSums.vec3((place / k.BLOCK) | 0) : k.subtract(points.vec3(order[place]), anchor));
      place += isBlock ? k.BLOCK : 1;
    }
    means.set(row, k.add(anchor, k.scale(sum, 1 / (end - begin))));
    counts[row] = end - begin;
    firsts[row] = order[begin];
  },
  { constants: { BLOCK } },
);

/** A stable sort along each axis in turn, since the three numbers together may not fit one key. */
function orderByVoxel(work: Workspace, { voxels, beyond }: Grid): NDArray<"int32"> {
  const [, count] = voxels.shape;
  let order = countUp(work.device, 0, count);
  for (const axis of [2, 1, 0]) {
    using earlier = order;
    using alongAxis = voxels.slice(axis);
    using keys = gather(alongAxis, earlier);
    const sorted = sortRows(work.operation, { keys, values: earlier, greatest: beyond[axis] }, count);
    sorted.keys.dispose();
    order = sorted.values as NDArray<"int32">;
  }
  return order;
}

/**
 * Replaces the points in each cube of a grid by their mean, as Open3D's `voxel_down_sample` does. The first cube is
 * centred on the low corner of the points' bounds. Missing points are left out.
 */
export async function voxelDownsample<D extends DType>(
  points: NDArray<D>,
  options: VoxelOptions,
): Promise<Downsampled<Coordinate<D>>> {
  using work = new Workspace("voxelDownsample");
  const { operation } = work;
  const cloud = borrowCloud(work, "points", points);
  requireOptions(operation, options, ["voxelSize"]);
  const voxelSize = requireNumber(operation, "voxelSize", options.voxelSize, POSITIVE);

  const bounds = await boundsOf(operation, cloud);
  const grid = layGrid(operation, cloud, bounds, voxelSize);
  const order = orderByVoxel(work, grid);
  const rows = work.empty([bounds.count], "int32");
  flagVoxelEnds.launch(rows.shape, grid.voxels, order, rows);
  grid.voxels.dispose();
  const lasts = await placesOfNonzero(rows);
  scanInPlace(rows);
  const inverse = work.empty(order.shape, "int32");
  listRows.launch(order.shape, rows, order, inverse);

  const blockSums = work.empty([Math.floor(bounds.count / BLOCK), 3], cloud.dtype);
  sumBlocks.launch([blockSums.shape[0]], cloud, order, rows, lasts, blockSums);
  const means = work.empty([lasts.size, 3], cloud.dtype);
  const [counts, indices] = [work.empty(lasts.shape, "int32"), work.empty(lasts.shape, "int32")];
  averageVoxels.launch(lasts.shape, cloud, order, lasts, blockSums, means, counts, indices);
  return {
    points: work.result(means),
    counts: work.result(counts),
    indices: work.result(indices),
    inverse: work.result(inverse),
  };
}
