import { extrema } from "../../array/extrema.js";
import type { NDArray } from "../../array/ndarray.js";
import { DEFAULT_BINS, otsuWithin } from "../../image/threshold-otsu.js";
import { measureNoiseFloor, type NoiseFloor } from "./noise-floor.js";
import type { SpotsRecipe } from "./recipe.js";

/** Objects are what lies above both. */
export interface Cut {
  /** The number that was given, or the level that was found. NaN if the image has no finite voxel. */
  readonly threshold: number;
  /** With "auto": what objects must also stand out from, by several deviations of the noise after the blur. */
  readonly noiseFloor: NoiseFloor | undefined;
}

/** Otsu's level cuts into dim nuclei, so an outline is drawn this far up to it from the background. */
const OUTLINE_SHARE = 0.75;

/** A split by shape can go closer to the noise, since it drops specks. */
export const NOISE_DEVIATIONS = { intensity: 6, shape: 4 };

export function automaticCut({ split }: SpotsRecipe, otsu: number, noiseFloor: NoiseFloor): Cut {
  const { background } = noiseFloor;
  return { threshold: split === "shape" ? background + OUTLINE_SHARE * (otsu - background) : otsu, noiseFloor };
}

export async function chooseCut(raw: NDArray, smooth: NDArray<"float32">, recipe: SpotsRecipe): Promise<Cut> {
  if (typeof recipe.threshold === "number") return { threshold: recipe.threshold, noiseFloor: undefined };
  const range = await extrema(smooth, { finiteOnly: true });
  if (!range) return { threshold: Number.NaN, noiseFloor: undefined };
  const otsu = await otsuWithin(smooth, range, DEFAULT_BINS);
  if (recipe.threshold === "otsu") return { threshold: otsu, noiseFloor: undefined };
  return automaticCut(recipe, otsu, await measureNoiseFloor(raw, smooth, range.least, otsu));
}
