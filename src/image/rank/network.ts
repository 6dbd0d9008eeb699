/**
 * Kernel helpers that unfold into a selection network. Neighbouring windows merge the slices that they share only once
 * (Adams 2021, "Fast median filters using separable sorting networks"). The compiler drops the unused comparisons.
 */
import type { Thread } from "../../compiler/language.js";

type Keys = readonly number[];

interface NetworkThread extends Thread {
  merge(a: Keys, b: Keys): Keys;
  mergeAll(lists: readonly Keys[]): Keys;
}

/** Batcher's odd-even merge of two sorted lists of any lengths. */
export function merge(k: NetworkThread, a: Keys, b: Keys): Keys {
  if (a.length === 0 || b.length === 0) return [...a, ...b];
  if (a.length + b.length === 2) return [Math.min(a[0], b[0]), Math.max(a[0], b[0])];
  const half = (list: Keys, parity: number): Keys =>
    k.unroll((list.length + 1 - parity) >> 1).map((place) => list[2 * place + parity]);
  const [even, odd] = [0, 1].map((parity) => k.merge(half(a, parity), half(b, parity)));
  return k.unroll(a.length + b.length).map((place) => {
    const pair = (place + 1) >> 1;
    if (pair === 0 || pair > odd.length) return even[pair];
    if (pair === even.length) return odd[pair - 1];
    return place % 2 === 1 ? Math.min(odd[pair - 1], even[pair]) : Math.max(odd[pair - 1], even[pair]);
  });
}

export function mergeAll(k: NetworkThread, lists: readonly Keys[]): Keys {
  if (lists.length <= 1) return lists[0] ?? [];
  const half = lists.length >> 1;
  return k.merge(k.mergeAll(lists.slice(0, half)), k.mergeAll(lists.slice(half)));
}

/** The median of every `height` successive slices, each of which is sorted. */
export function slidingMedians(k: NetworkThread, slices: readonly Keys[], height: number): Keys {
  const perSlice = slices[0].length;
  // `known` stands for the slices from `low` up to `high`. The windows from `first` to `last` all hold those.
  const select = (first: number, last: number, low: number, high: number, known: Keys, rank: number): Keys => {
    const shared = Math.max(first + height - last, 0);
    const added =
      high > low
        ? [...slices.slice(last, low), ...slices.slice(high, last + shared)]
        : slices.slice(last, last + shared);
    const merged = k.merge(known, k.mergeAll(added));
    if (first === last) return [merged[rank]];
    // The keys that are still to come can move the median only so far.
    const dropped = Math.max(rank - (height - shared) * perSlice, 0);
    const candidates = merged.slice(dropped, rank + 1);
    const split = (first + last) >> 1;
    return [
      ...select(first, split, last, last + shared, candidates, rank - dropped),
      ...select(split + 1, last, last, last + shared, candidates, rank - dropped),
    ];
  };
  return select(0, slices.length - height, 0, 0, [], (height * perSlice) >> 1);
}
