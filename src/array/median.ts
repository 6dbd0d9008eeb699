import type { Helper, Int, Thread } from "../compiler/language.js";
import type { Device } from "./device.js";
import { histogramOf, privateBins } from "./histogram.js";
import type { LaunchArguments } from "./kernel.js";

export interface Median {
  /** The lower of the two middle keys, if their number is even. */
  readonly key: number;
  /** How many keys there are in all, below this one, and equal to it. */
  readonly count: number;
  readonly below: number;
  readonly equal: number;
}

/** Only the keys from the first to the second count. The narrower that is, the fewer passes it takes. */
export type KeyRange = readonly [least: number, greatest: number];

export type MedianFinder<Parameters extends unknown[]> = (
  device: Device,
  length: number,
  range: KeyRange,
  ...args: LaunchArguments<Parameters>
) => Promise<Median | undefined>;

/**
 * The exact median of the int32 keys that `keyOf(k, item, ...args)` gives, without storing or sorting them. Each pass
 * counts them into bins, and the next one looks only into the bin that holds the median.
 */
export function medianOf<Parameters extends unknown[]>(
  keyOf: (k: never, item: number, ...args: Parameters) => number,
  helpers: Record<string, Helper> = {},
): MedianFinder<Parameters> {
  type KeyedThread = Thread & { keyOf(item: number, ...args: unknown[]): number };

  function binOfKey(k: KeyedThread, item: number, [least, span, shift]: readonly Int[], ...args: unknown[]): number {
    const offset = k.uint32(k.int32(k.keyOf(item, ...args)) - least);
    return offset <= k.uint32(span) ? k.int32(offset >>> shift) : -1;
  }
  const countKeys = histogramOf(binOfKey, { ...helpers, keyOf });

  return async (device, length, range, ...args) => {
    let [least, greatest] = range;
    let [count, below] = [0, 0];
    for (;;) {
      const span = greatest - least;
      const shift = Math.max(32 - Math.clz32(span) - Math.log2(privateBins(device)), 0);
      const counts = await countKeys(device, length, (span >>> shift) + 1, [least, span, shift], ...args);
      count ||= counts.reduce((sum, inBin) => sum + inBin, 0);
      if (count === 0) return undefined;
      let bin = 0;
      for (; 2 * (below + counts[bin]) < count; bin++) below += counts[bin];
      least += bin * 2 ** shift;
      greatest = Math.min(least + 2 ** shift - 1, greatest);
      if (shift === 0) return { key: least, count, below, equal: counts[bin] };
    }
  };
}
