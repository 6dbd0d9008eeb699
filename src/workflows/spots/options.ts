import {
  NOT_NAN,
  NOT_NEGATIVE,
  POSITIVE,
  requireBoolean,
  requireChoice,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { DEFAULT_TRUNCATE, weightsFor } from "../../image/gaussian/gaussian.js";
import { requireSizeBounds, type SizeOptions } from "../size-filter.js";

export const SPOTS_STAGES = ["size", "blur", "threshold", "peaks", "watershed", "measure"] as const;
export type SpotsStage = (typeof SPOTS_STAGES)[number];

/** One number for all axes, or one for each. */
type PerAxis = number | readonly number[];

/** What is left out follows from the objects' diameter. `sigma` without `diameter` or a split by shape needs none. */
export interface SpotsParameters extends SizeOptions {
  /** The objects' typical size, in the units of `spacing`. It is estimated from the image by default. */
  diameter?: PerAxis;
  /** Touching objects are cut between maxima of "intensity", or at the necks of their "shape", which suits nuclei. */
  split?: "intensity" | "shape";
  /** Removes hot pixels before the blur, and with them any spot of one pixel. By default, only for a split by shape. */
  despike?: boolean;
  /** The blur in voxels. */
  sigma?: PerAxis;
  /** The least distance between two peaks of intensity, in voxels. It is 3 if there is no diameter. */
  minDistance?: PerAxis;
  /** Objects are what lies above this in the blurred image. "auto", the default, is kept above the noise. */
  threshold?: number | "otsu" | "auto";
  /** Subtracts from the blurred image whatever a box of this radius in voxels fits into, or with false nothing. */
  background?: PerAxis | false;
}

export interface SpotsOptions extends SpotsParameters {
  /** The voxel's size, for `diameter` and for the volumes and centroids in the table. */
  spacing?: PerAxis | undefined;
  /** Called as each stage begins. */
  onProgress?: (stage: SpotsStage) => void;
}

const OPERATION = "spots";
const NAMES = [
  "diameter",
  "split",
  "despike",
  "sigma",
  "minDistance",
  "threshold",
  "background",
  "minSize",
  "maxSize",
] as const;

/** Just the parameters, out of options or flags. */
export function parametersIn(options: SpotsParameters): SpotsParameters {
  return Object.fromEntries(NAMES.map((name) => [name, options[name] ?? undefined]));
}

/** Checks them all before any work is done, and gives the spacing along each axis. */
export function checkSpotsOptions(options: SpotsOptions, ndim: number): number[] {
  requireOptions(OPERATION, options, [...NAMES, "spacing", "onProgress"]);
  const {
    diameter = 1,
    split = "intensity",
    despike = false,
    sigma = 0,
    minDistance,
    threshold = "auto",
    background = false,
  } = parametersIn(options);
  requirePerAxis(OPERATION, "diameter", diameter, ndim, POSITIVE);
  requireChoice(OPERATION, "split", split, ["intensity", "shape"]);
  requireBoolean(OPERATION, "despike", despike);
  weightsFor(OPERATION, sigma, ndim, DEFAULT_TRUNCATE);
  requirePerAxis(OPERATION, "minDistance", minDistance ?? 0, ndim, NOT_NEGATIVE);
  if (split === "shape" && minDistance !== undefined) {
    const problem = { expected: "left out when splitting by shape", received: describeValue(minDistance) };
    throw new ArgumentError(OPERATION, { argument: "minDistance", ...problem });
  }
  if (threshold !== "auto" && threshold !== "otsu")
    requireNumber(OPERATION, "threshold", threshold, { ...NOT_NAN, expected: 'a number, "otsu" or "auto"' });
  if (
    background !== false &&
    Math.max(...requirePerAxis(OPERATION, "background", background, ndim, NOT_NEGATIVE)) < 1
  ) {
    throw new ArgumentError(OPERATION, {
      argument: "background",
      expected: "1 or more along some axis, or false",
      received: describeValue(background),
      remedy: "A smaller box would subtract the whole image.",
    });
  }
  requireSizeBounds(OPERATION, options);
  return requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, ndim, POSITIVE);
}
