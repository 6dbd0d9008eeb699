import type { Bound, Helper, Int, Thread } from "../compiler/language.js";
import type { Device } from "./device.js";
import { histogramOf, privateBins } from "./histogram.js";
import type { LaunchArguments } from "./kernel.js";
import { fromOrderKey, orderKey } from "./ordering.js";

export interface Median {
  /** The lower of the two middle samples, if their number is even. */
  readonly value: number;
  /** How many samples there are in all, below the value, and equal to it. */
  readonly count: number;
  readonly below: number;
  readonly equal: number;
}

export type MedianFinder<Parameters extends unknown[]> = (
  device: Device,
  length: number,
  ...args: LaunchArguments<Parameters>
) => Promise<Median | undefined>;

/**
 * The exact median of whatever a helper says, without storing or sorting the samples: `sampleOf(k, item, ...args)`
 * gives an item's float32 sample, or NaN to leave it out.
 */
export function medianOf<Parameters extends unknown[]>(
  sampleOf: (k: never, item: number, ...args: Parameters) => number,
  helpers: Record<string, Helper> = {},
): MedianFinder<Parameters> {
  type SamplingThread = Thread &
    Bound<{ orderKey: typeof orderKey }> & { sampleOf(item: number, ...args: unknown[]): number };

  function nextDigit(
    k: SamplingThread,
    item: number,
    [known, knownMask, shift]: readonly Int[],
    ...args: unknown[]
  ): number {
    const sample = k.float32(k.sampleOf(item, ...args));
    const key = k.orderKey(sample, "float32") ^ (1 << 31);
    return !k.isNaN(sample) && (key & knownMask) === known ? k.int32((key & ~knownMask) >>> shift) : -1;
  }
  const countDigits = histogramOf(nextDigit, { ...helpers, sampleOf, orderKey });

  return async (device, length, ...args) => {
    let [known, knownMask, shift] = [0, 0, 32];
    let [count, below, equal] = [0, 0, 0];
    // The key's bits are found from the top, as many per pass as a group can count alone.
    while (shift > 0) {
      const bits = Math.min(Math.log2(privateBins(device)), shift);
      shift -= bits;
      const counts = await countDigits(device, length, 2 ** bits, [known, knownMask, shift], ...args);
      count ||= counts.reduce((sum, inBin) => sum + inBin, 0);
      if (count === 0) return undefined;
      let digit = 0;
      for (; 2 * (below + counts[digit]) < count; digit++) below += counts[digit];
      equal = counts[digit];
      known |= digit << shift;
      knownMask = -1 << shift;
    }
    return { value: fromOrderKey(known ^ (1 << 31), "float32"), count, below, equal };
  };
}
