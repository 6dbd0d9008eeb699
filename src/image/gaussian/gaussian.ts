import {
  NOT_NEGATIVE,
  POSITIVE,
  requireNumber,
  requireOptions,
  requirePerAxis,
  wholeFrom,
} from "../../array/arguments.js";
import { copyElements } from "../../array/elementwise/map.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { padTo3D, type Shape } from "../../shape.js";
import { type Border, type BorderMode, foldWeights } from "../border.js";
import { type Filtered, type FilterOptions, requireBorder, writeFiltered } from "../linear/filter.js";
import { asVolume, IMAGE } from "../volume.js";
import { cacheBlockPass } from "./cache-blocks.js";
import { fusedPass, fusesPlanes, MOST_DEPTH_RADIUS } from "./fused.js";
import { type AxisFilter, hasRoomForTiles, type Pass } from "./pass.js";
import { tilePass } from "./tiles.js";
import { derivativeWeights, gaussianRadius, gaussianWeights } from "./weights.js";

export interface BlurOptions<D extends DType = DType> extends FilterOptions<D> {
  /** The filter ends after this many standard deviations. Default 4. */
  truncate?: number;
  /** The voxel's size, for all axes or for each. Sigmas are then in its unit, and derivatives per that unit. */
  spacing?: number | readonly number[] | undefined;
}

export interface GaussianOptions<D extends DType = DType> extends BlurOptions<D> {
  /** The standard deviation, for all axes or for each. 0 leaves an axis alone, whatever its order. Default 1. */
  sigma?: number | readonly number[];
  /** Which derivative to take, for all axes or for each. Default 0. */
  order?: number | readonly number[];
}

export const BLUR_OPTIONS = ["mode", "cval", "truncate", "spacing", "out"];
export const DEFAULT_TRUNCATE = 4;
/** The weights are worked out one by one on the host. */
const MOST_RADIUS = 2 ** 26;
const MOST_ORDER = 16;

/**
 * Blurs a 1D, 2D or 3D image or takes a derivative of the blur, as `scipy.ndimage.gaussian_filter` does. The default
 * mode is "nearest". Integers become float32 and keep their range. A NaN spreads exactly as far as the filter reaches.
 */
export function gaussian<D extends DType>(image: NDArray<D>, options: GaussianOptions<D> = {}): NDArray<Filtered<D>> {
  using work = new Workspace("gaussian");
  const source = work.borrow("image", image, IMAGE);
  requireOptions("gaussian", options, ["sigma", "order", ...BLUR_OPTIONS]);
  const blur = prepareBlur("gaussian", source, options.sigma ?? 1, options, "nearest");
  const orders = requirePerAxis("gaussian", "order", options.order ?? 0, source.ndim, wholeFrom(0, MOST_ORDER));
  return writeFiltered(work, source, options.out, (target) => blur(target, orders));
}

/** Writes an image's blur, or its derivative of the given order along each axis. */
export type Blur = (target: NDArray<FloatType>, orders?: readonly number[]) => void;

/** Checks a caller's options. `argument` is their name for `sigma`. */
export function prepareBlur(
  operation: string,
  image: NDArray,
  sigma: unknown,
  options: BlurOptions,
  defaultMode: BorderMode,
  argument = "sigma",
): Blur {
  const truncate = requireNumber(operation, "truncate", options.truncate ?? DEFAULT_TRUNCATE, NOT_NEGATIVE);
  const spacing = requirePerAxis(operation, "spacing", options.spacing ?? 1, image.ndim, POSITIVE);
  const sigmas = requirePerAxis(operation, argument, sigma, image.ndim, NOT_NEGATIVE);
  const inVoxels = sigmas.map((value, axis) => value / spacing[axis]);
  const bells = weightsFor(operation, inVoxels, image.ndim, truncate, argument);
  const border = requireBorder(operation, options, defaultMode);
  return (target, asked = []) => {
    const orders = sigmas.map((value, axis) => (value > 0 ? (asked[axis] ?? 0) : 0));
    const weights = bells.map((bell, axis) => derivativeWeights(bell, orders[axis], sigmas[axis], spacing[axis]));
    filterSeparably(operation, image, target, weights, border, orders);
  };
}

/** Checks a caller's `sigma`, and gives each axis its weights. */
export function weightsFor(
  operation: string,
  sigma: unknown,
  ndim: number,
  truncate: number,
  argument = "sigma",
): Float64Array[] {
  const sigmas = requirePerAxis(operation, argument, sigma, ndim, NOT_NEGATIVE);
  if (sigmas.some((value) => gaussianRadius(value, truncate) > MOST_RADIUS)) {
    throw new ArgumentError(operation, {
      argument,
      expected: `at most ${MOST_RADIUS / truncate} voxels`,
      received: describeValue(sigma),
    });
  }
  return sigmas.map((value) => gaussianWeights(value, truncate));
}

/** The filter that leaves an axis alone. */
export const UNFILTERED = Float64Array.of(1);

/**
 * Applies a filter along each axis, given from its centre outwards. Each is symmetric and sums to 1, unless `orders`
 * says that it takes a derivative. One of an odd order has the opposite weights before its centre.
 */
export function filterSeparably(
  operation: string,
  image: NDArray,
  out: NDArray<FloatType>,
  weights: readonly Float64Array[],
  border: Border,
  orders: readonly number[] = [],
): void {
  if (image.size === 0) return;
  using work = new Workspace(operation);
  let source = asVolume(work.borrow("image", image));
  const target = asVolume(work.borrow("out", out));
  const passes = planPasses(work, source.shape, out.dtype, padTo3D(weights, UNFILTERED), padTo3D(orders, 0), border);

  // The last pass writes the target, and each one that cannot work in place reads the other array.
  let spare: NDArray<FloatType> | undefined;
  for (const [place, pass] of passes.entries()) {
    const swapsLeft = passes.slice(place + 1).filter(({ worksInPlace }) => !worksInPlace).length;
    const overwritesSource =
      !pass.worksInPlace && source.viewFor(operation).storage === target.viewFor(operation).storage;
    const toSpare =
      source === spare ? pass.worksInPlace && swapsLeft % 2 === 1 : swapsLeft % 2 === 1 || overwritesSource;
    if (toSpare) spare ??= work.empty(target.shape, target.dtype);
    const destination = toSpare ? (spare as NDArray<FloatType>) : target;
    pass.run(source, destination);
    source = destination;
  }
  if (source !== target) copyElements(target.viewFor(operation), source.viewFor(operation));
}

function planPasses(
  work: Workspace,
  shape: Shape,
  dtype: FloatType,
  weights: readonly Float64Array[],
  orders: readonly number[],
  border: Border,
): Pass[] {
  const { capabilities } = work.device;
  const filters = orders.map((order, axis): AxisFilter => {
    const isOdd = order % 2 === 1;
    return { weights: foldWeights(weights[axis], shape[axis], border.mode, isOdd), isOdd };
  });
  const axisPass = capabilities.wideGroups ? tilePass : cacheBlockPass;
  const along = (axes: readonly number[]): Pass[] =>
    axes
      .filter((axis) => filters[axis].weights.length > 1 || orders[axis] > 0)
      .map((axis) => axisPass(work, shape, dtype, axis, filters[axis], border));

  // A derivative does not keep `cval` as it is, so the result depends on SciPy's order of the axes.
  if (border.mode === "constant" && border.cval !== 0 && orders.some((order) => order > 0)) return along([0, 1, 2]);
  const [alongZ, alongY, alongX] = filters;
  const canFuse = capabilities.wideGroups && hasRoomForTiles(capabilities) && dtype === "float32";
  if (!canFuse || !fusesPlanes(alongY.weights, alongX.weights)) return along([2, 1, 0]);
  if (alongZ.weights.length - 1 <= MOST_DEPTH_RADIUS) return [fusedPass(capabilities, shape, filters, border)];
  return [
    fusedPass(capabilities, shape, [{ weights: UNFILTERED, isOdd: false }, alongY, alongX], border),
    ...along([0]),
  ];
}
