/** What the system's C library does for large arrays and JavaScript cannot. */
import { type CFunction, fromCLibrary } from "./c-library.js";

const MADV_HUGEPAGE = 14;
const HUGE_PAGE_BYTES = 2 ** 21;

let madvise: CFunction | undefined;
let memcpy: CFunction | undefined;

/**
 * Asks Linux to back untouched memory with large pages, as NumPy does. Faulting in small ones takes longer than a
 * download does. It is only a hint, so its outcome is of no interest.
 */
export function preferHugePages(address: number, bytes: number): void {
  if (process.platform !== "linux") return;
  madvise ??= fromCLibrary("madvise", "int", ["uintptr_t", "size_t", "int"]);
  const start = Math.ceil(address / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES;
  madvise(start, Math.floor((address + bytes - start) / HUGE_PAGE_BYTES) * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

/** Copies on one of Node's own threads. Both ranges must stay alive until it is done. */
export function copyInBackground(to: number, from: number, bytes: number): Promise<void> {
  memcpy ??= fromCLibrary("memcpy", "uintptr_t", ["uintptr_t", "uintptr_t", "size_t"]);
  const { async: start } = memcpy;
  return new Promise((resolve, reject) =>
    start(to, from, bytes, (error: Error | null) => (error ? reject(error) : resolve())),
  );
}
