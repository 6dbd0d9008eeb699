import { COUNT, requireFunction, requireNumber, requireOptions, wholeFrom } from "./arguments.js";
import type { Device } from "./device.js";

/** The options of `device.time()`. */
export interface TimingOptions {
  /** Timed runs. Default 7. */
  repeats?: number;
  /** Runs before those, which are not timed. Default 1. */
  warmups?: number;
}

/** What `device.time()` measured, in milliseconds. */
export interface Timing {
  /** The median of the timed runs. */
  readonly median: number;
  /** The fastest run. */
  readonly min: number;
  /** The slowest run. */
  readonly max: number;
  /** In the order of the runs. */
  readonly samples: readonly number[];
}

export async function timeWork(device: Device, work: () => unknown, options: TimingOptions): Promise<Timing> {
  requireFunction("time", "work", work);
  requireOptions("time", options, ["repeats", "warmups"]);
  const repeats = requireNumber("time", "repeats", options.repeats ?? 7, wholeFrom(1, 1e6));
  const warmups = requireNumber("time", "warmups", options.warmups ?? 1, COUNT);
  const samples: number[] = [];
  for (let run = -warmups; run < repeats; run++) {
    const earlier = new Set(device.leases);
    await device.synchronize();
    const start = performance.now();
    try {
      await work();
      await device.synchronize();
      if (run >= 0) samples.push(performance.now() - start);
    } finally {
      for (const lease of device.leases) if (!earlier.has(lease)) lease.end();
    }
  }
  const sorted = samples.toSorted((a, b) => a - b);
  const median = (sorted[(repeats - 1) >> 1] + sorted[repeats >> 1]) / 2;
  return { median, min: sorted[0], max: sorted[repeats - 1], samples };
}
