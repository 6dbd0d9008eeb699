import {
  COUNT,
  COUNT_OR_INFINITY,
  NOT_NAN,
  NOT_NEGATIVE,
  POSITIVE,
  requireBoolean,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { ArgumentError } from "../../errors.js";
import { padTo3D } from "../../shape.js";
import { asVolume, IMAGE } from "../volume.js";
import { boxRadius } from "./candidates.js";
import { peakCoordinates } from "./coordinates.js";
import { findPeaks, type PeakSearch } from "./find-peaks.js";
import { windowOffsets } from "./window-maxima.js";

export interface PeakOptions {
  /** A peak is the maximum of a box that reaches this far, and no two peaks are nearer. Default 1. */
  minDistance?: number;
  /** Peaks lie strictly above this. Default: the image's minimum. */
  thresholdAbs?: number;
  /** And strictly above this share of the image's maximum. */
  thresholdRel?: number;
  /** Voxels to ignore at both ends of each axis; true means as far as `minDistance` reaches. Default true. */
  excludeBorder?: boolean | number | readonly number[];
  /** The most peaks to give. */
  numPeaks?: number;
  /** A window to use instead of the box. Its elements that are not zero are inside. */
  footprint?: NDArray;
  /** Searches each label above 0 alone, and groups the peaks by label. */
  labels?: NDArray;
  /** With `labels`, keeps only this many of the highest in each. Default: all. */
  numPeaksPerLabel?: number;
  /** The norm in which peaks keep their distance; 2 is Euclidean. Default Infinity. */
  pNorm?: number;
  /** The voxel's size, for all axes or for each. `minDistance` is then in the same unit. */
  spacing?: number | readonly number[] | undefined;
  /** Of touching peaks with equal values, keeps only the first in C order. Default false. */
  onePerPlateau?: boolean;
  /** Gives float32 positions, refined by a parabola along each axis. Default false. */
  subvoxel?: boolean;
}

const OPERATION = "peakLocalMax";
const OPTIONS: readonly (keyof PeakOptions)[] = [
  "minDistance",
  "thresholdAbs",
  "thresholdRel",
  "excludeBorder",
  "numPeaks",
  "footprint",
  "labels",
  "numPeaksPerLabel",
  "pNorm",
  "spacing",
  "onePerPlateau",
  "subvoxel",
];

/**
 * The local maxima of an image, as scikit-image's `peak_local_max` finds them: a row of coordinates for each, the
 * highest first and ties in C order. NaN voxels are never peaks and suppress none.
 */
export function peakLocalMax(image: NDArray, options?: PeakOptions & { subvoxel?: false }): Promise<NDArray<"int32">>;
export function peakLocalMax(image: NDArray, options: PeakOptions & { subvoxel: true }): Promise<NDArray<"float32">>;
export function peakLocalMax(image: NDArray, options: PeakOptions): Promise<NDArray<"int32" | "float32">>;
export async function peakLocalMax(image: NDArray, options: PeakOptions = {}): Promise<NDArray<"int32" | "float32">> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("image", image, IMAGE);
  requireOptions(OPERATION, options, OPTIONS);
  const { shape, ndim } = source;
  const labels =
    options.labels === undefined
      ? undefined
      : asVolume(work.borrow("labels", options.labels, { shape, integer: true }));
  const window =
    options.footprint === undefined ? undefined : work.borrow("footprint", options.footprint, { ranks: [ndim, ndim] });
  const settings = checkSettings(options, ndim);
  const dtype = flag(options, "subvoxel") ? "float32" : "int32";

  const footprint = window && (await readFootprint(window));
  const volume = asVolume(source);
  const border = settings.border.map((width, axis) => Math.min(width, volume.shape[axis]));
  const places = await findPeaks(volume, { ...settings, border, footprint, labels });
  return work.result(peakCoordinates(volume, places, ndim, dtype));
}

function flag(options: PeakOptions, name: "subvoxel" | "onePerPlateau"): boolean {
  return requireBoolean(OPERATION, name, options[name] ?? false);
}

export function checkSettings(options: PeakOptions, ndim: number): PeakSearch {
  const minDistance = requireNumber(OPERATION, "minDistance", options.minDistance ?? 1, NOT_NEGATIVE);
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, ndim, POSITIVE);
  const { excludeBorder = true } = options;
  const border =
    typeof excludeBorder === "boolean"
      ? spacing.map((size) => (excludeBorder ? boxRadius(minDistance, size) : 0))
      : requirePerAxis(OPERATION, "excludeBorder", excludeBorder, ndim, COUNT);
  const [thresholdAbs, thresholdRel] = (["thresholdAbs", "thresholdRel"] as const).map((name) =>
    options[name] === undefined ? undefined : requireNumber(OPERATION, name, options[name], NOT_NAN),
  );
  return {
    thresholdAbs,
    thresholdRel,
    minDistance,
    spacing: padTo3D(spacing, 1),
    border: padTo3D(border, 0),
    pNorm: requireNumber(OPERATION, "pNorm", options.pNorm ?? Infinity, {
      expected: "a number of 1 or more",
      holds: (norm) => norm >= 1,
    }),
    numPeaks: requireNumber(OPERATION, "numPeaks", options.numPeaks ?? Infinity, COUNT_OR_INFINITY),
    numPeaksPerLabel: requireNumber(
      OPERATION,
      "numPeaksPerLabel",
      options.numPeaksPerLabel ?? Infinity,
      COUNT_OR_INFINITY,
    ),
    onePerPlateau: flag(options, "onePerPlateau"),
  };
}

async function readFootprint(footprint: NDArray): Promise<PeakSearch["footprint"]> {
  const elements = await footprint.read();
  const offsets = windowOffsets(padTo3D(footprint.shape, 1), (i) => Number(elements[i]) !== 0);
  if (offsets.length > 0) return { offsets, size: footprint.size };
  throw new ArgumentError(OPERATION, {
    argument: "footprint",
    expected: "a window with at least one element set",
    received: "empty",
  });
}
