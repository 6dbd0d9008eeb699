import {
  ANY_NUMBER,
  NOT_NEGATIVE,
  requireChoice,
  requireNumber,
  requireOptions,
  requirePerAxis,
} from "../../array/arguments.js";
import { copyElements } from "../../array/elementwise/map.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { padTo3D, type Shape } from "../../shape.js";
import { BORDER_MODES, type BorderMode, foldWeights } from "../border.js";
import { asVolume, IMAGE } from "../volume.js";
import { cacheBlockPass } from "./cache-blocks.js";
import { fusedPass, fusesPlanes, MOST_DEPTH_RADIUS } from "./fused.js";
import { type Border, hasRoomForTiles, type Pass } from "./pass.js";
import { tilePass } from "./tiles.js";
import { gaussianRadius, gaussianWeights } from "./weights.js";

/** What a linear filter gives for an image of this dtype. */
export type Filtered<D extends DType> = D extends "float64" ? "float64" : "float32";

export interface GaussianOptions<D extends DType = DType> {
  /** The standard deviation in voxels, for all axes or for each. 0 leaves an axis alone. Default 1. */
  sigma?: number | readonly number[];
  /** Default "nearest". */
  mode?: BorderMode;
  /** What lies past the edge in constant mode. Default 0. */
  cval?: number;
  /** The filter ends after this many standard deviations. Default 4. */
  truncate?: number;
  /** Receives the result. It may be the image itself. */
  out?: NDArray<Filtered<D>>;
}

export const DEFAULT_TRUNCATE = 4;
/** The weights are worked out one by one on the host. */
const MOST_RADIUS = 2 ** 26;

/**
 * Blurs a 1D, 2D or 3D image, as `scipy.ndimage.gaussian_filter` does. Integers become float32 and keep their range.
 * A NaN spreads exactly as far as the filter reaches.
 */
export function gaussian<D extends DType>(image: NDArray<D>, options: GaussianOptions<D> = {}): NDArray<Filtered<D>> {
  using work = new Workspace("gaussian");
  const source = work.borrow("image", image, IMAGE);
  requireOptions("gaussian", options, ["sigma", "mode", "cval", "truncate", "out"]);
  const truncate = requireNumber("gaussian", "truncate", options.truncate ?? DEFAULT_TRUNCATE, NOT_NEGATIVE);
  const weights = weightsFor("gaussian", options.sigma ?? 1, source.ndim, truncate);
  const mode = requireChoice("gaussian", "mode", options.mode ?? "nearest", BORDER_MODES);
  const cval = requireNumber("gaussian", "cval", options.cval ?? 0, ANY_NUMBER);
  const dtype = (source.dtype === "float64" ? "float64" : "float32") as Filtered<D>;

  const given = options.out === undefined ? dtype : work.view("out", options.out).dtype;
  if (given !== dtype) {
    throw new ArgumentError("gaussian", {
      argument: "out",
      expected: `${dtype} for a ${source.dtype} image`,
      received: given,
    });
  }
  const result = work.output(options.out, source.shape, dtype);
  const view = result.viewFor("gaussian");
  const target = view.isWhole ? result : work.empty(source.shape, dtype);
  filterSeparably(work.operation, source, target, weights, { mode, cval });
  if (target !== result) copyElements(view, target.viewFor("gaussian"));
  return work.result(result);
}

/** Checks a caller's `sigma`, and gives each axis its weights. */
export function weightsFor(operation: string, sigma: unknown, ndim: number, truncate: number): Float64Array[] {
  const sigmas = requirePerAxis(operation, "sigma", sigma, ndim, NOT_NEGATIVE);
  if (sigmas.some((value) => gaussianRadius(value, truncate) > MOST_RADIUS)) {
    throw new ArgumentError(operation, {
      argument: "sigma",
      expected: `at most ${MOST_RADIUS / truncate}`,
      received: describeValue(sigma),
    });
  }
  return sigmas.map((value) => gaussianWeights(value, truncate));
}

/** Applies a symmetric filter along each axis. Each is given from its centre outwards, and sums to 1. */
export function filterSeparably(
  operation: string,
  image: NDArray,
  out: NDArray<FloatType>,
  weights: readonly Float64Array[],
  border: Border,
): void {
  if (image.size === 0) return;
  using work = new Workspace(operation);
  let source = asVolume(work.borrow("image", image));
  const target = asVolume(work.borrow("out", out));
  const folded = weights.map((axis, place) => foldWeights(axis, image.shape[place], border.mode));
  const passes = planPasses(work, source.shape, out.dtype, padTo3D(folded, Float64Array.of(1)), border);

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
  border: Border,
): Pass[] {
  const { capabilities } = work.device;
  const axisPass = capabilities.wideGroups ? tilePass : cacheBlockPass;
  const along = (axes: readonly number[]): Pass[] =>
    axes
      .filter((axis) => weights[axis].length > 1)
      .map((axis) => axisPass(work, shape, dtype, axis, weights[axis], border));

  const [alongZ, alongY, alongX] = weights;
  const canFuse = capabilities.wideGroups && hasRoomForTiles(capabilities) && dtype === "float32";
  if (!canFuse || !fusesPlanes(alongY, alongX)) return along([2, 1, 0]);
  if (alongZ.length - 1 <= MOST_DEPTH_RADIUS) return [fusedPass(capabilities, shape, weights, border)];
  return [fusedPass(capabilities, shape, [Float64Array.of(1), alongY, alongX], border), ...along([0])];
}
