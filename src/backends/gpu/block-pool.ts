const SMALLEST_BLOCK = 512;
/** Sizes per doubling. With eight, a block is at most an eighth larger than asked for. */
const STEPS = 8;
/** Idle blocks may come to twice the most that was ever in use, and this much more. */
const IDLE_ALLOWANCE = 64 * 2 ** 20;

/** At least one, since a driver refuses to allocate nothing. */
const wholeSteps = (bytes: number, step: number): number => Math.max(Math.ceil(bytes / step), 1) * step;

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
  #idleBytes = 0;
  #usedBytes = 0;
  #peakBytes = 0;

  constructor(source: BlockSource<Handle>) {
    this.#source = source;
  }

  get usedBytes(): number {
    return this.#usedBytes;
  }

  get idleBytes(): number {
    return this.#idleBytes;
  }

  take(wanted: number): Block<Handle> | undefined {
    const step = Math.max(2 ** Math.floor(Math.log2(wanted || 1)) / STEPS, SMALLEST_BLOCK);
    const bytes = wholeSteps(wanted, step);
    const idle = this.#idle.get(bytes)?.pop();
    if (idle) this.#idleBytes -= bytes;
    // Arrays of ever new sizes would otherwise fill the device, and WebGPU tells too late when it is full.
    else if (this.#idleBytes > 2 * this.#peakBytes + IDLE_ALLOWANCE) this.releaseIdle();
    const block = idle ?? this.#acquire(bytes) ?? this.#acquireTightly(bytes, wanted);
    this.#usedBytes += block?.bytes ?? 0;
    this.#peakBytes = Math.max(this.#peakBytes, this.#usedBytes);
    return block;
  }

  give(block: Block<Handle>): void {
    this.#usedBytes -= block.bytes;
    this.#idleBytes += block.bytes;
    const idle = this.#idle.get(block.bytes);
    if (idle) idle.push(block);
    else this.#idle.set(block.bytes, [block]);
  }

  /** For a block that turned out to be no memory at all. */
  forget(block: Block<Handle>): void {
    this.#usedBytes -= block.bytes;
    this.#peakBytes = this.#usedBytes;
  }

  #acquireTightly(bytes: number, wanted: number): Block<Handle> | undefined {
    this.releaseIdle();
    // The last of the memory should not be lost to rounding.
    return this.#acquire(bytes) ?? this.#acquire(wholeSteps(wanted, SMALLEST_BLOCK));
  }

  #acquire(bytes: number): Block<Handle> | undefined {
    const handle = this.#source.acquire(bytes);
    return handle === undefined ? undefined : { handle, bytes };
  }

  releaseIdle(): void {
    for (const { handle } of [...this.#idle.values()].flat()) this.#source.release(handle);
    this.#idle.clear();
    this.#idleBytes = 0;
  }
}
