import {
  COUNT,
  NOT_NAN,
  NOT_NEGATIVE,
  POSITIVE,
  requireBoolean,
  requireNumber,
  requireOptions,
  requirePerAxis,
  wholeFrom,
} from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { type FloatType, integerRange, isFloat } from "../../dtype.js";
import { coordinatesOf, padTo3D } from "../../shape.js";
import { writeLaplacian } from "../gaussian/derivatives.js";
import { prepareBlur } from "../gaussian/gaussian.js";
import { filteredType } from "../linear/filter.js";
import { IMAGE } from "../volume.js";
import { prune } from "./prune.js";
import { findSpots } from "./scale-space.js";

export interface BlobOptions {
  /** The first scale, for all axes or for each. Default 1. */
  minSigma?: number | readonly number[];
  /** The last scale. Default 50. */
  maxSigma?: number | readonly number[];
  /** Default 10. */
  numSigma?: number;
  /** Responses lie strictly above this. For an integer image it is a share of the dtype's greatest value. Default 0.2. */
  threshold?: number;
  /** And strictly above this share of the greatest response. */
  thresholdRel?: number;
  /** A blob is dropped if more than this share of it lies in a larger one. Default 0.5. */
  overlap?: number;
  /** Whether the scales have equal ratios rather than equal differences. Default false. */
  logScale?: boolean;
  /** Voxels to ignore at both ends of each axis; true means 1. Default false. */
  excludeBorder?: boolean | number | readonly number[];
  /** The voxel's size, for all axes or for each. Sigmas and radii are then in its unit. */
  spacing?: number | readonly number[] | undefined;
}

export interface Blobs {
  /** The rows of `blob_log`: a blob's voxel, and then its sigma, or one for each axis if a sigma was given as a list. */
  blobs: NDArray<"float32">;
  /** The sigmas times the square root of the number of axes: `[n]`, or `[n, ndim]`. */
  radii: NDArray<"float32">;
}

const OPERATION = "blobLog";
const OPTIONS: readonly (keyof BlobOptions)[] = [
  "minSigma",
  "maxSigma",
  "numSigma",
  "threshold",
  "thresholdRel",
  "overlap",
  "logScale",
  "excludeBorder",
  "spacing",
];
const MOST_SCALES = 10_000;

/**
 * Bright spots and their sizes, as scikit-image's `blob_log` finds them: the maxima over space and scale of the negated
 * Laplacian times the squared sigma (Lindeberg, 1998). The strongest come first, and ties in C order. Overlaps are
 * settled from the largest blob down, and a blob that was dropped drops no other. As in scikit-image, of two with one
 * sigma the weaker stays. Borders are reflected.
 */
export async function blobLog(image: NDArray, options: BlobOptions = {}): Promise<Blobs> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("image", image, IMAGE);
  requireOptions(OPERATION, options, OPTIONS);
  const { shape, ndim } = source;
  const scales = requireScales(options, ndim);
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, ndim, POSITIVE);
  const threshold = requireNumber(OPERATION, "threshold", options.threshold ?? 0.2, NOT_NAN);
  const thresholdRel =
    options.thresholdRel === undefined
      ? undefined
      : requireNumber(OPERATION, "thresholdRel", options.thresholdRel, NOT_NEGATIVE);
  const overlap = requireNumber(OPERATION, "overlap", options.overlap ?? 0.5, NOT_NEGATIVE);
  const { excludeBorder = false } = options;
  const widths = typeof excludeBorder === "boolean" ? Number(excludeBorder) : excludeBorder;
  const border = requirePerAxis(OPERATION, "excludeBorder", widths, ndim, COUNT).map((width, axis) =>
    Math.min(width, shape[axis]),
  );
  const blurs = scales.map((sigmas) => prepareBlur(OPERATION, source, sigmas, { spacing }, "reflect", "maxSigma"));
  const fullRange = isFloat(source.dtype) ? 1 : Number(integerRange(source.dtype)[1]);

  const respond = (scale: number): NDArray<FloatType> => {
    using step = new Workspace(OPERATION, work.device);
    using response = work.empty(shape, filteredType(source));
    const meanSigma = scales[scale].reduce((sum, sigma) => sum + sigma) / ndim;
    writeLaplacian(step, blurs[scale], response, -(meanSigma ** 2) / fullRange);
    return response.reshape(padTo3D(shape, 1));
  };
  const search = { scales: scales.length, threshold, thresholdRel, border: padTo3D(border, 0), respond };
  const spots = source.size > 0 ? await findSpots(search) : [];

  const radiiAt = scales.map((sigmas) => sigmas.map((sigma) => sigma * Math.sqrt(ndim)));
  const balls = spots.map(({ place, scale }) => {
    const voxel = coordinatesOf(place, shape);
    return { voxel, scale, centre: voxel.map((index, axis) => index * spacing[axis]), radii: radiiAt[scale] };
  });
  const kept = prune(balls, overlap);

  const isPerAxis = [options.minSigma, options.maxSigma].some((sigma) => typeof sigma === "object");
  const columns = isPerAxis ? ndim : 1;
  const rows = kept.flatMap(({ voxel, scale }) => [...voxel, ...scales[scale].slice(0, columns)]);
  const radii = kept.flatMap((ball) => ball.radii.slice(0, columns));
  return {
    blobs: work.result(work.upload(rows, "float32", [kept.length, ndim + columns])),
    radii: work.result(work.upload(radii, "float32", isPerAxis ? [kept.length, ndim] : [kept.length])),
  };
}

/** The sigmas of each scale. */
function requireScales(options: BlobOptions, ndim: number): number[][] {
  const first = requirePerAxis(OPERATION, "minSigma", options.minSigma ?? 1, ndim, POSITIVE);
  const last = requirePerAxis(OPERATION, "maxSigma", options.maxSigma ?? 50, ndim, POSITIVE);
  const count = requireNumber(OPERATION, "numSigma", options.numSigma ?? 10, wholeFrom(1, MOST_SCALES));
  const logScale = requireBoolean(OPERATION, "logScale", options.logScale ?? false);
  const steps = Math.max(count - 1, 1);
  return Array.from({ length: count }, (_, step) =>
    first.map((sigma, axis) =>
      logScale ? sigma * (last[axis] / sigma) ** (step / steps) : sigma + step * ((last[axis] - sigma) / steps),
    ),
  );
}
