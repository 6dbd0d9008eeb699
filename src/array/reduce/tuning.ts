/** Every number that the speed of reductions and of `cumsum` was tuned with. */

/** A thread merges a batch as a tree, and at most this many batches one after the other. It bounds the rounding error. */
export const MOST_BATCHES = 16;

export const GPU = {
  threads: 256,
  /** The loads of one batch, which are all in flight together: of single elements, and of 16 bytes. */
  loads: 8,
  quadLoads: 4,
  /** Threads that read one unbroken stretch of memory, as far as the shape allows. */
  neighbours: 32,
  /** How many outputs lie side by side in a group that works down the columns of a wide array. */
  columns: 64,
  /** Groups to aim for, in multiples of the device's resident groups. */
  groupsPerSlot: 4,
  /** With no more batches per thread than this, splitting the axis would not pay for the second launch. */
  unsplitBatches: 4,
  /** Elements per thread in a tile of `cumsum`. An odd number keeps the threads in different banks. */
  tileRun: 7,
} as const;

export const CPU = {
  /** The rows of one batch. */
  loads: 8,
  /** Accumulators per block, which stay in the first-level cache. */
  columns: 2048,
  /** How wide the rows get into which a long axis is folded. */
  foldedColumns: 64,
  /** Fewer elements side by side than this are not worth a loop in SIMD lanes. */
  leastColumns: 16,
} as const;

/** Elements that a thread of `cumsum` adds up one after the other, where it works without tiles. */
export const SCAN_RUN = 32;
