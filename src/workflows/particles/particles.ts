import {
  NOT_NAN,
  POSITIVE,
  requireBoolean,
  requireChoice,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { greater } from "../../array/elementwise/comparison.js";
import { extrema } from "../../array/extrema.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { ArgumentError } from "../../errors.js";
import { DEFAULT_TRUNCATE, filterSeparably, weightsFor } from "../../image/gaussian/gaussian.js";
import { type Labeling, label } from "../../image/label/label.js";
import { keepLabelsBySize } from "../../image/label/sizes.js";
import type { RegionTable } from "../../image/regions/columns.js";
import { regionProps } from "../../image/regions/region-props.js";
import { DEFAULT_BINS, otsuWithin } from "../../image/threshold-otsu.js";
import { requireSizeBounds, type SizeOptions } from "../size-filter.js";
import { Stages } from "../stages.js";
import { fillMask, splitEitherWay } from "./fill.js";
import { filterParticles } from "./filter.js";
import { type Basins, splitAtNecks } from "./split.js";

export const PARTICLES_STAGES = ["blur", "threshold", "fill", "split", "filter", "measure"] as const;
export type ParticlesStage = (typeof PARTICLES_STAGES)[number];

/** For an image that is to be segmented. */
export const PARTICLES_DEFAULTS = {
  sigma: 0.7,
  threshold: "otsu",
  fill: "auto",
  split: true,
  neck: 0.5,
  minSize: 8,
} as const;

export interface ParticlesOptions extends SizeOptions {
  /** The image holds labels already. They are measured as they are, and keep their ids. */
  labels?: boolean;
  /** The blur in voxels, for all axes or for each. Default 0.7. */
  sigma?: number | readonly number[];
  /** Particles are what lies above this in the blurred image. Default "otsu". */
  threshold?: number | "otsu";
  /** Whether holes are filled. "auto", the default, does so unless they are the pores between densely packed particles. */
  fill?: boolean | "auto";
  /** Whether touching particles are separated. Default true. */
  split?: boolean;
  /** By how many voxels the radius must narrow between two centres for them to be two particles. Default 0.5. */
  neck?: number;
  /** Drops the particles that touch the image's edge. Default false. */
  clearBorder?: boolean;
  /** The voxel's size, for the distances that split particles and for the table. */
  spacing?: number | readonly number[];
  /** Called as each stage begins. With `labels`, there are only the last two. */
  onProgress?: (stage: ParticlesStage) => void;
}

export interface ParticlesResult {
  /** 0 is background. */
  readonly labels: NDArray<"int32">;
  readonly count: number;
  /** How many were too small, too large, or at the edge. */
  readonly dropped: number;
  /** A row per particle, with every property of `regionProps`. Intensities are those before the blur. */
  readonly objects: RegionTable;
  /** The number that was given, or Otsu's. NaN with `labels`, or if the image has no finite voxel. */
  readonly threshold: number;
  /** Whether holes, if there were any, were filled. */
  readonly filled: boolean;
  /** In milliseconds. */
  readonly timings: Readonly<Partial<Record<ParticlesStage, number>>>;
}

const OPERATION = "particles";
const SEGMENTING = ["sigma", "threshold", "fill", "split", "neck"] as const;

function requireFlag(argument: string, value: unknown): boolean {
  return requireBoolean(OPERATION, argument, value);
}

/** Separates the bright particles of a 2D or 3D image, or takes a label image, and measures them all. */
export async function particles(image: NDArray, options: ParticlesOptions = {}): Promise<ParticlesResult> {
  using work = new Workspace(OPERATION);
  requireOptions(OPERATION, options, [
    ...SEGMENTING,
    "labels",
    "clearBorder",
    "minSize",
    "maxSize",
    "spacing",
    "onProgress",
  ]);
  const isLabelled = requireFlag("labels", options.labels ?? false);
  const source = work.borrow("image", image, { ranks: [2, 3], integer: isLabelled });
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, source.ndim, POSITIVE);
  const bounds = requireSizeBounds(OPERATION, options, isLabelled ? 0 : PARTICLES_DEFAULTS.minSize);
  const clearsBorder = requireFlag("clearBorder", options.clearBorder ?? false);
  const stages = new Stages(OPERATION, work.device, options.onProgress);
  const needless = isLabelled && SEGMENTING.find((name) => options[name] !== undefined);
  if (needless)
    throw new ArgumentError(OPERATION, { argument: needless, expected: "left out with `labels`", received: "given" });

  const found = isLabelled ? undefined : await segment(work, stages, source, spacing, options);
  const { labels, count, dropped } = await stages.run("filter", async () => {
    const all = found ?? (await keepLabelsBySize(OPERATION, source, {}));
    return filterParticles(all, { ...bounds, clearsBorder });
  });
  const intensity = isLabelled ? undefined : source;
  const objects = await stages.run("measure", () => regionProps(labels, { intensity, spacing, properties: "all" }));
  return {
    labels: work.result(labels),
    count,
    dropped,
    objects,
    threshold: found?.threshold ?? Number.NaN,
    filled: found?.filled ?? false,
    timings: stages.timings,
  };
}

async function segment(
  work: Workspace,
  stages: Stages<ParticlesStage>,
  image: NDArray,
  spacing: readonly number[],
  options: ParticlesOptions,
): Promise<Labeling & { threshold: number; filled: boolean }> {
  const given = <Name extends (typeof SEGMENTING)[number]>(name: Name): unknown =>
    options[name] ?? PARTICLES_DEFAULTS[name];
  const weights = weightsFor(OPERATION, given("sigma"), image.ndim, DEFAULT_TRUNCATE);
  const level =
    given("threshold") === "otsu"
      ? undefined
      : requireNumber(OPERATION, "threshold", given("threshold"), { ...NOT_NAN, expected: 'a number or "otsu"' });
  const fill = requireChoice(OPERATION, "fill", given("fill"), [true, false, "auto"] as const);
  const splits = requireFlag("split", given("split"));
  const neck = requireNumber(OPERATION, "neck", given("neck"), POSITIVE) * Math.min(...spacing);

  const smooth = work.empty(image.shape, "float32");
  await stages.run("blur", () => filterSeparably(OPERATION, image, smooth, weights, { mode: "nearest", cval: 0 }));
  const [threshold, solid] = await stages.run("threshold", async () => {
    const range = level === undefined ? await extrema(smooth, { finiteOnly: true }) : undefined;
    const chosen = level ?? (range ? await otsuWithin(smooth, range, DEFAULT_BINS) : Number.NaN);
    return [chosen, greater(smooth, chosen)] as const;
  });
  smooth.dispose();
  const mask = await stages.run("fill", () => (fill ? fillMask(solid) : solid));
  const split = await stages.run("split", async () => {
    if (!splits) return { ...(await label(mask)), filled: fill !== false };
    const atNecks = (either: NDArray<"bool">): Promise<Basins> => splitAtNecks(either, { spacing, neck });
    const basins =
      fill === "auto"
        ? await splitEitherWay(solid, mask, spacing, atNecks)
        : { ...(await atNecks(mask)), filled: fill };
    return { labels: basins.labels, count: basins.places.size, filled: basins.filled };
  });
  return { ...split, threshold };
}
