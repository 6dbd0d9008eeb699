/** The filters of voxkiln/image, each with the halo that its options imply. */
import type { NDArray } from "../../array/ndarray.js";
import type { DType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { DEFAULT_TRUNCATE } from "../../image/gaussian/gaussian.js";
import * as image from "../../image/index.js";
import { mapBlocks } from "./map-blocks.js";
import { requireVolume, type Volume } from "./volume.js";

type PerAxis = number | readonly number[];
/** A lazy result has no place to be written to. */
type Lazy<Options> = Omit<Options, "out">;

interface Reaching {
  readonly sigma?: PerAxis;
  readonly truncate?: number;
  readonly spacing?: PerAxis;
  readonly size?: PerAxis;
  readonly footprint?: unknown;
  readonly origin?: PerAxis;
  readonly mode?: string;
  readonly out?: unknown;
}

/** Values that are not numbers count as 0 here. The filter refuses them, at the first block. */
function along(value: PerAxis | undefined, axis: number, usual: number): number {
  return Math.abs(Number(typeof value === "object" ? value?.[axis] : (value ?? usual))) || 0;
}

function blurReach({ sigma, truncate = DEFAULT_TRUNCATE, spacing }: Reaching, axis: number): number {
  return Math.ceil((truncate * along(sigma, axis, 1)) / along(spacing, axis, 1));
}

function lengthAlong(window: unknown, axis: number): number {
  if (!Array.isArray(window)) return (window as { shape?: number[] })?.shape?.[axis] ?? 0;
  return axis === 0 ? window.length : lengthAlong(window[0], axis - 1);
}

function windowReach({ size, footprint, origin }: Reaching, axis: number): number {
  return Math.floor((footprint ? lengthAlong(footprint, axis) : along(size, axis, 3)) / 2) + along(origin, axis, 0);
}

const twice = (options: Reaching, axis: number): number => 2 * windowReach(options, axis);
const asFloat = (dtype: DType): DType => (dtype === "float64" ? dtype : "float32");
const unchanged = (dtype: DType): DType => dtype;

function inBlocks<Options>(
  operation: string,
  filter: (block: NDArray, options: Options) => NDArray,
  reach: (options: Reaching, axis: number) => number,
  resultType: (dtype: DType) => DType,
): (volume: Volume, options?: Lazy<Options>) => Volume {
  return (volume, options) => {
    const { shape, dtype } = requireVolume(operation, "volume", volume);
    const given = (options ?? {}) as Reaching;
    if (given.out !== undefined)
      throw new ArgumentError(operation, { argument: "out", expected: "left out for a volume", received: "given" });
    if (given.mode === "wrap") {
      const problem = { expected: "a mode that needs only nearby voxels", received: '"wrap"' };
      throw new ArgumentError(operation, { argument: "mode", ...problem });
    }
    const halo = shape.map((length, axis) => Math.min(Math.ceil(reach(given, axis)) || 0, length));
    return mapBlocks(volume, (block) => filter(block, given as Options), { halo, dtype: resultType(dtype) });
  };
}

/** The `gaussian` of voxkiln/image, as a lazy volume. */
export const gaussian = inBlocks<image.GaussianOptions>("gaussian", image.gaussian, blurReach, asFloat);
/** The `gaussianLaplace` of voxkiln/image, as a lazy volume. */
export const gaussianLaplace = inBlocks<image.DerivativeOptions>(
  "gaussianLaplace",
  image.gaussianLaplace,
  blurReach,
  asFloat,
);
/** The `gaussianGradientMagnitude` of voxkiln/image, as a lazy volume. */
export const gaussianGradientMagnitude = inBlocks<image.DerivativeOptions>(
  "gaussianGradientMagnitude",
  image.gaussianGradientMagnitude,
  blurReach,
  asFloat,
);
/** The `uniformFilter` of voxkiln/image, as a lazy volume. */
export const uniformFilter = inBlocks<image.UniformFilterOptions>(
  "uniformFilter",
  image.uniformFilter,
  windowReach,
  asFloat,
);
/** The `medianFilter` of voxkiln/image, as a lazy volume. */
export const medianFilter = inBlocks<image.RankFilterOptions>(
  "medianFilter",
  image.medianFilter,
  windowReach,
  unchanged,
);
/** The `maximumFilter` of voxkiln/image, as a lazy volume. */
export const maximumFilter = inBlocks<image.ExtremeFilterOptions>(
  "maximumFilter",
  image.maximumFilter,
  windowReach,
  unchanged,
);
/** The `minimumFilter` of voxkiln/image, as a lazy volume. */
export const minimumFilter = inBlocks<image.ExtremeFilterOptions>(
  "minimumFilter",
  image.minimumFilter,
  windowReach,
  unchanged,
);
/** The `erosion` of voxkiln/image, as a lazy volume. */
export const erosion = inBlocks<image.MorphologyOptions>("erosion", image.erosion, windowReach, unchanged);
/** The `dilation` of voxkiln/image, as a lazy volume. */
export const dilation = inBlocks<image.MorphologyOptions>("dilation", image.dilation, windowReach, unchanged);
/** The `opening` of voxkiln/image, as a lazy volume. */
export const opening = inBlocks<image.MorphologyOptions>("opening", image.opening, twice, unchanged);
/** The `closing` of voxkiln/image, as a lazy volume. */
export const closing = inBlocks<image.MorphologyOptions>("closing", image.closing, twice, unchanged);
/** The `whiteTophat` of voxkiln/image, as a lazy volume. */
export const whiteTophat = inBlocks<image.MorphologyOptions>("whiteTophat", image.whiteTophat, twice, unchanged);
