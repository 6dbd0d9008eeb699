import { CAN_SHARE_MEMORY } from "#backends/cpu/host";
import { roundUp } from "../../shape.js";
import { BUFFER_ALIGNMENT } from "../contract.js";
import { HEAP_START, MOST_PAGES, PAGE_BYTES } from "./layout.js";

export interface Range {
  address: number;
  bytes: number;
}

/** Small blocks get a region of their own, or a long-lived one would split the hole that a volume needs. */
const SMALL_REGION_BYTES = 32 * 2 ** 20;
/** Keeps volumes of a power-of-two size from competing for the same cache sets. */
const STAGGER_BYTES = 5 * BUFFER_ALIGNMENT;
const LARGE_START = HEAP_START + SMALL_REGION_BYTES + BUFFER_ALIGNMENT;
const END = MOST_PAGES * PAGE_BYTES;

export const HEAP_BYTES = END - LARGE_START;

/** A best-fit allocator that merges free neighbours, since WebAssembly memory grows but never shrinks. */
export class Heap {
  readonly memory = new WebAssembly.Memory({
    initial: HEAP_START / PAGE_BYTES,
    maximum: MOST_PAGES,
    shared: CAN_SHARE_MEMORY,
  });
  /** By address. */
  readonly #holes: Range[] = [
    { address: HEAP_START, bytes: SMALL_REGION_BYTES },
    { address: LARGE_START, bytes: HEAP_BYTES },
  ];
  #usedBytes = 0;

  get usedBytes(): number {
    return this.#usedBytes;
  }

  allocate(wanted: number): Range | undefined {
    const bytes = roundUp(Math.max(wanted, 1), BUFFER_ALIGNMENT) + (wanted >= PAGE_BYTES ? STAGGER_BYTES : 0);
    let best: Range | undefined;
    for (const hole of this.#holes) {
      // The last hole is mostly untouched memory, so any other is better.
      const isBetter = !best || (hole.bytes < best.bytes && hole.address + hole.bytes < END);
      if (hole.bytes >= bytes && isBetter) best = hole;
    }
    if (!best || !this.#growTo(best.address + bytes)) return undefined;
    const block = { address: best.address, bytes };
    best.address += bytes;
    best.bytes -= bytes;
    if (best.bytes === 0) this.#holes.splice(this.#holes.indexOf(best), 1);
    this.#usedBytes += bytes;
    return block;
  }

  free({ address, bytes }: Range): void {
    this.#usedBytes -= bytes;
    const holes = this.#holes;
    const place = holes.findLastIndex((hole) => hole.address < address) + 1;
    holes.splice(place, 0, { address, bytes });
    for (const left of [place, place - 1]) {
      if (left < 0 || holes[left].address + holes[left].bytes !== holes[left + 1]?.address) continue;
      holes[left].bytes += holes[left + 1].bytes;
      holes.splice(left + 1, 1);
    }
  }

  /** Views go stale when the memory grows, so they are made when needed. */
  view(address: number, length: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, length);
  }

  #growTo(end: number): boolean {
    const missing = Math.ceil((end - this.memory.buffer.byteLength) / PAGE_BYTES);
    try {
      if (missing > 0) this.memory.grow(missing);
      return true;
    } catch (error) {
      if (error instanceof RangeError) return false;
      throw error;
    }
  }
}
