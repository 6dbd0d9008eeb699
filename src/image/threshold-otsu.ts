import { requireNumber, requireOptions, wholeFrom } from "../array/arguments.js";
import { type Extrema, extrema } from "../array/extrema.js";
import { histogramOf } from "../array/histogram.js";
import type { NDArray } from "../array/ndarray.js";
import { countInEvenBins, evenEdges, roundingOf } from "../array/statistics/bins.js";
import { Workspace } from "../array/workspace.js";
import type { In, Int, Thread } from "../compiler/language.js";
import { type DType, isFloat } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { IMAGE } from "./volume.js";

export interface OtsuOptions {
  /** Bins for a float image. An integer image gets one per value. Default 256. */
  nbins?: number;
}

export const DEFAULT_BINS = 256;
const MOST_BINS = 2 ** 24;

const countValues = histogramOf(function binOfValue(k: Thread, i: number, image: In, least: Int): number {
  return k.int32(image[i] - least);
});

/**
 * The level that best splits an image into two classes (Otsu, 1979), exactly as scikit-image's `threshold_otsu`
 * gives it. The foreground is what lies above it. NaN and infinite voxels are ignored.
 */
export async function thresholdOtsu(image: NDArray, options: OtsuOptions = {}): Promise<number> {
  using work = new Workspace("thresholdOtsu");
  const source = work.borrow("image", image, IMAGE);
  requireOptions(work.operation, options, ["nbins"]);
  const nbins = requireBins(options);
  const range = await extrema(source, { finiteOnly: true });
  if (!range) throw lacksFiniteVoxels(source.size);
  return otsuOfCounts(await countForOtsu(source, range, nbins), source.dtype, range);
}

export function requireBins({ nbins = DEFAULT_BINS }: OtsuOptions): number {
  return requireNumber("thresholdOtsu", "nbins", nbins, wholeFrom(2, MOST_BINS));
}

export function lacksFiniteVoxels(size: number): ArgumentError {
  const received = size === 0 ? "empty" : "all NaN or infinite";
  return new ArgumentError("thresholdOtsu", { argument: "image", expected: "an image with a finite voxel", received });
}

/** The histogram of an image, or of a part of the one that `range` is from. It is empty if all is one value. */
export async function countForOtsu(image: NDArray, range: Extrema, nbins: number): Promise<Int32Array> {
  const [least, greatest] = [Number(range.least), Number(range.greatest)];
  if (range.least === range.greatest) return new Int32Array();
  const { device, size, dtype } = image;
  const refusal = (expected: string, remedy: string): ArgumentError =>
    new ArgumentError("thresholdOtsu", {
      argument: "image",
      expected,
      received: `from ${least} to ${greatest}`,
      remedy,
    });

  if (isFloat(dtype)) {
    const round = roundingOf(dtype);
    if (round(greatest - least) === Infinity)
      throw refusal(
        `within a range that ${dtype} can hold`,
        "Where such values stand for missing data, make them NaN.",
      );
    using counts = countInEvenBins(image, evenEdges(least, greatest, nbins, round));
    return await counts.read();
  }
  const bins = Number(BigInt(range.greatest) - BigInt(range.least)) + 1;
  if (bins > MOST_BINS)
    throw refusal(`within a range of ${MOST_BINS} values, as each gets a bin`, 'Convert it with astype("float64").');
  return await countValues(device, size, bins, image, range.least);
}

export function otsuOfCounts(counts: ArrayLike<number>, dtype: DType, range: Extrema): number {
  const [least, round] = [Number(range.least), roundingOf(dtype)];
  if (counts.length === 0) return least;
  if (!isFloat(dtype)) return bestSplit(counts, (bin) => least + bin, round);
  const edges = evenEdges(least, Number(range.greatest), counts.length, round);
  return bestSplit(counts, (bin) => round(edges[bin] + edges[bin + 1]) / 2, round);
}

/**
 * The centre of the first bin after which the variance between the classes is greatest. scikit-image counts in
 * float32, which moves its answer by several grey levels, so each rounding here is the one that it makes.
 */
function bestSplit(
  counts: ArrayLike<number>,
  centreOf: (bin: number) => number,
  round: (value: number) => number,
): number {
  const accumulate = (first: number, direction: number): { weights: Float32Array; means: Float64Array } => {
    const [weights, means] = [new Float32Array(counts.length), new Float64Array(counts.length)];
    let [weight, moment] = [0, 0];
    for (let bin = first; bin >= 0 && bin < counts.length; bin += direction) {
      const count = Math.fround(counts[bin]);
      weight = Math.fround(weight + count);
      moment = round(moment + round(count * centreOf(bin)));
      [weights[bin], means[bin]] = [weight, round(moment / weight)];
    }
    return { weights, means };
  };
  const [lower, upper] = [accumulate(0, 1), accumulate(counts.length - 1, -1)];

  let [best, bestVariance] = [0, -1];
  for (let bin = 0; bin < counts.length - 1; bin++) {
    const gap = round(lower.means[bin] - upper.means[bin + 1]);
    const variance = round(Math.fround(lower.weights[bin] * upper.weights[bin + 1]) * round(gap * gap));
    if (variance > bestVariance) [best, bestVariance] = [bin, variance];
  }
  return centreOf(best);
}
