/** How a launch's grid is cut into blocks of threads, and into several dispatches if it has too many. */
import { INTERLEAVED } from "../../compiler/passes/interleave.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import type { Grid } from "../contract.js";

/** The block size of kernels that have no group size of their own. */
export const BLOCK_THREADS = 256;
/** Smaller grids need all the threads that they can get. */
const LEAST_FOR_WALKING = 2 ** 20;

export interface Threading {
  readonly groupSize: number | undefined;
  /** See `walksRows`. */
  readonly walksRows: boolean;
}

export interface Blocks {
  /** Threads per block. */
  readonly shape: Grid;
  /** How many indices of a row each block covers. */
  readonly rowSpan: number;
  readonly counts: Grid;
}

/** Plain kernels get rows of about 64 threads, stacked so that stencils share their neighbours in the cache. */
export function cutIntoBlocks({ groupSize, walksRows }: Threading, grid: Grid, mostPlanes: number): Blocks {
  if (groupSize) return { shape: [1, 1, groupSize], rowSpan: groupSize, counts: grid };
  const [depth, height, width] = grid;
  const perThread = walksRows && sizeOf(grid) > LEAST_FOR_WALKING && width >= 32 * INTERLEAVED ? INTERLEAVED : 1;
  const fit = (length: number, room: number): number => Math.min(2 ** Math.ceil(Math.log2(length)), room);
  const x = fit(ceilDivide(width, perThread), Math.max(64, BLOCK_THREADS / fit(height, BLOCK_THREADS)));
  const y = fit(height, BLOCK_THREADS / x);
  const z = fit(depth, Math.min(BLOCK_THREADS / (x * y), mostPlanes));
  const rowSpan = x * perThread;
  return {
    shape: [z, y, x],
    rowSpan,
    counts: [ceilDivide(depth, z), ceilDivide(height, y), ceilDivide(width, rowSpan)],
  };
}

export function forEachDispatch(counts: Grid, most: Grid, dispatch: (origin: Grid, counts: Grid) => void): void {
  const part = (axis: number, start: number): number => Math.min(counts[axis] - start, most[axis]);
  for (let z = 0; z < counts[0]; z += most[0]) {
    for (let y = 0; y < counts[1]; y += most[1]) {
      for (let x = 0; x < counts[2]; x += most[2]) dispatch([z, y, x], [part(0, z), part(1, y), part(2, x)]);
    }
  }
}
