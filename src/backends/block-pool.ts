const SMALLEST_BLOCK = 512;
/** Sizes per doubling. With eight, a block is at most an eighth larger than asked for. */
const STEPS = 8;

export interface Block {
  readonly address: number;
  readonly bytes: number;
}

export interface BlockSource {
  /** Undefined when there is no room. */
  acquire(bytes: number): number | undefined;
  release(address: number): void;
}

/** Keeps freed blocks for reuse, since a driver takes milliseconds to allocate and waits for the queue to free. */
export class BlockPool {
  readonly #source: BlockSource;
  readonly #idle = new Map<number, Block[]>();

  constructor(source: BlockSource) {
    this.#source = source;
  }

  take(wanted: number): Block | undefined {
    const step = Math.max(2 ** Math.floor(Math.log2(wanted || 1)) / STEPS, SMALLEST_BLOCK);
    const bytes = Math.max(Math.ceil(wanted / step), 1) * step;
    const block = this.#idle.get(bytes)?.pop() ?? this.#acquire(bytes);
    if (block) return block;
    this.#releaseIdle();
    // The last of the memory should not be lost to rounding.
    return this.#acquire(bytes) ?? this.#acquire(Math.ceil(wanted / SMALLEST_BLOCK) * SMALLEST_BLOCK);
  }

  give(block: Block): void {
    const idle = this.#idle.get(block.bytes);
    if (idle) idle.push(block);
    else this.#idle.set(block.bytes, [block]);
  }

  #acquire(bytes: number): Block | undefined {
    const address = this.#source.acquire(bytes);
    return address === undefined ? undefined : { address, bytes };
  }

  #releaseIdle(): void {
    for (const { address } of [...this.#idle.values()].flat()) this.#source.release(address);
    this.#idle.clear();
  }
}
