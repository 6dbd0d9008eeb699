/** The bytes in which a launch's grid, buffer addresses and scalars reach a kernel. */
import type { KernelIR } from "../compiler/ir.js";
import type { Grid } from "./contract.js";
import type { Blocks } from "./gpu/blocks.js";

const SLOT_BYTES = 8;

export class LaunchRecord {
  /** Three int32: the grid's extent. */
  static readonly EXTENT = 0;
  /** Three int32: where this part of a grid starts that was too large for one launch. */
  static readonly ORIGIN = 12;
  /** An int32: how much of a row each block covers, in kernels whose threads take several indices. */
  static readonly ROW_SPAN = 24;
  /** A byte each for x, y and z: the base-2 logarithms of the block's shape. The fourth is 0. */
  static readonly BLOCK_SHAPE = 28;
  /** CUDA takes no more than this. */
  static readonly MOST_BYTES = 4096;

  readonly byteLength: number;
  readonly #kernel: KernelIR;

  constructor(kernel: KernelIR) {
    this.#kernel = kernel;
    this.byteLength = this.scalarOffset(kernel.parameters.length);
  }

  bufferOffset(position: number): number {
    return 32 + SLOT_BYTES * position;
  }

  scalarOffset(slot: number): number {
    return this.bufferOffset(this.#kernel.buffers.length + slot);
  }

  /** What differs between the dispatches of one launch on a GPU. */
  writeDispatch(view: DataView, { shape, rowSpan }: Blocks, origin: Grid): void {
    for (let axis = 0; axis < 3; axis++) {
      view.setInt32(LaunchRecord.ORIGIN + 4 * axis, origin[axis], true);
      view.setUint8(LaunchRecord.BLOCK_SHAPE + 2 - axis, 31 - Math.clz32(shape[axis]));
    }
    view.setInt32(LaunchRecord.ROW_SPAN, rowSpan, true);
  }

  write(view: DataView, grid: Grid, addresses: readonly number[], scalars: readonly (number | bigint)[]): void {
    for (let axis = 0; axis < 3; axis++) view.setInt32(LaunchRecord.EXTENT + 4 * axis, grid[axis], true);
    for (let position = 0; position < addresses.length; position++) {
      view.setUint32(this.bufferOffset(position), addresses[position] >>> 0, true);
      view.setUint32(this.bufferOffset(position) + 4, addresses[position] / 2 ** 32, true);
    }
    for (let slot = 0; slot < scalars.length; slot++) {
      const type = this.#kernel.parameters[slot];
      const offset = this.scalarOffset(slot);
      if (type === "float32") view.setFloat32(offset, Number(scalars[slot]), true);
      else if (type === "float64") view.setFloat64(offset, Number(scalars[slot]), true);
      else if (type === "int64" || type === "uint64") view.setBigInt64(offset, BigInt(scalars[slot]), true);
      else view.setInt32(offset, Number(scalars[slot]), true);
    }
  }
}
