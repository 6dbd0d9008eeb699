import { itemSize } from "../../../dtype.js";
import { DeviceError, describeBytes, MEMORY_ADVICE, OutOfMemoryError } from "../../../errors.js";
import type { Elements } from "../../contract.js";
import type { Block, BlockPool } from "../../gpu/block-pool.js";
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
    const { title, statuses } = this.#vendor;
    if (this.isOutOfMemory(status))
      throw new OutOfMemoryError(operation, `${title} found no room on the card. ${MEMORY_ADVICE}`);
    const remedy = "With openDevice(name, { vendorLibraries: false }), voxkiln's own kernels run instead.";
    const cause = `${name} failed with ${statuses[status] ?? `status ${status}`}`;
    throw new DeviceError(operation, `${cause}. ${remedy}`, { cause });
  }

  /** Calls a function that makes a handle. These report a lack of memory under any status. */
  create(name: string): number {
    const handle = new BigUint64Array(1);
    if (this.statusOf(name, handle) !== 0) {
      this.releaseIdle();
      this.check(this.#vendor.title, name, this.statusOf(name, handle));
    }
    return Number(handle[0]);
  }

  take(operation: string, bytes: number): Block {
    const block = this.#pool.take(bytes);
    if (block) return block;
    const problem = `There is no room for the ${describeBytes(bytes)} that ${this.#vendor.title} needs to work in.`;
    throw new OutOfMemoryError(operation, `${problem} ${MEMORY_ADVICE}`);
  }

  /** The memory may go back at once, since whoever gets it next is behind `work` in the stream. */
  withScratch<T>(operation: string, bytes: number, work: (address: number) => T): T {
    const block = this.take(operation, bytes);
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
}
