/** From what the user gave and the objects' size to every parameter. */
import { POSITIVE, requirePerAxis } from "../../array/arguments.js";
import { ArgumentError, describeValue } from "../../errors.js";
import type { Shape } from "../../shape.js";
import { parametersIn, type SpotsParameters } from "./options.js";
import { estimateDiameters, type WindowReader } from "./size/estimate.js";

/** Given as options, these repeat a run. */
export interface SpotsRecipe extends SpotsParameters {
  diameter?: readonly number[];
  split: NonNullable<SpotsParameters["split"]>;
  sigma: NonNullable<SpotsParameters["sigma"]>;
  threshold: NonNullable<SpotsParameters["threshold"]>;
  background: NonNullable<SpotsParameters["background"]>;
}

const PLAIN_MIN_DISTANCE = 3;
/** Narrower objects, in pixels, are mostly blur and have no outline to go by. */
const LEAST_SHAPED = 8;
/** In voxels. A diameter outside this range was most likely given in another unit. */
const PLAUSIBLE = { least: 0.5, most: 10_000 };

/** In diameters. Outlines need less blur than peaks do, and `leastSize` is a share of an object's volume. */
const RULES = {
  intensity: { sigma: 0.15, background: 1, leastSize: 0 },
  shape: { sigma: 0.06, background: 0.8, leastSize: 0.1 },
};
/** Pixels of blur on top of that, since noise does not shrink with the objects. */
const BASE_SIGMA = 0.35;
const MIN_DISTANCE = 0.3;

const rounded = (value: number): number => Number(value.toPrecision(2));

/** In voxels. */
export function widthsOf(diameter: readonly number[], spacing: readonly number[]): number[] {
  return diameter.map((length, axis) => length / spacing[axis]);
}

/** The options must have been checked. */
export async function chooseRecipe(
  options: SpotsParameters,
  shape: Shape,
  spacing: readonly number[],
  readWindow: WindowReader,
): Promise<SpotsRecipe> {
  const given = parametersIn(options);
  const { despike, sigma, minDistance, threshold = "auto", background, minSize, maxSize } = given;
  if (sigma !== undefined && given.diameter === undefined && given.split !== "shape") {
    const plain = { minDistance: minDistance ?? PLAIN_MIN_DISTANCE, background: background ?? false };
    return { split: "intensity", despike, sigma, ...plain, threshold, minSize, maxSize };
  }

  // Rounded, so that it can be typed in again, and so that devices agree on it.
  const diameter =
    given.diameter === undefined
      ? (await estimateDiameters(shape, spacing, readWindow)).map((width, axis) => rounded(width * spacing[axis]))
      : plausibleDiameter(given.diameter, spacing);
  const widths = widthsOf(diameter, spacing);
  const across = widths[widths.length - 1];
  const goesByPeaks = sigma !== undefined || minDistance !== undefined || across < LEAST_SHAPED;
  const split = given.split ?? (goesByPeaks ? "intensity" : "shape");
  const rule = RULES[split];
  const inWholeVoxels = (share: number): number[] => widths.map((width) => Math.max(Math.round(share * width), 1));
  const leastSize = Math.floor(rule.leastSize * ellipsoidVolume(widths, shape));
  return {
    diameter,
    split,
    despike: despike ?? split === "shape",
    sigma: sigma ?? widths.map((width) => rounded(width * (rule.sigma + BASE_SIGMA / across))),
    minDistance: split === "intensity" ? (minDistance ?? inWholeVoxels(MIN_DISTANCE)) : undefined,
    threshold,
    // A level that the user chose is one of the image as it is.
    background: background ?? (typeof threshold !== "number" && inWholeVoxels(rule.background)),
    minSize: minSize ?? Math.min(leastSize, maxSize ?? Infinity),
    maxSize,
  };
}

function plausibleDiameter(given: unknown, spacing: readonly number[]): number[] {
  const diameter = requirePerAxis("spots", "diameter", given, spacing.length, POSITIVE);
  const widest = Math.max(...widthsOf(diameter, spacing));
  if (widest >= PLAUSIBLE.least && widest <= PLAUSIBLE.most) return diameter;
  throw new ArgumentError("spots", {
    argument: "diameter",
    expected: `in the units of the voxel size, ${spacing.map(rounded).join(" x ")}`,
    received: `${describeValue(given)}, which is ${rounded(widest)} voxels`,
  });
}

/** As much of one as an image of this shape can hold. */
function ellipsoidVolume(widths: readonly number[], shape: Shape): number {
  const box = widths.reduce((volume, width, axis) => volume * Math.min(width, shape[axis]), 1);
  return (box * Math.PI) / (2 * widths.length);
}
