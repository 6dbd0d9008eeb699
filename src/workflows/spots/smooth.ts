import { NOT_NEGATIVE, requirePerAxis } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { DEFAULT_TRUNCATE, filterSeparably, weightsFor } from "../../image/gaussian/gaussian.js";
import { subtractBackground } from "./background.js";
import { despike } from "./despike.js";
import type { SpotsRecipe } from "./recipe.js";

export type Smoothing = Pick<SpotsRecipe, "sigma" | "background" | "despike">;

export function smoothingOf({ sigma, background, despike }: Smoothing): Smoothing {
  return { sigma, background, despike };
}

export function blurWeights({ sigma }: Smoothing, ndim: number): Float64Array[] {
  return weightsFor("spots", sigma, ndim, DEFAULT_TRUNCATE);
}

function backgroundRadii({ background }: Smoothing, ndim: number): number[] {
  return requirePerAxis("spots", "background", background || 0, ndim, NOT_NEGATIVE).map(Math.floor);
}

/** How far the voxels lie that a smooth one depends on. */
export function smoothingReach(smoothing: Smoothing, ndim: number): number[] {
  const radii = backgroundRadii(smoothing, ndim);
  return blurWeights(smoothing, ndim).map(
    ({ length }, axis) => length - 1 + 2 * radii[axis] + (smoothing.despike ? 1 : 0),
  );
}

/** The blurred image, less its background. */
export function smoothen(raw: NDArray, recipe: Smoothing): NDArray<"float32"> {
  const { device, shape, ndim } = raw;
  const smooth = device.allocate("spots", shape, "float32");
  const source = recipe.despike ? despike(raw, smooth) : raw;
  filterSeparably("spots", source, smooth, blurWeights(recipe, ndim), { mode: "nearest", cval: 0 });
  if (recipe.background !== false) subtractBackground(smooth, backgroundRadii(recipe, ndim));
  return smooth;
}
