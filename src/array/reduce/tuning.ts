/** Every number that the speed of reductions and of `cumsum` was tuned with. */

/** A thread merges a batch as a tree, and at most this many batches one after the other. It bounds the rounding error. */
export const MOST_BATCHES = 16;

export const GPU = {
  threads: 256,
  /** The loads of one batch, which are all in flight together: of single elements, and of 16 bytes. */
  loads: 8,
  quadLoads: 4,
  /** Elements that neighbouring threads read as one unbroken stretch, as far as the shape allows. */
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
  /** Accumulators per block. They stay in the first-level cache, and rows this long are each prefetched as a stream. */
  columns: 2048,
  /** Fewer elements side by side than this are not worth a loop in SIMD lanes. */
  leastColumns: 16,
} as const;

/** Elements that a thread adds up one after the other, in `cumsum` without tiles and in the sums of weights. */
export const SCAN_RUN = 32;
