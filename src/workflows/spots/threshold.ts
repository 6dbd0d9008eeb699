import { DEFAULT_BINS, otsuOfCounts } from "../../image/threshold-otsu.js";
import { measureNoiseFloor, type NoiseFloor } from "./noise-floor.js";
import type { SpotsRecipe } from "./recipe.js";
import type { Survey } from "./survey.js";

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

export async function chooseCut(
  survey: Survey,
  { threshold: rule, split }: Pick<SpotsRecipe, "threshold" | "split">,
): Promise<Cut> {
  if (typeof rule === "number") return { threshold: rule, noiseFloor: undefined };
  const range = await survey.range();
  if (!range) return { threshold: Number.NaN, noiseFloor: undefined };
  const otsu = otsuOfCounts(await survey.levels(range, DEFAULT_BINS), "float32", range);
  if (rule === "otsu") return { threshold: otsu, noiseFloor: undefined };
  const noiseFloor = await measureNoiseFloor(survey, Number(range.least), otsu);
  const { background } = noiseFloor;
  return { threshold: split === "shape" ? background + OUTLINE_SHARE * (otsu - background) : otsu, noiseFloor };
}
