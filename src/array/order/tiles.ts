/**
 * The GPU's shape of a radix pass. A group sorts a tile of keys by their byte in shared memory, so that the keys of one
 * digit leave side by side. It takes the byte as two nibbles, whose counters are few enough for each thread to have its own.
 */
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import { libraryKernel } from "../kernel.js";
import { sumBefore } from "../scan.js";
import { KEY_KERNEL, type KeyFormat } from "./keys.js";

export const DIGITS = 256;
/** Odd, so that the threads' runs of a tile start in different banks. */
const KEYS_PER_THREAD = [15, 7, 3, 1];
/** The counters, the scans and the tables by digit. */
const FIXED_SHARED_BYTES = 13 * 1024;
const MOST_SHARED_BYTES = 32 * 1024;

/** The longest run per thread that fits the shared memory, and that `share` keys per group would fill. */
export function keysPerThread({ bits, hasValues }: KeyFormat, share: number, sharedBytes: number): number {
  const room = Math.min(sharedBytes, MOST_SHARED_BYTES + (hasValues || bits > 32 ? 16 * 1024 : 0)) - FIXED_SHARED_BYTES;
  const bytesPerKey = Math.max(bits / 8, 4) + (hasValues ? 4 : 0);
  return KEYS_PER_THREAD.find((count) => count * DIGITS * bytesPerKey <= room && count * DIGITS < 2 * share) ?? 1;
}

/** The places that a stable sort gives to the nibbles of all threads. A word holds two counters, of n and of n + 8. */
function rankNibbles(k: Thread & Bound<{ sumBefore: typeof sumBefore }>, nibbles: readonly number[]): number[] {
  const counters = k.shared("int32", 8 * k.groupSize);
  const lowTotal = k.shared("int32", 1);
  const wordOf = (nibble: number): number => (nibble & 7) * k.groupSize + k.thread;
  const shiftOf = (nibble: number): number => (nibble & 8) << 1;
  for (const nibble of k.unroll(8)) counters[wordOf(nibble)] = 0;
  const ownBefore = nibbles.map((nibble) => {
    const word = counters[wordOf(nibble)];
    counters[wordOf(nibble)] = word + (1 << shiftOf(nibble));
    return word;
  });
  k.barrier();

  const words = [...k.load4(counters, 8 * k.thread), ...k.load4(counters, 8 * k.thread + 4)];
  let sum = 0;
  const within = words.map((word) => {
    sum += word;
    return sum - word;
  });
  const start = k.sumBefore(sum);
  for (const half of [0, 4])
    k.store4(
      counters,
      8 * k.thread + half,
      k.unroll(4).map((place) => start + within[half + place]),
    );
  if (k.thread === k.groupSize - 1) lowTotal[0] = (start + sum) << 16;
  k.barrier();

  const afterLow = lowTotal[0];
  return nibbles.map(
    (nibble, place) => ((counters[wordOf(nibble)] + ownBefore[place] + afterLow) >> shiftOf(nibble)) & 0xffff,
  );
}

/** Where this thread's digit goes first. Without a scan, `counts` is by group and then by digit. */
function firstPlace(
  k: Thread & Bound<{ sumBefore: typeof sumBefore }> & { isScanned: boolean },
  counts: In<"int32">,
): number {
  const [row, group] = k.group;
  if (k.isScanned) return counts[(row * k.groupSize + k.thread) * k.groupCount[1] + group];
  let [earlier, total] = [0, 0];
  for (const cell of k.spread(counts.length)) {
    const count = counts[cell];
    total += count;
    if (cell < group * k.groupSize) earlier += count;
  }
  return earlier + k.sumBefore(total);
}

export const moveInTiles = libraryKernel(
  function moveInTiles(
    k,
    keys: In,
    values: In<"int32">,
    [length, share, shift]: readonly Int[],
    counts: In<"int32">,
    movedKeys: Out,
    movedValues: Out<"int32">,
  ) {
    const size = k.perThread * k.groupSize;
    const tile = k.shared(k.keyType, size);
    const carried = k.shared("int32", k.hasValues ? size : 1);
    const runStarts = k.shared("int32", k.groupSize);
    const offsets = k.shared("int32", k.groupSize);
    const striped = k.unroll(k.perThread).map((turn) => turn * k.groupSize + k.thread);
    const blocked = k.unroll(k.perThread).map((turn) => k.thread * k.perThread + turn);
    const begin = k.group[0] * length + k.group[1] * share;
    const count = Math.min(length - k.group[1] * share, share);
    // Each thread also keeps the books of the digit that has its number.
    let next = k.firstPlace(counts);

    for (let done = 0; done < count; done += size) {
      const filled = Math.min(count - done, size);
      const sources = striped.map((place) => begin + done + Math.min(place, filled - 1));
      const loaded = sources.map((i) => k.toKey(keys[i]));
      for (const turn of k.unroll(k.perThread)) {
        // The greatest key keeps the empty places at the end.
        tile[striped[turn]] = striped[turn] < filled ? loaded[turn] : ~k.cast(k.keyType, 0);
        if (k.hasValues) carried[striped[turn]] = values[sources[turn]];
      }
      k.barrier();

      for (let nibble = 0; nibble < 8; nibble += 4) {
        const ownKeys = blocked.map((place) => tile[place]);
        const ownValues = blocked.map((place) => (k.hasValues ? carried[place] : 0));
        const ranks = k.rankNibbles(ownKeys.map((key) => k.digitOf(key, shift + nibble, 4)));
        for (const turn of k.unroll(k.perThread)) {
          tile[ranks[turn]] = ownKeys[turn];
          if (k.hasValues) carried[ranks[turn]] = ownValues[turn];
        }
        k.barrier();
      }

      let runStart = 0;
      for (const level of k.unroll(Math.floor(Math.log2(size)) + 1)) {
        const trial = Math.min(runStart + (1 << (Math.floor(Math.log2(size)) - level)), filled);
        runStart = k.digitOf(tile[trial - 1], shift, 8) < k.thread ? trial : runStart;
      }
      runStarts[k.thread] = runStart;
      offsets[k.thread] = next - runStart;
      k.barrier();
      next += (k.thread === k.groupSize - 1 ? filled : runStarts[k.thread + 1]) - runStart;
      const sorted = striped.map((place) => tile[place]);
      const targets = sorted.map((key, turn) => offsets[k.digitOf(key, shift, 8)] + striped[turn]);
      for (const turn of k.unroll(k.perThread)) {
        if (striped[turn] >= filled) continue;
        movedKeys[targets[turn]] = k.fromKey(sorted[turn]);
        if (k.hasValues) movedValues[targets[turn]] = carried[striped[turn]];
      }
    }
  },
  {
    constants: { ...KEY_KERNEL.constants, perThread: 1, isScanned: true },
    helpers: { ...KEY_KERNEL.helpers, firstPlace, rankNibbles, sumBefore },
    groupSize: DIGITS,
  },
);
