import {
  NOT_NAN,
  NOT_NEGATIVE,
  POSITIVE,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { subtract } from "../../array/elementwise/arithmetic.js";
import { extrema } from "../../array/extrema.js";
import { countUp, gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { neighbourOffsets } from "../../image/connectivity.js";
import { DEFAULT_TRUNCATE, filterSeparably, weightsFor } from "../../image/gaussian/gaussian.js";
import { keepLabelsBySize } from "../../image/label/sizes.js";
import { consecutiveRows } from "../../image/label-rows.js";
import { whiteTophat } from "../../image/morphology.js";
import { findPeaks } from "../../image/peaks/find-peaks.js";
import { measureRegions, type RegionProperty, type RegionTable } from "../../image/regions/columns.js";
import { DEFAULT_BINS, otsuWithin } from "../../image/threshold-otsu.js";
import { asVolume, axisNames } from "../../image/volume.js";
import { flood } from "../../image/watershed/flood.js";
import { type Shape, sizeOf } from "../../shape.js";
import { requireSizeBounds, type SizeOptions } from "../size-filter.js";
import { Stages } from "../stages.js";
import { flagsInForeground, foregroundLevels } from "./foreground.js";
import { measureNoiseFloor, type NoiseFloor } from "./noise-floor.js";

export const SPOTS_STAGES = ["blur", "threshold", "peaks", "watershed", "measure"] as const;
export type SpotsStage = (typeof SPOTS_STAGES)[number];

export const DEFAULT_SIGMA = 2;
export const DEFAULT_MIN_DISTANCE = 3;

export interface SpotsOptions extends SizeOptions {
  /** The blur in voxels, for all axes or for each. Default 2. */
  sigma?: number | readonly number[];
  /** The least distance between two peaks, in voxels. Default 3. */
  minDistance?: number;
  /** Objects are what lies above this in the blurred image. "auto", the default, is Otsu's level or the noise floor. */
  threshold?: number | "otsu" | "auto";
  /** Subtracts from the blurred image whatever a box of this radius in voxels fits into, for all axes or for each. */
  background?: number | readonly number[];
  /** The voxel's size, for the volumes and centroids in the table. */
  spacing?: number | readonly number[];
  /** Called as each stage begins. */
  onProgress?: (stage: SpotsStage) => void;
}

export interface SpotsTable extends RegionTable {
  peak_z?: Int32Array;
  peak_y: Int32Array;
  peak_x: Int32Array;
}

export interface SpotsResult {
  /** Object n is the one with the nth highest peak; 0 is background. */
  readonly labels: NDArray<"int32">;
  readonly count: number;
  /** A row per object. Intensities are those of the image before the blur. */
  readonly objects: SpotsTable;
  /** The number that was given, or Otsu's. NaN if the image has no finite voxel. */
  readonly threshold: number;
  /** What "auto" raised the threshold to: the background plus six deviations of the noise after the blur. */
  readonly noiseFloor: NoiseFloor | undefined;
  /** In milliseconds. */
  readonly timings: Readonly<Record<SpotsStage, number>>;
}

const OPERATION = "spots";
const PROPERTIES: readonly RegionProperty[] = [
  "voxel_count",
  "volume",
  "bbox",
  "centroid",
  "weighted_centroid",
  "intensity_mean",
  "intensity_min",
  "intensity_max",
  "intensity_sum",
];

/** Blurs a 2D or 3D image, finds its maxima, grows them into regions and measures those. */
export async function spots(image: NDArray, options: SpotsOptions = {}): Promise<SpotsResult> {
  using work = new Workspace(OPERATION);
  const raw = work.borrow("image", image, { ranks: [2, 3] });
  const { shape, ndim } = raw;
  requireOptions(OPERATION, options, [
    "sigma",
    "minDistance",
    "threshold",
    "background",
    "minSize",
    "maxSize",
    "spacing",
    "onProgress",
  ]);
  const weights = weightsFor(OPERATION, options.sigma ?? DEFAULT_SIGMA, ndim, DEFAULT_TRUNCATE);
  const minDistance = requireNumber(
    OPERATION,
    "minDistance",
    options.minDistance ?? DEFAULT_MIN_DISTANCE,
    NOT_NEGATIVE,
  );
  const rule = checkThreshold(options.threshold ?? "auto");
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, ndim, POSITIVE);
  const box = options.background === undefined ? undefined : backgroundBox(options.background, shape);
  const bounds = requireSizeBounds(OPERATION, options);
  const stages = new Stages(OPERATION, work.device, options.onProgress);

  const smooth = await stages.run("blur", () => {
    using blurred = work.empty(shape, "float32");
    filterSeparably(OPERATION, raw, blurred, weights, { mode: "nearest", cval: 0 });
    if (box) whiteTophat(blurred, { size: box, out: blurred });
    return asVolume(blurred);
  });
  const { levels, threshold, noiseFloor } = await stages.run("threshold", async () => {
    const chosen = await chooseThreshold(raw, smooth, rule);
    return { ...chosen, levels: foregroundLevels(smooth, weights, chosen.threshold, chosen.noiseFloor) };
  });
  const candidates = await stages.run("peaks", () =>
    findPeaks(smooth, {
      thresholdAbs: threshold,
      minDistance,
      spacing: [1, 1, 1],
      pNorm: Infinity,
      border: [0, 0, 0],
      onePerPlateau: true,
      numPeaks: Infinity,
      admit: (places) => flagsInForeground(levels, places),
    }),
  );
  smooth.dispose();

  const { labels, peaks } = await stages.run("watershed", async () => {
    if (candidates.size === 0) return { labels: work.zeros(shape, "int32"), peaks: candidates };
    const seeds = { places: candidates, labels: countUp(work.device, 1, candidates.size) };
    using grown = await flood(levels, seeds, neighbourOffsets(ndim, 1));
    if (!bounds) return { labels: grown.reshape(shape), peaks: candidates };
    const kept = await keepLabelsBySize(OPERATION, grown, bounds);
    return {
      labels: kept.labels.reshape(shape),
      peaks: gather(candidates, subtract(kept.inverse, 1, { dtype: "int32" })),
    };
  });
  const count = peaks.size;
  const objects = await stages.run("measure", async () => ({
    ...(await measureRegions(labels, consecutiveRows(labels, count), {
      intensity: raw,
      spacing,
      properties: PROPERTIES,
    })),
    ...peakColumns(await peaks.read(), shape),
  }));
  return {
    labels: work.result(labels),
    count,
    objects: objects as SpotsTable,
    threshold,
    noiseFloor,
    timings: stages.timings,
  };
}

function backgroundBox(background: unknown, shape: Shape): number[] {
  const radii = requirePerAxis(OPERATION, "background", background, shape.length, NOT_NEGATIVE);
  // Beyond twice the axis, a longer box sees nothing new.
  if (Math.max(...radii) >= 1) return radii.map((radius, axis) => 2 * Math.min(Math.floor(radius), shape[axis]) + 1);
  const problem = {
    expected: "1 or more along some axis",
    received: describeValue(background),
    remedy: "A smaller box would subtract the whole image.",
  };
  throw new ArgumentError(OPERATION, { argument: "background", ...problem });
}

type ThresholdRule = NonNullable<SpotsOptions["threshold"]>;

function checkThreshold(rule: unknown): ThresholdRule {
  if (rule === "auto" || rule === "otsu") return rule;
  return requireNumber(OPERATION, "threshold", rule, { ...NOT_NAN, expected: 'a number, "otsu" or "auto"' });
}

async function chooseThreshold(
  raw: NDArray,
  smooth: NDArray<"float32">,
  rule: ThresholdRule,
): Promise<Pick<SpotsResult, "threshold" | "noiseFloor">> {
  if (typeof rule === "number") return { threshold: rule, noiseFloor: undefined };
  const range = await extrema(smooth, { finiteOnly: true });
  if (!range) return { threshold: Number.NaN, noiseFloor: undefined };
  const threshold = await otsuWithin(smooth, range, DEFAULT_BINS);
  return {
    threshold,
    noiseFloor: rule === "auto" ? await measureNoiseFloor(raw, smooth, range.least, threshold) : undefined,
  };
}

function peakColumns(places: Int32Array, shape: Shape): Record<string, Int32Array> {
  const columns = axisNames(shape.length).map((name, axis) => {
    const stride = sizeOf(shape.slice(axis + 1));
    return [`peak_${name}`, places.map((place) => ((place / stride) | 0) % shape[axis])];
  });
  return Object.fromEntries(columns);
}
