/** Filters that combine several blurs or derivatives of a blur. */
import { NOT_NEGATIVE, requireOptions, requirePerAxis } from "../../array/arguments.js";
import { libraryMap } from "../../array/elementwise/map.js";
import type { NDArray } from "../../array/ndarray.js";
import type { View } from "../../array/view.js";
import { Workspace } from "../../array/workspace.js";
import type { Thread } from "../../compiler/language.js";
import type { DType, FloatType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { type Filtered, writeFiltered } from "../linear/filter.js";
import { IMAGE } from "../volume.js";
import { BLUR_OPTIONS, type Blur, type BlurOptions, prepareBlur } from "./gaussian.js";

export interface DerivativeOptions<D extends DType = DType> extends BlurOptions<D> {
  /** The standard deviation, for all axes or for each. */
  sigma: number | readonly number[];
}

export interface DifferenceOptions<D extends DType = DType> extends BlurOptions<D> {
  /** The narrower standard deviation, for all axes or for each. */
  lowSigma: number | readonly number[];
  /** Default: 1.6 times `lowSigma`. */
  highSigma?: number | readonly number[];
}

/** The ratio at which a difference of Gaussians is a good Laplacian (Marr and Hildreth, 1980). */
const SIGMA_RATIO = 1.6;

const scaledSum = libraryMap(
  "gaussianLaplace",
  (_k: Thread, gain: number, ...terms: number[]): number => gain * terms.reduce((sum, term) => sum + term),
);
const magnitude = libraryMap("gaussianGradientMagnitude", (k: Thread, ...slopes: number[]): number => k.norm(slopes));
const difference = libraryMap("differenceOfGaussians", (_k: Thread, low: number, high: number): number => low - high);

/**
 * The sum of the blur's second derivatives, as `scipy.ndimage.gaussian_laplace` gives it: negative in a bright spot.
 * The default mode is "reflect". Integers become float32 and keep their range.
 */
export function gaussianLaplace<D extends DType>(
  image: NDArray<D>,
  options: DerivativeOptions<D>,
): NDArray<Filtered<D>> {
  return fromBlur("gaussianLaplace", image, options, writeLaplacian);
}

/**
 * The length of the blur's gradient, as `scipy.ndimage.gaussian_gradient_magnitude` gives it. The default mode is
 * "reflect". Integers become float32 and keep their range.
 */
export function gaussianGradientMagnitude<D extends DType>(
  image: NDArray<D>,
  options: DerivativeOptions<D>,
): NDArray<Filtered<D>> {
  return fromBlur("gaussianGradientMagnitude", image, options, (work, blur, target) =>
    magnitude().run(target.viewFor(work.operation), alongEachAxis(work, blur, target, 1)),
  );
}

/**
 * A narrow blur less a wide one, as scikit-image's `difference_of_gaussians` gives it, except that integers become
 * float32 and keep their range. The default mode is "nearest".
 */
export function differenceOfGaussians<D extends DType>(
  image: NDArray<D>,
  options: DifferenceOptions<D>,
): NDArray<Filtered<D>> {
  const operation = "differenceOfGaussians";
  using work = new Workspace(operation);
  const source = work.borrow("image", image, IMAGE);
  requireOptions(operation, options, ["lowSigma", "highSigma", ...BLUR_OPTIONS]);
  const low = requirePerAxis(operation, "lowSigma", options.lowSigma, source.ndim, NOT_NEGATIVE);
  const highSigma = options.highSigma ?? low.map((sigma) => SIGMA_RATIO * sigma);
  const high = requirePerAxis(operation, "highSigma", highSigma, source.ndim, NOT_NEGATIVE);
  if (high.some((sigma, axis) => sigma < low[axis])) {
    const expected = "at least `lowSigma` on every axis";
    throw new ArgumentError(operation, { argument: "highSigma", expected, received: describeValue(highSigma) });
  }
  const blurNarrowly = prepareBlur(operation, source, low, options, "nearest", "lowSigma");
  const blurWidely = prepareBlur(operation, source, high, options, "nearest", "highSigma");
  return writeFiltered(work, source, options.out, (target) => {
    const wide = work.empty(target.shape, target.dtype);
    blurWidely(wide);
    blurNarrowly(target);
    const view = target.viewFor(operation);
    difference().run(view, [view, wide.viewFor(operation)]);
  });
}

export function writeLaplacian(work: Workspace, blur: Blur, target: NDArray<FloatType>, gain = 1): void {
  scaledSum().run(target.viewFor(work.operation), [gain, ...alongEachAxis(work, blur, target, 2)]);
}

function fromBlur<D extends DType>(
  operation: string,
  image: NDArray<D>,
  options: DerivativeOptions<D>,
  write: (work: Workspace, blur: Blur, target: NDArray<FloatType>) => void,
): NDArray<Filtered<D>> {
  using work = new Workspace(operation);
  const source = work.borrow("image", image, IMAGE);
  requireOptions(operation, options, ["sigma", ...BLUR_OPTIONS]);
  const blur = prepareBlur(operation, source, options.sigma, options, "reflect");
  return writeFiltered(work, source, options.out, (target) => write(work, blur, target));
}

/** A derivative for each axis. Only the last goes to `target`, since that may be the image. */
function alongEachAxis(work: Workspace, blur: Blur, target: NDArray<FloatType>, order: number): View[] {
  const { shape, dtype, ndim } = target;
  return shape.map((_, axis) => {
    const derivative = axis === ndim - 1 ? target : work.empty(shape, dtype);
    blur(derivative, new Array(ndim).fill(0).with(axis, order));
    return derivative.viewFor(work.operation);
  });
}
