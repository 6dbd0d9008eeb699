import { itemSize } from "../../../dtype.js";
import { DeviceError, describeBytes, MEMORY_ADVICE, OutOfMemoryError } from "../../../errors.js";
import type { Block, BlockPool } from "../../gpu/block-pool.js";
import type { Elements } from "../../vendor-contract.js";
import type { Stream } from "../stream.js";
import type { NativeArgument, NativeLibrary } from "./native.js";

/** What tells one of the three libraries from the others. */
export interface Vendor<Routines> {
  readonly title: string;
  /** The names of its statuses. */
  readonly statuses: Readonly<Record<number, string>>;
  readonly versionFunction: string;
  /** It throws if the library is of no use. */
  start(connection: Connection): Routines;
}

export const ALLOC_FAILED = "ALLOC_FAILED";
/** With less free memory than this, a library that does not start may only lack the room for its code. */
export const ROOM_TO_START_BYTES = 512 * 2 ** 20;

export function addressOf({ storage, dtype, offset }: Elements, furtherElements = 0): number {
  return (storage.buffer as Block).handle + (offset + furtherElements) * itemSize(dtype);
}

/** A loaded library at work on one stream, with memory from that stream's pool. */
export class Connection {
  readonly library: NativeLibrary;
  readonly stream: Stream;
  readonly #vendor: Vendor<unknown>;
  readonly #pool: BlockPool;

  constructor(vendor: Vendor<unknown>, library: NativeLibrary, stream: Stream, pool: BlockPool) {
    this.#vendor = vendor;
    this.library = library;
    this.stream = stream;
    this.#pool = pool;
  }

  /** A library that is out of memory gets a second try, with what the pool had lying idle. */
  call(operation: string, name: string, ...args: NativeArgument[]): void {
    let status = this.statusOf(name, ...args);
    if (this.isOutOfMemory(status)) {
      this.releaseIdle();
      status = this.statusOf(name, ...args);
    }
    this.check(operation, name, status);
  }

  statusOf(name: string, ...args: NativeArgument[]): number {
    // The libraries work in whichever context is current.
    this.stream.makeCurrent();
    return this.library.statusOf(name, args);
  }

  isOutOfMemory(status: number): boolean {
    return this.#vendor.statuses[status] === ALLOC_FAILED;
  }

  check(operation: string, name: string, status: number): void {
    if (status === 0) return;
    const { statuses } = this.#vendor;
    if (this.isOutOfMemory(status)) throw this.#noRoom(operation);
    const remedy = "With openDevice(name, { vendorLibraries: false }), voxkiln's own kernels run instead.";
    const cause = `${name} failed with ${statuses[status] ?? `status ${status}`}`;
    throw new DeviceError(operation, `${cause}. ${remedy}`, { cause });
  }

  /** Calls a function that makes a handle. These report a lack of memory under any status. */
  create(name: string): number {
    const handle = new BigUint64Array(1);
    if (this.statusOf(name, handle) !== 0) {
      this.releaseIdle();
      const status = this.statusOf(name, handle);
      if (status !== 0) this.requireRoomToStart();
      this.check(this.#vendor.title, name, status);
    }
    return Number(handle[0]);
  }

  /** For a library that has failed to start: puts the blame on a full card, if it is full. */
  requireRoomToStart(): void {
    if (this.stream.freeBytes < ROOM_TO_START_BYTES) throw this.#noRoom(this.#vendor.title);
  }

  /** The memory is the library's for good, unless `start` fails. */
  withLastingMemory<T>(bytes: number, start: (address: number) => T): T {
    const block = this.#take(this.#vendor.title, bytes);
    try {
      return start(block.handle);
    } catch (error) {
      this.#pool.give(block);
      throw error;
    }
  }

  /** The memory may go back at once, since whoever gets it next is behind `work` in the stream. */
  withScratch<T>(operation: string, bytes: number, work: (address: number) => T): T {
    const block = this.#take(operation, bytes);
    try {
      return work(block.handle);
    } finally {
      this.#pool.give(block);
    }
  }

  synchronize(): void {
    this.stream.block(this.stream.mark());
  }

  releaseIdle(): void {
    this.#pool.releaseIdle();
  }

  #take(operation: string, bytes: number): Block {
    const block = this.#pool.take(bytes);
    if (block) return block;
    const problem = `There is no room for the ${describeBytes(bytes)} that ${this.#vendor.title} needs to work in.`;
    throw new OutOfMemoryError(operation, `${problem} ${MEMORY_ADVICE}`);
  }

  #noRoom(operation: string): OutOfMemoryError {
    return new OutOfMemoryError(operation, `${this.#vendor.title} found no room on the card. ${MEMORY_ADVICE}`);
  }
}
