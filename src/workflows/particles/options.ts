import {
  NOT_NAN,
  POSITIVE,
  requireBoolean,
  requireChoice,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { ArgumentError } from "../../errors.js";
import { DEFAULT_TRUNCATE, weightsFor } from "../../image/gaussian/gaussian.js";
import { requireSizeBounds, type SizeOptions } from "../size-filter.js";
import type { Filters } from "./filter.js";
import type { NeckRule } from "./split.js";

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
  spacing?: number | readonly number[] | undefined;
  /** Called as each stage begins. With `labels`, there are only the last two. */
  onProgress?: (stage: ParticlesStage) => void;
}

export interface Segmenting {
  readonly sigma: number | readonly number[];
  readonly threshold: number | "otsu";
  readonly fill: boolean | "auto";
  /** Undefined if touching particles stay together. */
  readonly necks: NeckRule | undefined;
}

export interface ParticlesRecipe {
  readonly spacing: readonly number[];
  readonly filters: Filters;
  /** Undefined for an image of labels. */
  readonly segmenting: Segmenting | undefined;
}

const OPERATION = "particles";
const SEGMENTING = ["sigma", "threshold", "fill", "split", "neck"] as const;

export function checkParticlesOptions(options: ParticlesOptions, ndim: number): ParticlesRecipe {
  requireOptions(OPERATION, options, [
    ...SEGMENTING,
    "labels",
    "clearBorder",
    "minSize",
    "maxSize",
    "spacing",
    "onProgress",
  ]);
  const isLabelled = requireBoolean(OPERATION, "labels", options.labels ?? false);
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, ndim, POSITIVE);
  const filters = {
    ...requireSizeBounds(OPERATION, options, isLabelled ? 0 : PARTICLES_DEFAULTS.minSize),
    clearsBorder: requireBoolean(OPERATION, "clearBorder", options.clearBorder ?? false),
  };
  const needless = isLabelled && SEGMENTING.find((name) => options[name] !== undefined);
  if (needless)
    throw new ArgumentError(OPERATION, { argument: needless, expected: "left out with `labels`", received: "given" });
  return { spacing, filters, segmenting: isLabelled ? undefined : checkSegmenting(options, spacing) };
}

function checkSegmenting(options: ParticlesOptions, spacing: readonly number[]): Segmenting {
  const given = (name: (typeof SEGMENTING)[number]): unknown => options[name] ?? PARTICLES_DEFAULTS[name];
  weightsFor(OPERATION, given("sigma"), spacing.length, DEFAULT_TRUNCATE);
  const level = { ...NOT_NAN, expected: 'a number or "otsu"' };
  const neck = requireNumber(OPERATION, "neck", given("neck"), POSITIVE) * Math.min(...spacing);
  return {
    sigma: given("sigma") as Segmenting["sigma"],
    threshold:
      given("threshold") === "otsu" ? "otsu" : requireNumber(OPERATION, "threshold", given("threshold"), level),
    fill: requireChoice(OPERATION, "fill", given("fill"), [true, false, "auto"] as const),
    necks: requireBoolean(OPERATION, "split", given("split")) ? { spacing, neck } : undefined,
  };
}
