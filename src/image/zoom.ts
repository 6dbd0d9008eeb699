import {
  POSITIVE,
  requireBoolean,
  requireChoice,
  requireIndexable,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../array/arguments.js";
import type { NDArray } from "../array/ndarray.js";
import { Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { padTo3D, sizeOf } from "../shape.js";
import type { Border, BorderMode } from "./border.js";
import { filterSeparably, UNFILTERED } from "./gaussian/gaussian.js";

import { extend } from "./linear/extend.js";
import { type Filtered, filteredType } from "./linear/filter.js";
import { resample, type SplineOrder } from "./linear/resample.js";
import { elementOf } from "./rules.js";
import { asVolume, IMAGE } from "./volume.js";

/**
 * As in SciPy's interpolation, "constant" and "wrap" take effect right past the outermost voxels' centres, while
 * "grid-constant" and "grid-wrap" are what the filters call "constant" and "wrap".
 */
export type ZoomMode = BorderMode | "grid-constant" | "grid-wrap";

export interface ZoomOptions {
  /** The factor, for all axes or for each. */
  zoom?: number | readonly number[];
  /** Instead of `zoom`: the voxel's size along each axis. The result has cubic voxels. */
  spacing?: number | readonly number[] | undefined;
  /** With `spacing`, the side of the new voxels. Default: the finest spacing. */
  voxelSize?: number;
  /** 0 takes the nearest voxel and keeps the dtype, 1 is linear, and 3 a cubic spline. Default 3. */
  order?: SplineOrder;
  /** Default "constant", or with `spacing` "nearest". */
  mode?: ZoomMode;
  /** Default 0. */
  cval?: number;
  /** Whether the image's outer edges stay in place, rather than its outer voxels' centres. Default: only with `spacing`. */
  gridMode?: boolean;
}

const OPERATION = "zoom";
/** How the samples go on past the edge in each mode. */
const EXTENSIONS: Record<ZoomMode, BorderMode> = {
  constant: "mirror",
  nearest: "nearest",
  reflect: "reflect",
  mirror: "mirror",
  wrap: "mirror",
  "grid-constant": "constant",
  "grid-wrap": "wrap",
};
/** The cubic spline's prefilter falls off by this factor per voxel, and below rounding within these radii. */
const POLE = Math.sqrt(3) - 2;
const PREFILTER_RADIUS = { float32: 12, float64: 28 };
/** How far past the edge a cubic's taps reach. */
const CUBIC_MARGIN = 2;

/**
 * Resamples an image, with the shape and sample positions of `scipy.ndimage.zoom`. Order 0 keeps the dtype and takes the
 * later of two equally near voxels. The others turn integers into float32; order 3 is the interpolating B-spline of
 * Unser, Aldroubi and Eden (1993). Nothing is smoothed before an axis shrinks.
 */
export function zoom<D extends DType>(image: NDArray<D>, options: ZoomOptions & { order: 0 }): NDArray<D>;
export function zoom<D extends DType>(
  image: NDArray<D>,
  options: ZoomOptions & { order?: 1 | 3 },
): NDArray<Filtered<D>>;
export function zoom<D extends DType>(image: NDArray<D>, options: ZoomOptions): NDArray<D | Filtered<D>>;
export function zoom(image: NDArray, options: ZoomOptions): NDArray {
  using work = new Workspace(OPERATION);
  const source = work.borrow("image", image, IMAGE);
  requireOptions(OPERATION, options, ["zoom", "spacing", "voxelSize", "order", "mode", "cval", "gridMode"]);
  const isPhysical = options.spacing !== undefined;
  const shape = requireFactors(options, source.ndim).map((factor, axis) => roundToEven(factor * source.shape[axis]));
  const order = requireChoice(OPERATION, "order", options.order ?? 3, [0, 1, 3] as const);
  const modes = Object.keys(EXTENSIONS) as ZoomMode[];
  const mode = requireChoice(OPERATION, "mode", options.mode ?? (isPhysical ? "nearest" : "constant"), modes);
  const gridMode = requireBoolean(OPERATION, "gridMode", options.gridMode ?? isPhysical);
  const dtype = order === 0 ? source.dtype : filteredType(source);
  const cval = requireNumber(OPERATION, "cval", options.cval ?? 0, elementOf(dtype));
  requireIndexable(OPERATION, shape, dtype);
  if (sizeOf(shape) === 0) return work.result(work.empty(shape, dtype));

  let volume: NDArray = asVolume(source);
  const [lengths, counts] = [volume.shape, padTo3D(shape, 1)];
  // Axes that shrink go first and those that grow last, so that x, which has to gather, meets the fewest voxels.
  const rank = (axis: number): number => (axis === 2 ? 1 : counts[axis] / lengths[axis]);
  const axes = [0, 1, 2].filter((axis) => counts[axis] !== lengths[axis]).sort((a, b) => rank(a) - rank(b));
  if (axes.length === 0) return work.result(work.empty(shape, dtype).assign(source));

  const border = { mode: EXTENSIONS[mode], cval };
  if (order === 3) volume = splineCoefficients(work, volume, axes, border);
  for (const axis of axes) {
    using previous = volume;
    const margin = (previous.shape[axis] - lengths[axis]) / 2;
    const positionOf = positionsAlong(lengths[axis], counts[axis], margin, mode, gridMode);
    volume = work.empty(previous.shape.with(axis, counts[axis]), dtype);
    resample(work, previous, volume, axis, { ...border, order, positionOf });
  }
  return work.result(volume.reshape(shape));
}

function requireFactors({ zoom: factors, spacing, voxelSize }: ZoomOptions, ndim: number): number[] {
  if (spacing === undefined ? voxelSize !== undefined : factors !== undefined) {
    const [argument, received] = spacing === undefined ? ["voxelSize", "without"] : ["zoom", "with"];
    const expected = `left out ${received} \`spacing\``;
    throw new ArgumentError(OPERATION, { argument, expected, received: "given" });
  }
  if (spacing === undefined) return requirePerAxis(OPERATION, "zoom", factors, ndim, POSITIVE);
  const sides = requirePerAxis(OPERATION, "spacing", spacing, ndim, POSITIVE);
  const side = requireNumber(OPERATION, "voxelSize", voxelSize ?? Math.min(...sides), POSITIVE);
  return sides.map((own) => own / side);
}

function roundToEven(value: number): number {
  return value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value);
}

/** Ties depend on the roundings, so the step is formed first and then multiplied, as in SciPy. */
function positionsAlong(
  length: number,
  count: number,
  margin: number,
  mode: ZoomMode,
  gridMode: boolean,
): (output: number) => number | undefined {
  const last = length - 1;
  const step = gridMode ? length / count : last / Math.max(count - 1, 1);
  return (output) => {
    const position = gridMode ? (output + 0.5) * step - 0.5 : Math.min(output * step, last);
    if (position >= 0 && position <= last) return position + margin;
    if (mode === "constant") return undefined;
    return mode === "wrap" ? position - Math.sign(position) * last : position + margin;
  };
}

/** Where the coefficients past the edge do not repeat those inside, the result has a margin of them. */
function splineCoefficients(work: Workspace, volume: NDArray, axes: readonly number[], border: Border): NDArray {
  const dtype = filteredType(volume);
  const hasMargin = border.mode === "nearest" || border.mode === "constant";
  const margins = [0, 1, 2].map((axis) => (hasMargin && axes.includes(axis) ? CUBIC_MARGIN : 0));
  const shape = volume.shape.map((length, axis) => length + 2 * margins[axis]);
  using extended = hasMargin ? extend(work, volume, shape, margins, border) : undefined;
  const prefilter = Float64Array.from(
    { length: PREFILTER_RADIUS[dtype] + 1 },
    (_, distance) => Math.sqrt(3) * POLE ** distance,
  );
  // The last weight takes the whole tail, so that they sum to 1.
  prefilter[prefilter.length - 1] /= 1 - POLE;
  const coefficients = work.empty(shape, dtype);
  const weights = [0, 1, 2].map((axis) => (axes.includes(axis) ? prefilter : UNFILTERED));
  filterSeparably(OPERATION, extended ?? volume, coefficients, weights, border);
  return coefficients;
}
