import { OutOfMemoryError } from "../../errors.js";
import { type Block, BlockPool } from "../gpu/block-pool.js";
import { addressOf, STATUS, viewNative } from "./driver.js";
import { preferHugePages } from "./huge-pages.js";
import type { Stream } from "./stream.js";

/** Long enough to hide a copy's set-up, and short enough to stay in the processor's cache on its way through. */
const PIECE_BYTES = 4 * 2 ** 20;
const MOST_PIECES_IN_FLIGHT = 4;
/** From this size on, locking the caller's own pages is faster than copying them. */
const LEAST_LOCKED_BYTES = 32 * 2 ** 20;

type CopyFunction = "cuMemcpyHtoDAsync_v2" | "cuMemcpyDtoHAsync_v2";

interface Staged {
  readonly block: Block;
  readonly event: number;
}

/**
 * Copies between the host and the GPU, which reaches only page-locked memory. A large array is locked where it lies,
 * and its copy blocks the caller. A small one, or one that the system will not lock, goes through a pool of locked
 * pieces, and is queued like any other work.
 */
export class Transfers {
  readonly #stream: Stream;
  readonly #pool: BlockPool;
  readonly #views = new Map<number, Uint8Array>();
  readonly #uploads: Staged[] = [];

  constructor(stream: Stream) {
    this.#stream = stream;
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

  upload(address: number, data: Uint8Array): void {
    if (data.length >= LEAST_LOCKED_BYTES && this.#copyLocked(data, (host) => ["cuMemcpyHtoDAsync_v2", address, host]))
      return;
    for (let done = 0; done < data.length; done += PIECE_BYTES) {
      const piece = data.subarray(done, done + PIECE_BYTES);
      if (this.#uploads.length === MOST_PIECES_IN_FLIGHT) this.#retire(this.#uploads.shift() as Staged);
      const block = this.#take(piece.length);
      this.#view(block, piece.length).set(piece);
      this.#stream.driver.call("cuMemcpyHtoDAsync_v2", address + done, block.handle, piece.length, this.#stream.handle);
      this.#uploads.push({ block, event: this.#stream.mark() });
    }
  }

  /** Every piece is queued before the first `await`, or later work could change the buffer under the copy. */
  async download(address: number, target: Uint8Array): Promise<void> {
    if (target.length >= LEAST_LOCKED_BYTES) {
      preferHugePages(addressOf(target), target.length);
      if (this.#copyLocked(target, (host) => ["cuMemcpyDtoHAsync_v2", host, address])) return;
    }
    const pending: (Staged & { piece: Uint8Array })[] = [];
    for (let done = 0; done < target.length; done += PIECE_BYTES) {
      const piece = target.subarray(done, done + PIECE_BYTES);
      const oldest = pending.length === MOST_PIECES_IN_FLIGHT ? pending.shift() : undefined;
      if (oldest) {
        this.#retire(oldest);
        oldest.piece.set(this.#view(oldest.block, oldest.piece.length));
      }
      const block = this.#take(piece.length);
      this.#stream.driver.call("cuMemcpyDtoHAsync_v2", block.handle, address + done, piece.length, this.#stream.handle);
      pending.push({ block, piece, event: this.#stream.mark() });
    }
    for (const { block, piece, event } of pending) {
      await this.#stream.wait(event);
      piece.set(this.#view(block, piece.length));
      this.#pool.give(block);
    }
  }

  downloadNow(address: number, target: Uint8Array): void {
    for (let done = 0; done < target.length; done += PIECE_BYTES) {
      const piece = target.subarray(done, done + PIECE_BYTES);
      const block = this.#take(piece.length);
      this.#stream.driver.call("cuMemcpyDtoHAsync_v2", block.handle, address + done, piece.length, this.#stream.handle);
      this.#retire({ block, event: this.#stream.mark() });
      piece.set(this.#view(block, piece.length));
    }
  }

  /** False if the memory could not be locked. */
  #copyLocked(data: Uint8Array, copy: (host: number) => [name: CopyFunction, to: number, from: number]): boolean {
    const { driver, handle } = this.#stream;
    const host = addressOf(data);
    if (driver.raw.cuMemHostRegister_v2(host, data.length, 0) !== STATUS.success) return false;
    try {
      driver.call(...copy(host), data.length, handle);
      driver.call("cuStreamSynchronize", handle);
    } finally {
      driver.raw.cuMemHostUnregister(host);
    }
    return true;
  }

  #retire({ block, event }: Staged): void {
    this.#stream.block(event);
    this.#pool.give(block);
  }

  /** Page-locking takes milliseconds, so small copies share two sizes. */
  #take(bytes: number): Block {
    const block = this.#pool.take(bytes <= 2 ** 16 ? 2 ** 16 : PIECE_BYTES);
    if (block) return block;
    throw new OutOfMemoryError("cuda", "The system has no memory left to page-lock for a transfer.");
  }

  #view({ handle: address }: Block, length: number): Uint8Array {
    return (this.#views.get(address) as Uint8Array).subarray(0, length);
  }
}
