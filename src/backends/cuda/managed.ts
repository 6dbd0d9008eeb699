import { describeBytes, MEMORY_ADVICE, OutOfMemoryError } from "../../errors.js";
import { roundUp } from "../../shape.js";
import { BUFFER_ALIGNMENT, type ManagedMemory } from "../contract.js";
import type { Block, BlockPool } from "../gpu/block-pool.js";
import { viewNative } from "./driver.js";
import type { Stream } from "./stream.js";

const ATTACH_GLOBAL = 1;

/** Memory whose pages the driver moves to whichever side touches them. */
export class ManagedBlocks implements ManagedMemory<Block> {
  readonly #stream: Stream;
  readonly #pool: BlockPool;
  /** The live blocks, each with the host's buffer on it once that was asked for. */
  readonly #blocks = new Map<Block, ArrayBuffer | undefined>();
  /** A typed array on freed memory would crash the process, so a block outlives all of them. */
  readonly #unreachable = new FinalizationRegistry<number>((address) => this.#stream.free(address));

  constructor(stream: Stream, pool: BlockPool) {
    this.#stream = stream;
    this.#pool = pool;
  }

  /** The driver would promise more than the card holds, and then page so heavily that the program seems to hang. */
  allocate(operation: string, wanted: number): Block {
    const bytes = roundUp(Math.max(wanted, 1), BUFFER_ALIGNMENT);
    if (bytes > this.#freeBytes()) this.#pool.releaseIdle();
    const free = this.#freeBytes();
    const handle =
      bytes > free ? undefined : this.#stream.driver.tryAllocate("cuMemAllocManaged", bytes, ATTACH_GLOBAL);
    if (handle === undefined) {
      const problem = `There is no room for ${describeBytes(wanted)} of managed memory: the card has ${describeBytes(free)} free.`;
      throw new OutOfMemoryError(operation, `${problem} ${MEMORY_ADVICE}`);
    }
    const block = { handle, bytes };
    this.#blocks.set(block, undefined);
    return block;
  }

  hostMemory(block: Block): ArrayBuffer | undefined {
    if (!this.#blocks.has(block)) return undefined;
    this.#blocks.set(block, this.#blocks.get(block) ?? viewNative(block.handle, block.bytes).buffer);
    return this.#blocks.get(block);
  }

  /** False for a block that is not managed. */
  free(block: Block): boolean {
    const memory = this.#blocks.get(block);
    if (!this.#blocks.delete(block)) return false;
    if (memory) this.#unreachable.register(memory, block.handle);
    else this.#stream.free(block.handle);
    return true;
  }

  /** Earlier blocks count only once the queued work has touched them. */
  #freeBytes(): number {
    this.#stream.block(this.#stream.mark());
    return this.#stream.freeBytes;
  }
}
