const SMALLEST_BLOCK = 512;
/** Sizes per doubling. With eight, a block is at most an eighth larger than asked for. */
const STEPS = 8;

export interface Block<Handle = number> {
  readonly handle: Handle;
  readonly bytes: number;
}

export interface BlockSource<Handle> {
  /** Undefined when there is no room. */
  acquire(bytes: number): Handle | undefined;
  release(handle: Handle): void;
}

/** Keeps freed blocks for reuse, since a driver takes milliseconds to allocate and waits for the queue to free. */
export class BlockPool<Handle = number> {
  readonly #source: BlockSource<Handle>;
  readonly #idle = new Map<number, Block<Handle>[]>();

  constructor(source: BlockSource<Handle>) {
    this.#source = source;
  }

  take(wanted: number): Block<Handle> | undefined {
    const step = Math.max(2 ** Math.floor(Math.log2(wanted || 1)) / STEPS, SMALLEST_BLOCK);
    const bytes = Math.max(Math.ceil(wanted / step), 1) * step;
    const block = this.#idle.get(bytes)?.pop() ?? this.#acquire(bytes);
    if (block) return block;
    this.releaseIdle();
    // The last of the memory should not be lost to rounding.
    return this.#acquire(bytes) ?? this.#acquire(Math.ceil(wanted / SMALLEST_BLOCK) * SMALLEST_BLOCK);
  }

  give(block: Block<Handle>): void {
    const idle = this.#idle.get(block.bytes);
    if (idle) idle.push(block);
    else this.#idle.set(block.bytes, [block]);
  }

  #acquire(bytes: number): Block<Handle> | undefined {
    const handle = this.#source.acquire(bytes);
    return handle === undefined ? undefined : { handle, bytes };
  }

  releaseIdle(): void {
    for (const { handle } of [...this.#idle.values()].flat()) this.#source.release(handle);
    this.#idle.clear();
  }
}
