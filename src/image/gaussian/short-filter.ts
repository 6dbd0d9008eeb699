/**
 * Short filters on a GPU are unrolled, with the weights as launch arguments: a multiply-add then reads its weight from
 * the constant cache and keeps its sample from the one before, so it never waits for a register bank. Radii are
 * compiled in buckets, and a new sigma in a known bucket needs no compilation.
 */
import type { Float, Thread } from "../../compiler/language.js";
import { roundUp } from "../../shape.js";

export const BUCKET = 4;

/** From the centre outwards, up to the bucket's reach. Those past the true radius are 0. */
export type Weights = readonly Float[];

export function reachOf(weights: Float64Array): number {
  return roundUp(weights.length - 1, BUCKET);
}

export function padToBucket(weights: Float64Array): Weights {
  return Array.from({ length: reachOf(weights) + 1 }, (_, distance) => weights[distance] ?? 0);
}

/**
 * Kernel helper: `count` neighbouring outputs from their samples. Taps past the true radius are skipped, since even a
 * weight of 0 would spread a NaN. Every output adds its taps in the same order, so a flat image stays exactly flat.
 */
export function filterSamples(
  k: Thread & { BUCKET: number },
  samples: readonly number[],
  count: number,
  weights: Weights,
  radius: number,
  isOdd: boolean,
): readonly number[] {
  const reach = weights.length - 1;
  const outputs = k.unroll(count);
  const sums = k.local("float32", count);
  const addTap = (j: number, tap: number): void => {
    const weight = weights[Math.abs(tap - reach)];
    sums[j] = k.fma(isOdd && tap < reach ? -weight : weight, samples[tap + j], sums[j]);
  };
  const [first, last] = [k.BUCKET - 1, 2 * reach - k.BUCKET + 1];

  for (const tap of k.unroll(first)) if (reach - tap <= radius) for (const j of outputs) addTap(j, tap);
  for (const place of k.unroll(first, last + count)) {
    for (const j of k.unroll(Math.max(place - last, 0), Math.min(place - first + 1, count))) addTap(j, place - j);
  }
  for (const tap of k.unroll(last + 1, 2 * reach + 1))
    if (tap - reach <= radius) for (const j of outputs) addTap(j, tap);
  return outputs.map((j) => sums[j]);
}
