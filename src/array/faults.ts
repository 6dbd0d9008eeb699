/** Follows bounds checks from the launch that makes them to the reads that depend on that launch, and to no others. */
import type { Backend } from "../backends/contract.js";
import { FAULT_WORDS } from "../compiler/ir.js";
import type { CompiledKernel } from "../compiler/signature.js";
import { bytesOf } from "../dtype.js";
import { KernelError, OutOfMemoryError } from "../errors.js";

const PAGE_WORDS = 256 * FAULT_WORDS;

/** A device buffer with the fault records of successive launches. */
class Page {
  readonly buffer: unknown;
  usedWords = 0;
  readonly #backend: Backend;
  #final: Promise<Int32Array> | undefined;

  constructor(backend: Backend) {
    this.#backend = backend;
    this.buffer = backend.allocate(4 * PAGE_WORDS);
    if (this.buffer === undefined)
      throw new OutOfMemoryError("launch", `${backend.info.id} has no memory left for bounds checks.`);
    backend.upload(this.buffer, new Uint8Array(4 * PAGE_WORDS));
  }

  async read(): Promise<Int32Array> {
    if (this.#final) return this.#final;
    const words = new Int32Array(PAGE_WORDS);
    await this.#backend.download(this.buffer, 0, bytesOf(words));
    return words;
  }

  /** Moves the page to the host, for good. */
  close(): void {
    this.#final = this.read();
    // A failed device is reported by the reads themselves.
    this.#final.catch(() => {});
    this.#backend.free(this.buffer);
  }
}

export interface FaultRecord {
  readonly page: Page;
  readonly at: number;
  readonly kernel: CompiledKernel;
  /** How many checked launches came before. */
  readonly turn: number;
}

/** A launch whose results may be spoilt, by its own record or by those of the launches that it read from. */
export interface Suspicion {
  record: FaultRecord | undefined;
  causes: readonly Suspicion[];
  /** Set once a read that depends on the launch has been rejected. */
  isReported?: boolean;
}

export function isCleared({ record, causes }: Suspicion): boolean {
  return !record && causes.length === 0;
}

export class FaultLog {
  readonly #backend: Backend;
  #page: Page | undefined;
  #turn = 0;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  reserve(kernel: CompiledKernel): FaultRecord {
    if (this.#page && (this.#page.usedWords === PAGE_WORDS || this.#backend.isSpoilt?.(this.#page.buffer))) {
      this.#page.close();
      this.#page = undefined;
    }
    this.#page ??= new Page(this.#backend);
    const record = { page: this.#page, at: this.#page.usedWords, kernel, turn: this.#turn++ };
    this.#page.usedWords += FAULT_WORDS;
    return record;
  }
}

/** Rejects with the earliest fault that a result depends on. Otherwise the launches behind it are cleared. */
export async function settle(suspicion: Suspicion): Promise<void> {
  const open = new Set([suspicion]);
  for (const { causes } of open) for (const cause of causes) open.add(cause);
  const records = [...open].flatMap(({ record }) => record ?? []).sort((a, b) => a.turn - b.turn);
  const pages = [...new Set(records.map(({ page }) => page))];
  const contents = await Promise.all(pages.map((page) => page.read()));

  for (const { page, at, kernel } of records) {
    const [site, index, length] = contents[pages.indexOf(page)].subarray(at);
    if (site === 0) continue;
    for (const behind of open) behind.isReported = true;
    throw new KernelError(kernel.ir.name, kernel.checkSites[site - 1](index, length));
  }
  for (const passed of open) Object.assign(passed, { record: undefined, causes: [] });
}
