/** Kernel helpers: disjoint sets that many threads join at once. A set's root is its lowest member. */
import type { Bound, Out, Thread } from "../compiler/language.js";

/** It also halves the path. That races with other threads, harmlessly: whichever write wins names an ancestor. */
export function findRoot(_k: Thread, parents: Out<"int32">, member: number): number {
  let node = member;
  let parent = parents[node];
  while (parent !== node) {
    const grandparent = parents[parent];
    if (grandparent !== parent) parents[node] = grandparent;
    node = parent;
    parent = grandparent;
  }
  return node;
}

/**
 * Gives a member of the joined set that was its root a moment ago. A stale read can only mistake a former root for a
 * root, which the exchange then finds out.
 */
export function unite(
  k: Thread & Bound<{ findRoot: typeof findRoot }>,
  parents: Out<"int32">,
  a: number,
  b: number,
): number {
  let first = k.findRoot(parents, a);
  let second = k.findRoot(parents, b);
  while (first !== second) {
    const [low, high] = [Math.min(first, second), Math.max(first, second)];
    const parent = k.atomicCompareExchange(parents, high, high, low);
    // If another thread gave `high` a parent first, that one is joined instead.
    first = parent === high ? low : k.findRoot(parents, parent);
    second = low;
  }
  return first;
}
