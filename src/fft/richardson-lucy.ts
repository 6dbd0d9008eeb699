import { COUNT, NOT_NEGATIVE, requireBoolean, requireNumber, requireOptions } from "../array/arguments.js";
import { copyElements, libraryMap } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import type { RealOf } from "../array/promotion.js";
import { Workspace } from "../array/workspace.js";
import type { Thread } from "../compiler/language.js";
import { type DType, partType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { describeShape } from "../shape.js";
import { CircularConvolution } from "./circular.js";
import type { UnlessComplex } from "./fourier.js";
import { spectrumType } from "./transform.js";

const OPERATION = "richardsonLucy";

/** The options of `richardsonLucy`. */
export interface RichardsonLucyOptions {
  /** The number of iterations. Default 50. */
  numIter?: number;
  /** Whether the result is limited to between -1 and 1. Default true, so turn it off for counts. */
  clip?: boolean;
  /**
   * Where the blurred estimate is below this, the image is not divided by it and counts as 0. Default 0, for no such
   * limit.
   */
  filterEpsilon?: number;
}

const ratioToBlur = libraryMap(
  "ratioToBlur",
  (_k: Thread, observed: number, blurred: number, least: number): number => {
    const divisor = blurred + 1e-12;
    return divisor < least ? 0 : observed / divisor;
  },
);

const correct = libraryMap("correctEstimate", (_k: Thread, estimate: number, factor: number, limit: number): number =>
  Math.max(Math.min(estimate * factor, limit), -limit),
);

/**
 * Undoes the blur of a point spread function, as scikit-image's `richardson_lucy` (Richardson, JOSA 62(1), 1972; Lucy,
 * Astron. J. 79(6), 1974). The image has 1 to 3 axes and is zero outside, and `psf` has as many.
 */
export function richardsonLucy<D extends DType>(
  image: NDArray<D> & UnlessComplex<D>,
  psf: NDArray,
  options: RichardsonLucyOptions = {},
): NDArray<RealOf<D>> {
  using work = new Workspace(OPERATION);
  const [observed, spread] = [work.view("image", image, { ranks: [1, 3] }), work.view("psf", psf)];
  if (psf.ndim !== image.ndim || psf.size === 0) {
    const expected = `not empty, and of as many axes as \`image\`, which has shape ${describeShape(image.shape)}`;
    throw new ArgumentError(OPERATION, { argument: "psf", expected, received: `of shape ${describeShape(psf.shape)}` });
  }
  requireOptions(OPERATION, options, ["numIter", "clip", "filterEpsilon"]);
  const numIter = requireNumber(OPERATION, "numIter", options.numIter ?? 50, COUNT);
  const clip = requireBoolean(OPERATION, "clip", options.clip ?? true);
  const least = requireNumber(OPERATION, "filterEpsilon", options.filterEpsilon ?? 0, NOT_NEGATIVE) || -Infinity;

  const dtype = spectrumType(image.dtype);
  const result = work.empty(image.shape, partType(dtype) as RealOf<D>);
  if (image.size === 0) return work.result(result);
  const convolution = new CircularConvolution(work, {
    shapes: [image.shape, psf.shape],
    wanted: image.shape,
    axes: [...image.shape.keys()],
    isReal: true,
    dtype,
  });
  const [blur, transposedBlur] = [spread, spread.flipped()].map((view) => convolution.filterOf(view));
  const [estimate, ratio] = [result, work.empty(image.shape, result.dtype)].map((array) => array.viewFor(OPERATION));
  copyElements(estimate, 0.5);
  for (let round = 1; round <= numIter; round++) {
    const limit = clip && round === numIter ? 1 : Infinity;
    convolution.convolve(estimate, blur, (blurred) => ratioToBlur().run(ratio, [observed, blurred, least]));
    convolution.convolve(ratio, transposedBlur, (factors) => correct().run(estimate, [estimate, factors, limit]));
  }
  return work.result(result);
}
