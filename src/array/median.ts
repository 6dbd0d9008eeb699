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

/** Keys from `least` to `least + span` are counted, in bins of 2^`shift`. */
export type KeyBins = readonly [least: number, span: number, shift: number];

export type KeyCounter<Parameters extends unknown[]> = (
  device: Device,
  length: number,
  bins: KeyBins,
  ...args: LaunchArguments<Parameters>
) => Promise<Int32Array>;

/** Histograms of the int32 keys that `keyOf(k, item, ...args)` gives, which are never stored. */
export function keyCounter<Parameters extends unknown[]>(
  keyOf: (k: never, item: number, ...args: Parameters) => number,
  helpers: Record<string, Helper> = {},
): KeyCounter<Parameters> {
  type KeyedThread = Thread & { keyOf(item: number, ...args: unknown[]): number };

  function binOfKey(k: KeyedThread, item: number, [least, span, shift]: readonly Int[], ...args: unknown[]): number {
    const offset = k.uint32(k.int32(k.keyOf(item, ...args)) - least);
    return offset <= k.uint32(span) ? k.int32(offset >>> shift) : -1;
  }
  const countKeys = histogramOf(binOfKey, { ...helpers, keyOf });

  return (device, length, bins, ...args) => countKeys(device, length, (bins[1] >>> bins[2]) + 1, bins, ...args);
}

/** The exact median, from histograms of at most `mostBins`. Each looks only into the bin of the last that held it. */
export async function medianOfKeys(
  range: KeyRange,
  mostBins: number,
  countIn: (bins: KeyBins) => Promise<ArrayLike<number>>,
): Promise<Median | undefined> {
  let [least, greatest] = range;
  let [count, below] = [0, 0];
  for (;;) {
    const span = greatest - least;
    const shift = Math.max(32 - Math.clz32(span) - Math.log2(mostBins), 0);
    const counts = await countIn([least, span, shift]);
    if (count === 0) for (let bin = 0; bin < counts.length; bin++) count += counts[bin];
    if (count === 0) return undefined;
    let bin = 0;
    for (; 2 * (below + counts[bin]) < count; bin++) below += counts[bin];
    least += bin * 2 ** shift;
    greatest = Math.min(least + 2 ** shift - 1, greatest);
    if (shift === 0) return { key: least, count, below, equal: counts[bin] };
  }
}

/** The exact median of the keys that `keyOf` gives, without storing or sorting them. */
export function medianOf<Parameters extends unknown[]>(
  keyOf: (k: never, item: number, ...args: Parameters) => number,
  helpers: Record<string, Helper> = {},
): (
  device: Device,
  length: number,
  range: KeyRange,
  ...args: LaunchArguments<Parameters>
) => Promise<Median | undefined> {
  const count = keyCounter(keyOf, helpers);
  return (device, length, range, ...args) =>
    medianOfKeys(range, privateBins(device), (bins) => count(device, length, bins, ...args));
}
