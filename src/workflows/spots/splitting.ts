/** What a recipe means for the two ways to split the foreground: between peaks, and at necks. */
import { NOT_NEGATIVE, requirePerAxis } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import type { PeakSearch } from "../../image/peaks/find-peaks.js";
import { padTo3D } from "../../shape.js";
import type { NeckRule } from "../particles/split.js";
import { flagsInForeground } from "./foreground.js";
import { type SpotsRecipe, widthsOf } from "./recipe.js";

/** In diameters. The distances are blurred, so that a ragged outline makes no centres and a shallow neck is enough. */
const OUTLINE = { blur: 0.07, neck: 0.005 };

/** `levels` are those of the foreground, which the threshold alone does not tell. */
export function peakSearch(distances: readonly number[], threshold: number, levels: NDArray<"int32">): PeakSearch {
  const longest = Math.max(...distances);
  const stepOf = (own: number): number => (own === longest ? 1 : longest / Math.max(own, Math.min(longest, 1)));
  return {
    thresholdAbs: threshold,
    minDistance: longest,
    spacing: padTo3D(distances, longest).map(stepOf),
    pNorm: Infinity,
    border: [0, 0, 0],
    onePerPlateau: true,
    numPeaks: Infinity,
    admit: (places) => flagsInForeground(levels, places),
  };
}

export function peakDistances({ minDistance }: Pick<SpotsRecipe, "minDistance">, ndim: number): number[] {
  return requirePerAxis("spots", "minDistance", minDistance, ndim, NOT_NEGATIVE);
}

/** Lengths are in units in which a typical object is a ball, since optics stretch it along z whatever the voxels are. */
export function outlineRule({ diameter = [] }: SpotsRecipe, spacing: readonly number[]): NeckRule {
  const widths = widthsOf(diameter, spacing);
  const widest = Math.max(...widths);
  return {
    spacing: widths.map((width) => widest / width),
    neck: OUTLINE.neck * widest,
    sigma: widths.map((width) => OUTLINE.blur * width),
  };
}
