/** The shared WebAssembly memory: a few control words, the running launch's record, and from 1 MiB on the heap. */
export const PAGE_BYTES = 65536;
/** All that 32-bit addresses reach. */
export const MOST_PAGES = 65536;
export const RECORD_ADDRESS = 4096;
export const HEAP_START = 2 ** 20;

/** Indices of int32 control words. The counters only grow, wrapping around, and have a cache line each. */
export const CONTROL = {
  /** Chunks handed out, published and done, over all launches. */
  claimed: 0,
  published: 16,
  finished: 32,
  /** Set when a kernel trapped. */
  failed: 48,
  /** The running launch. These change only while every published chunk is done. */
  firstChunk: 64,
  chunkSize: 65,
  total: 66,
  codeAddress: 67,
  codeLength: 68,
  scratchAddress: 69,
  scratchStride: 70,
  /** How many kernels' code has been freed. Another's may since lie at the same address. */
  discards: 71,
} as const;
