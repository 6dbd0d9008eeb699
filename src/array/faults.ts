/** Follows bounds checks from the launch that makes them to the reads that depend on that launch, and to no others. */
import type { Backend } from "../backends/contract.js";
import { FAULT_WORDS } from "../compiler/ir.js";
import type { CompiledKernel } from "../compiler/signature.js";
import { bytesOf } from "../dtype.js";
import { KernelError, OutOfMemoryError } from "../errors.js";
import type { View } from "./view.js";

const PAGE_WORDS = 256 * FAULT_WORDS;
/** With this many launches in doubt, their records are fetched even if nothing is read, so that memory stays flat. */
const MANY_OPEN = 256;
/** A loop that never yields lets no such fetch finish, and is made to wait at this many. */
const MOST_OPEN = 4096;

/** A device buffer with the fault records of successive launches. */
interface Page {
  readonly buffer: unknown;
  usedWords: number;
  /** Its records that are not yet settled, and one more while it takes new ones. */
  users: number;
}

export interface FaultRecord {
  readonly page: Page;
  readonly at: number;
  readonly kernel: CompiledKernel;
  /** How many checked launches came before. */
  readonly turn: number;
}

interface Fault {
  readonly error: Error;
  readonly turn: number;
  /** Set once it has rejected a read. */
  isReported: boolean;
}

/** A launch whose results may be spoilt, by its own record or by those of the launches that it read from. */
export class Suspicion {
  /** The earliest, once it is settled. */
  fault: Fault | undefined;

  constructor(
    public record: FaultRecord | undefined,
    public causes: readonly Suspicion[],
  ) {}

  get isSettled(): boolean {
    return !this.record && this.causes.length === 0;
  }

  get isCleared(): boolean {
    return this.isSettled && !this.fault;
  }
}

/** A page's words, or why they could not be read. */
type Contents = Map<Page, Int32Array | Error>;

export class FaultLog {
  readonly #backend: Backend;
  #page: Page | undefined;
  #turn = 0;
  /** In the order of their launches, so each comes after its causes. */
  #open: Suspicion[] = [];
  #isTidying = false;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  reserve(kernel: CompiledKernel): FaultRecord {
    if (this.#page && (this.#page.usedWords === PAGE_WORDS || this.#backend.isSpoilt?.(this.#page.buffer))) {
      this.#release(this.#page);
      this.#page = undefined;
    }
    this.#page ??= this.#newPage();
    const record = { page: this.#page, at: this.#page.usedWords, kernel, turn: this.#turn++ };
    this.#page.usedWords += FAULT_WORDS;
    return record;
  }

  /** What queued work writes is as doubtful as its own checks and all that it was given. */
  passOn(views: readonly View[], isWritten: (place: number) => boolean, record?: FaultRecord): void {
    const causes: Suspicion[] = [];
    for (let place = 0; place < views.length; place++) {
      const { suspicion } = views[place].storage;
      if (!suspicion || suspicion.isCleared || causes.includes(suspicion)) continue;
      // Writing to an array again after its fault was reported is a second try, which starts clean.
      if (!(suspicion.fault?.isReported && isWritten(place))) causes.push(suspicion);
    }
    const suspicion = record || causes.length > 1 ? this.#suspect(record, causes) : causes[0];
    for (let place = 0; place < views.length; place++) if (isWritten(place)) views[place].storage.suspicion = suspicion;
  }

  #suspect(record: FaultRecord | undefined, causes: readonly Suspicion[]): Suspicion {
    const suspicion = new Suspicion(record, causes);
    if (record) record.page.users++;
    this.#open.push(suspicion);
    if (this.#open.length % MOST_OPEN === 0) this.settleNow();
    else if (this.#open.length >= MANY_OPEN && !this.#isTidying) void this.#tidy();
    return suspicion;
  }

  /** Rejects with the earliest fault that a result depends on. */
  async requireClean(suspicion: Suspicion): Promise<void> {
    const failure = suspicion.isSettled ? undefined : await this.#settle();
    if (!suspicion.isSettled) throw failure;
    if (!suspicion.fault) return;
    suspicion.fault.isReported = true;
    throw suspicion.fault.error;
  }

  /** Waits for the queue and settles all that is open, on a device that can be waited for without yielding. */
  settleNow(): void {
    if (!this.#backend.peek) return;
    const contents: Contents = new Map();
    for (const page of pagesOf(this.#open)) {
      const words = new Int32Array(PAGE_WORDS);
      this.#backend.peek(page.buffer, 0, bytesOf(words));
      contents.set(page, words);
    }
    this.#judge(this.#open, contents);
  }

  async #tidy(): Promise<void> {
    this.#isTidying = true;
    await this.#settle();
    this.#isTidying = false;
  }

  /** Resolves with the reason why some are still open, if they are. */
  async #settle(): Promise<Error | undefined> {
    const open = this.#open.slice();
    const contents: Contents = new Map();
    const fetch = async (page: Page): Promise<void> => {
      const words = new Int32Array(PAGE_WORDS);
      contents.set(
        page,
        await this.#backend.download(page.buffer, 0, bytesOf(words)).then(
          () => words,
          (error: Error) => error,
        ),
      );
    };
    await Promise.all(pagesOf(open).map(fetch));
    this.#judge(open, contents);
    return [...contents.values()].find((found) => found instanceof Error);
  }

  #judge(open: readonly Suspicion[], contents: Contents): void {
    for (const suspicion of open) {
      const { record, causes } = suspicion;
      if (suspicion.isSettled || !causes.every(({ isSettled }) => isSettled)) continue;
      const found = record && (contents.get(record.page) as Int32Array | Error);
      // A page that could not be read this time may still be good.
      if (record && found instanceof Error && !this.#backend.isSpoilt?.(record.page.buffer)) continue;
      const faults = [...causes.map(({ fault }) => fault), record && found && faultIn(record, found)];
      suspicion.fault = faults.reduce((first, fault) =>
        first && (!fault || first.turn <= fault.turn) ? first : fault,
      );
      [suspicion.record, suspicion.causes] = [undefined, []];
      if (record) this.#release(record.page);
    }
    this.#open = this.#open.filter(({ isSettled }) => !isSettled);
  }

  #newPage(): Page {
    const buffer = this.#backend.allocate(4 * PAGE_WORDS);
    if (buffer === undefined)
      throw new OutOfMemoryError("launch", `${this.#backend.info.id} has no memory left for bounds checks.`);
    try {
      this.#backend.upload(buffer, new Uint8Array(4 * PAGE_WORDS));
    } catch (error) {
      this.#backend.free(buffer);
      throw error;
    }
    return { buffer, usedWords: 0, users: 1 };
  }

  #release(page: Page): void {
    if (--page.users === 0) this.#backend.free(page.buffer);
  }
}

function pagesOf(suspicions: readonly Suspicion[]): Page[] {
  return [...new Set(suspicions.flatMap(({ record }) => record?.page ?? []))];
}

function faultIn({ at, kernel, turn }: FaultRecord, page: Int32Array | Error): Fault | undefined {
  if (page instanceof Error) return { error: page, turn, isReported: false };
  if (page[at] === 0) return undefined;
  const error = new KernelError(kernel.ir.name, kernel.checkSites[page[at] - 1](page[at + 1], page[at + 2]));
  return { error, turn, isReported: false };
}
