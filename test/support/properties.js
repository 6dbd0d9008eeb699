import fc from "fast-check";
import { sizeOf } from "./grid.js";

const MOST_VOXELS = 6000;

// 57 and 122 are widths of real stacks, and a multiple of no vector or tile.
const lengths = fc.oneof(
  { weight: 3, arbitrary: fc.integer({ min: 2, max: 12 }) },
  { weight: 2, arbitrary: fc.constantFrom(1, 1, 32, 33, 57, 122) },
);

export function shapes(ndim) {
  return fc.array(lengths, { minLength: ndim, maxLength: ndim }).filter((shape) => sizeOf(shape) <= MOST_VOXELS);
}

export const seeds = fc.nat(1_000_000);

export function oneOrPerAxis(values, ndim) {
  return fc.oneof(values, fc.array(values, { minLength: ndim, maxLength: ndim }));
}

/** An options object in which each key may be missing. */
export function someOptions(arbitraries) {
  return fc.record(arbitraries, { requiredKeys: [] });
}

/** Runs `check` on the same drawn records in every run. */
export function forAll(arbitraries, check, { runs = 40 } = {}) {
  const settings = { seed: 1, numRuns: runs, unbiased: true, includeErrorInReport: true };
  return fc.assert(fc.asyncProperty(fc.record(arbitraries), check), settings);
}
