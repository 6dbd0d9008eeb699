import { OutOfMemoryError } from "../../errors.js";
import { allEnded } from "../../overlap.js";
import { roundUp } from "../../shape.js";
import { type Block, BlockPool } from "../gpu/block-pool.js";
import { copyInBackground, preferHugePages } from "../host-memory.js";
import { addressOf, STATUS, viewNative } from "./driver.js";
import type { Stream } from "./stream.js";

/** Long enough to hide a copy's set-up, and short enough to stay in the processor's cache on its way through. */
const PIECE_BYTES = 4 * 2 ** 20;
const MOST_PIECES_IN_FLIGHT = 4;
/** From this size on, the ways for large arrays are faster. */
const LARGE_BYTES = 32 * 2 ** 20;
/** One such part is copied while the next is locked. */
const LOCKED_PART_BYTES = 64 * 2 ** 20;
/** Node has four threads for this. With two copies more, none of them waits for the GPU. */
const BACKGROUND_COPIES = 6;
/** A snapshot must not take the room that the program needs next. */
const MOST_SNAPSHOT_SHARE = 1 / 8;

interface Staged {
  readonly block: Block;
  readonly event: number;
}

/**
 * Copies between the host and the GPU, which reaches only page-locked memory. Small arrays go through a pool of locked
 * pieces, and are queued like any other work. A large one is locked where it lies, and its copy blocks the caller. A large
 * download mostly waits for the system to hand out fresh pages, so where it can it has several threads fill them.
 */
export class Transfers {
  readonly #stream: Stream;
  readonly #devicePool: BlockPool;
  readonly #mostSnapshotBytes: number;
  readonly #pool: BlockPool;
  readonly #views = new Map<number, Uint8Array>();
  readonly #uploads: Staged[] = [];
  /** What the background threads are filling. This also keeps it alive. */
  #backgroundTarget: Uint8Array | undefined;

  constructor(stream: Stream, devicePool: BlockPool, deviceBytes: number) {
    this.#stream = stream;
    this.#devicePool = devicePool;
    this.#mostSnapshotBytes = deviceBytes * MOST_SNAPSHOT_SHARE;
    this.#pool = new BlockPool({
      acquire: (bytes) => {
        const address = stream.driver.tryAllocate("cuMemHostAlloc", bytes, 0);
        if (address !== undefined) this.#views.set(address, new Uint8Array(viewNative(address, bytes).buffer));
        return address;
      },
      release: (address) => {
        this.#views.delete(address);
        stream.driver.call("cuMemFreeHost", address);
      },
    });
  }

  get lockedBytes(): number {
    return this.#pool.usedBytes + this.#pool.idleBytes;
  }

  upload(address: number, data: Uint8Array): void {
    const first = data.length >= LARGE_BYTES ? this.#copyLocked(data, address, "up") : 0;
    for (let done = first; done < data.length; done += PIECE_BYTES) {
      const piece = data.subarray(done, done + PIECE_BYTES);
      if (this.#uploads.length === MOST_PIECES_IN_FLIGHT) this.#retire(this.#uploads.shift() as Staged);
      const block = this.#take(piece.length);
      this.#view(block, piece.length).set(piece);
      this.#stream.driver.call("cuMemcpyHtoDAsync_v2", address + done, block.handle, piece.length, this.#stream.handle);
      this.#uploads.push({ block, event: this.#stream.mark() });
    }
  }

  /** The buffer's last copy is queued before the first `await`, or later work could change it under the copy. */
  async download(address: number, target: Uint8Array): Promise<void> {
    let first = 0;
    if (target.length >= LARGE_BYTES) {
      preferHugePages(addressOf(target), target.length);
      const mayUseThreads = !this.#backgroundTarget && target.length <= this.#mostSnapshotBytes;
      const snapshot = mayUseThreads ? this.#devicePool.take(target.length) : undefined;
      if (snapshot) return this.#downloadInBackground(address, snapshot, target);
      first = this.#copyLocked(target, address, "down");
    }
    for (const { block, piece, event } of this.#queuePieces(address + first, target.subarray(first))) {
      await this.#stream.wait(event);
      piece.set(this.#view(block, piece.length));
      this.#pool.give(block);
    }
  }

  downloadNow(address: number, target: Uint8Array): void {
    for (const pending of this.#queuePieces(address, target)) this.#finishPiece(pending);
  }

  /** Gives the last few pieces, which are still on their way. */
  #queuePieces(address: number, target: Uint8Array): (Staged & { piece: Uint8Array })[] {
    const pending: (Staged & { piece: Uint8Array })[] = [];
    try {
      for (let done = 0; done < target.length; done += PIECE_BYTES) {
        const piece = target.subarray(done, done + PIECE_BYTES);
        const oldest = pending.length === MOST_PIECES_IN_FLIGHT ? pending.shift() : undefined;
        if (oldest) this.#finishPiece(oldest);
        const block = this.#take(piece.length);
        pending.push({ block, piece, event: this.#fetch(block, address + done, piece.length) });
      }
    } catch (error) {
      for (const staged of pending) this.#retire(staged);
      throw error;
    }
    return pending;
  }

  #finishPiece({ block, event, piece }: Staged & { piece: Uint8Array }): void {
    this.#retire({ block, event });
    piece.set(this.#view(block, piece.length));
  }

  #fetch(block: Block, address: number, bytes: number): number {
    this.#stream.driver.call("cuMemcpyDtoHAsync_v2", block.handle, address, bytes, this.#stream.handle);
    return this.#stream.mark();
  }

  async #downloadInBackground(address: number, snapshot: Block, target: Uint8Array): Promise<void> {
    const host = addressOf(target);
    let next = 0;
    const copyPieces = async (): Promise<void> => {
      const block = this.#take(PIECE_BYTES);
      while (next < target.length) {
        const [start, bytes] = [next, Math.min(target.length - next, PIECE_BYTES)];
        next += bytes;
        await this.#stream.wait(this.#fetch(block, snapshot.handle + start, bytes));
        await copyInBackground(host + start, block.handle, bytes);
      }
      this.#pool.give(block);
    };
    this.#stream.driver.call("cuMemcpyDtoDAsync_v2", snapshot.handle, address, target.length, this.#stream.handle);
    this.#backgroundTarget = target;
    try {
      // Even after a failure, no thread may still be writing when the target is let go of.
      await allEnded(Array.from({ length: BACKGROUND_COPIES }, copyPieces));
    } finally {
      this.#backgroundTarget = undefined;
      this.#devicePool.give(snapshot);
    }
  }

  /** Gives how many bytes it copied, which is fewer than all if the system would lock no more. */
  #copyLocked(data: Uint8Array, address: number, direction: "up" | "down"): number {
    const { driver, handle } = this.#stream;
    const host = addressOf(data);
    const locked: number[] = [];
    let done = 0;
    try {
      while (done < data.length) {
        const start = host + done;
        // Parts end on round addresses, so that no page is in two of them.
        const bytes = Math.min(roundUp(start + 1, LOCKED_PART_BYTES) - start, data.length - done);
        if (driver.raw.cuMemHostRegister_v2(start, bytes, 0) !== STATUS.success) break;
        locked.push(start);
        if (direction === "up") driver.call("cuMemcpyHtoDAsync_v2", address + done, start, bytes, handle);
        else driver.call("cuMemcpyDtoHAsync_v2", start, address + done, bytes, handle);
        done += bytes;
      }
      driver.call("cuStreamSynchronize", handle);
    } finally {
      for (const start of locked) driver.raw.cuMemHostUnregister(start);
    }
    return done;
  }

  #retire({ block, event }: Staged): void {
    this.#stream.block(event);
    this.#pool.give(block);
  }

  /** Page-locking takes milliseconds, so copies share four sizes. */
  #take(bytes: number): Block {
    const block = this.#pool.take([2 ** 16, 2 ** 18, 2 ** 20].find((size) => bytes <= size) ?? PIECE_BYTES);
    if (block) return block;
    throw new OutOfMemoryError("cuda", "The system has no memory left to page-lock for a transfer.");
  }

  #view({ handle: address }: Block, length: number): Uint8Array {
    return (this.#views.get(address) as Uint8Array).subarray(0, length);
  }
}
