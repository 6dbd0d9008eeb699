/** Copies between arrays whose rows run along different axes, through a tile that is filled one way and read the other. */
import type { In, Out, Thread } from "../../compiler/language.js";
import { itemSize } from "../../dtype.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import { deviceGroup, libraryKernel } from "../kernel.js";
import { unravelIndex } from "../unravel.js";
import type { View } from "../view.js";

/** Smaller arrays stay in the cache, and shorter axes would leave most of a tile empty. */
const LEAST_SIZE = 2 ** 14;
const LEAST_LENGTH = 16;

function forEachCell(k: Thread, side: number, visit: (row: number, column: number) => void): void {
  if (k.groupSize === 1) {
    for (let row = 0; row < side; row++) for (const column of k.spread(side)) visit(row, column);
    return;
  }
  const rowsAtOnce = k.groupSize / side;
  for (const step of k.unroll(side / rowsAtOnce))
    visit((k.thread >> Math.log2(side)) + step * rowsAtOnce, k.thread & (side - 1));
}

/** The source's rows run along the last axis but one, and the target's along the last. */
const copyTiles = libraryKernel(
  function copyTiles(k, target: Out, source: In) {
    const { side } = k;
    const rank = target.shape.length;
    const [height, width] = [target.shape[rank - 2], target.shape[rank - 1]];
    const leading = k.unravelIndex(
      k.group[0],
      k.unroll(rank - 2).map((axis) => target.shape[axis]),
    );
    const [top, left] = [k.group[1] * side, k.group[2] * side];
    // An odd pitch puts the cells of a column in different banks.
    const tile = k.shared(target.dtype, side * (side + 1));
    // Clamping instead of skipping lets a thread issue all of its loads together.
    k.forEachCell(side, (x, y) => {
      tile[x * (side + 1) + y] = source.get(...leading, Math.min(top + y, height - 1), Math.min(left + x, width - 1));
    });
    k.barrier();
    k.forEachCell(side, (y, x) => {
      if (top + y < height && left + x < width) target.set(...leading, top + y, left + x, tile[x * (side + 1) + y]);
    });
  },
  { constants: { side: 0 }, helpers: { forEachCell, unravelIndex }, groupSize: deviceGroup },
);

/** The axis along which a view's memory runs, if that is not its last and tiles would pay. Otherwise -1. */
export function crosswiseAxis({ shape, strides, size, layout }: View): number {
  if (layout !== "strided" || size < LEAST_SIZE) return -1;
  const steps = strides.map((stride, axis) =>
    stride === 0 || shape[axis] < LEAST_LENGTH ? Infinity : Math.abs(stride),
  );
  const last = shape.length - 1;
  const axis = steps.indexOf(Math.min(...steps));
  return shape[last] >= LEAST_LENGTH && steps[axis] < LEAST_LENGTH && steps[last] >= LEAST_LENGTH ? axis : -1;
}

export function copyInTiles(target: View, source: View, axis: number): void {
  const { sharedBytes } = target.storage.engine.backend.capabilities;
  const last = target.shape.length - 1;
  const order = [...[...target.shape.keys()].filter((other) => other !== axis && other !== last), axis, last];
  const [to, from] = [target.transposed(order), source.transposed(order)];
  const [height, width] = to.shape.slice(-2);
  const hasRoom = 64 * 65 * Math.max(itemSize(target.dtype), 4) <= sharedBytes;
  const side = hasRoom && Math.min(height, width) > 32 ? 64 : 32;
  const grid = [sizeOf(to.shape.slice(0, -2)), ceilDivide(height, side), ceilDivide(width, side)];
  copyTiles.with({ side }).launch(grid, to, from);
}
