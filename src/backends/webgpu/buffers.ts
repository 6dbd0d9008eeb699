import { describeBytes, MEMORY_ADVICE, OutOfMemoryError } from "../../errors.js";
import { type Block, BlockPool } from "../gpu/block-pool.js";
import { type Batch, type Recorder, trapErrors } from "./batches.js";

export interface TrackedBuffer {
  readonly id: number;
  readonly buffer: GPUBuffer;
  /** Set once its allocation is known to have failed. */
  failure?: OutOfMemoryError;
  /** The batch that its contents come from. */
  writtenIn?: Batch;
}

export type PooledBuffer = Block<TrackedBuffer>;

/** A pool of GPU buffers of one usage. An allocation that fails does so later, and fails the batch that it is in. */
export class Buffers {
  readonly #pool: BlockPool<TrackedBuffer>;
  #count = 0;

  constructor(device: GPUDevice, recorder: Recorder, usage: number, largest: number) {
    const acquire = (size: number): TrackedBuffer | undefined => {
      if (size > largest) return undefined;
      const [buffer, trouble] = trapErrors(device, ["out-of-memory", "validation"], () =>
        device.createBuffer({ size, usage }),
      );
      const tracked: TrackedBuffer = { id: this.#count++, buffer };
      const explain = (error: GPUError | undefined): Error | undefined => {
        if (!error) return undefined;
        this.#pool.releaseIdle();
        tracked.failure = new OutOfMemoryError(
          "webgpu",
          `There is no room for ${describeBytes(size)} of memory. ${MEMORY_ADVICE}`,
          { cause: error },
        );
        return tracked.failure;
      };
      recorder.batch.watch(trouble.then(explain));
      return tracked;
    };
    const release = ({ buffer }: TrackedBuffer): void => {
      // Destroying a buffer spares submitted work, but not what is still being recorded.
      recorder.submit();
      buffer.destroy();
    };
    this.#pool = new BlockPool({ acquire, release });
  }

  get usedBytes(): number {
    return this.#pool.usedBytes;
  }

  get idleBytes(): number {
    return this.#pool.idleBytes;
  }

  take(bytes: number): PooledBuffer | undefined {
    const block = this.#pool.take(bytes);
    if (block) block.handle.writtenIn = undefined;
    return block;
  }

  give(block: PooledBuffer): void {
    if (block.handle.failure) this.#pool.forget(block);
    else this.#pool.give(block);
  }
}

/** Why a buffer's contents are known to be worthless, if they are. */
export function knownFault({ failure, writtenIn }: TrackedBuffer): Error | undefined {
  return failure ?? writtenIn?.error;
}
