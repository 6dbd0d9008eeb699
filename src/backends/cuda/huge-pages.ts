import koffi from "koffi";

const MADV_HUGEPAGE = 14;
const HUGE_PAGE_BYTES = 2 ** 21;

let madvise: ((address: number, bytes: number, advice: number) => number) | undefined;

/**
 * Asks Linux to back untouched memory with large pages, as NumPy does. Faulting in small ones takes longer than a
 * download does. It is only a hint, so its outcome is of no interest.
 */
export function preferHugePages(address: number, bytes: number): void {
  if (process.platform !== "linux") return;
  madvise ??= koffi.load(null).func("madvise", "int", ["uintptr_t", "size_t", "int"]);
  const start = Math.ceil(address / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
  madvise(start, Math.floor((address + bytes - start) / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}
