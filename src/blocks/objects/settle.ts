/** Labels a box for certain, by doing what is still unknown in it again with ever wider halos. */

import type { Device } from "../../array/device.js";
import { add } from "../../array/elementwise/arithmetic.js";
import { less } from "../../array/elementwise/comparison.js";
import { where } from "../../array/elementwise/selection.js";
import { extrema } from "../../array/extrema.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import { any } from "../../array/reduce/sums.js";
import type { Box } from "../../io/boxes.js";
import { viewOf } from "../boxes.js";
import { UNKNOWN } from "./finders.js";

/** The objects of a box, or their pieces. Label n has place n - 1 in the lists. */
export interface Pieces {
  readonly labels: NDArray<"int32">;
  /** What is the same for all pieces of an object, in whichever block they lie. */
  readonly keys: ArrayLike<number>;
  readonly heights?: ArrayLike<number>;
}

export interface Retries {
  fits(box: Box, reach: readonly number[]): boolean;
  /** Without `seesCuts` it gives its best guess, and nothing unknown. */
  attempt(scope: Device, box: Box, reach: readonly number[], seesCuts: boolean): Promise<Pieces>;
}

export interface Settled extends Pieces {
  /** Where labels had to be guessed, since no halo that fits was wide enough. */
  readonly guesses: readonly Box[];
}

/** A box is done in pieces of at most this many times the halo, so that a few unknown places cost little. */
const MOST_SIDE = 4;

async function boxOfUnknown(labels: NDArray<"int32">, box: Box, part: Box): Promise<Box | undefined> {
  using view = viewOf(labels, box, part);
  if ((await extrema(view))?.least !== UNKNOWN) return undefined;
  using isUnknown = less(view, 0);
  const [start, shape]: number[][] = [[], []];
  for (const axis of part.shape.keys()) {
    using layers = any(isUnknown, { axis: [...part.shape.keys()].filter((other) => other !== axis) });
    const flags = await layers.read();
    start.push(part.start[axis] + flags.indexOf(1));
    shape.push(flags.lastIndexOf(1) + 1 - flags.indexOf(1));
  }
  return { start, shape };
}

function halves({ start, shape }: Box, axis: number): Box[] {
  const half = shape[axis] >> 1;
  return [
    { start, shape: shape.with(axis, half) },
    { start: start.with(axis, start[axis] + half), shape: shape.with(axis, shape[axis] - half) },
  ];
}

/** `first` is the outcome of an attempt with `firstReach`. Its labels are completed in place. */
export async function settle(
  box: Box,
  first: Pieces,
  firstReach: readonly number[],
  retries: Retries,
): Promise<Settled> {
  const { labels } = first;
  const [keys, heights] = [Array.from(first.keys), Array.from(first.heights ?? [])];
  const guesses: Box[] = [];
  let labelOfKey: Map<number, number> | undefined;

  async function redo(part: Box, reach: readonly number[], seesCuts: boolean): Promise<void> {
    using scope = labels.device.scope();
    const found = await retries.attempt(scope, part, reach, seesCuts);
    labelOfKey ??= new Map(keys.map((key, place) => [key, place + 1]));
    const renamed = [UNKNOWN, 0];
    for (const [place, key] of Array.from(found.keys).entries()) {
      if (!labelOfKey.has(key)) {
        labelOfKey.set(key, keys.push(key));
        if (found.heights) heights.push(found.heights[place]);
      }
      renamed.push(labelOfKey.get(key) as number);
    }
    const patch = gather(scope.array(Int32Array.from(renamed)), add(found.labels, -UNKNOWN, { dtype: "int32" }));
    using view = viewOf(labels, box, part);
    using isUnknown = less(view, 0);
    where(isUnknown, patch, view, { out: view });
  }

  async function complete(part: Box, tried: readonly number[]): Promise<void> {
    const open = await boxOfUnknown(labels, box, part);
    if (!open) return;
    const reach = tried.map((width) => 2 * width);
    const sides = open.shape.map((length, axis) => length / reach[axis]);
    const longest = Math.max(...sides);
    const fits = retries.fits(open, reach);
    if (longest > MOST_SIDE || (!fits && longest > 0.5)) {
      for (const half of halves(open, sides.indexOf(longest))) await complete(half, tried);
    } else if (fits) {
      await redo(open, reach, true);
      await complete(open, reach);
    } else {
      await redo(open, tried, false);
      guesses.push(open);
    }
  }

  await complete(box, firstReach);
  return { labels, keys, heights: first.heights && heights, guesses };
}
