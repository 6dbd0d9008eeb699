import type { DeviceInfo } from "../../backends/contract.js";
import { OutOfMemoryError } from "../../errors.js";
import { type Box, intersection, placeIn, wholeBox } from "../../io/boxes.js";
import { ceilDivide, coordinatesOf, describeShape, roundUp, type Shape, sizeOf } from "../../shape.js";

/** The memory is too small by plan, rather than having run out. */
export class NoBlockFits extends OutOfMemoryError {}

/** A volume cut into blocks, which are numbered in C order. */
export class Grid {
  readonly shape: Shape;
  readonly blockShape: Shape;
  readonly #counts: Shape;

  constructor(shape: Shape, blockShape: Shape) {
    this.shape = shape;
    this.blockShape = blockShape;
    this.#counts = shape.map((length, axis) => ceilDivide(length, blockShape[axis]));
  }

  get blocks(): number[] {
    return [...Array(sizeOf(this.#counts)).keys()];
  }

  has(block: number): boolean {
    return Number.isInteger(block) && block >= 0 && block < sizeOf(this.#counts);
  }

  boxOf(block: number): Box {
    const start = coordinatesOf(block, this.#counts).map((cell, axis) => cell * this.blockShape[axis]);
    return intersection({ start, shape: this.blockShape }, wholeBox(this.shape));
  }

  blockAt(index: readonly number[]): number {
    return placeIn(
      wholeBox(this.#counts),
      index.map((at, axis) => Math.floor(at / this.blockShape[axis])),
    );
  }
}

/** Larger blocks are hardly faster, and leave reading and writing less to overlap with. */
const AMPLE_VOXELS = { cpu: 2 ** 26, gpu: 2 ** 27 };
/** Whole rows are read and written without being copied, which is worth this much more work on halos. */
const WHOLE_ROWS_ALLOWANCE = 1.15;

interface BlockDemands {
  readonly halo: readonly number[];
  readonly mostVoxels: number;
  /** Blocks are made of whole cells of this shape. */
  readonly grain?: Shape;
}

export function voxelsWithHalo(shape: Shape, blockShape: Shape, halo: readonly number[]): number {
  return sizeOf(blockShape.map((length, axis) => Math.min(length + 2 * halo[axis], shape[axis])));
}

/** Equal blocks that fit with their halo, and that spend as little on it as may be. */
export function chooseBlockShape(operation: string, device: DeviceInfo, shape: Shape, demands: BlockDemands): number[] {
  const { halo, mostVoxels, grain = shape.map(() => 1) } = demands;
  const least = shape.map((length, axis) => Math.min(roundUp(Math.max(halo[axis] >> 1, 1), grain[axis]), length || 1));
  const needed = voxelsWithHalo(shape, least, halo);
  if (needed > mostVoxels) {
    const problem = `Even the smallest block has ${needed} voxels with its halo of ${describeShape(halo)}`;
    throw new NoBlockFits(
      operation,
      `${problem}, and the memory holds ${mostVoxels}. Allow more memory, or use smaller filters.`,
    );
  }
  const ample = AMPLE_VOXELS[device.kind === "cpu" ? "cpu" : "gpu"];
  const room = Math.min(mostVoxels, Math.max(ample, 8 * needed));

  function cutDownTo(shortest: Shape): number[] {
    const [counts, block] = [shape.map(() => 1), shape.map((length) => length || 1)];
    while (voxelsWithHalo(shape, block, halo) > room) {
      const urges = block.map((length, axis) => (length > shortest[axis] ? length / (halo[axis] + 1) : 0));
      const axis = urges.indexOf(Math.max(...urges));
      block[axis] = Math.max(roundUp(ceilDivide(shape[axis], ++counts[axis]), grain[axis]), shortest[axis]);
    }
    return block;
  }
  const workPerVoxel = (block: Shape): number => voxelsWithHalo(shape, block, halo) / sizeOf(block);
  const [compact, leastRows] = [cutDownTo(least), least.with(-1, shape.at(-1) || 1)];
  if (voxelsWithHalo(shape, leastRows, halo) > room) return compact;
  const rows = cutDownTo(leastRows);
  return workPerVoxel(rows) <= WHOLE_ROWS_ALLOWANCE * workPerVoxel(compact) ? rows : compact;
}
