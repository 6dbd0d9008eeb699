import type { NDArray } from "../../array/ndarray.js";
import type { ImageHeader } from "../../io/stored-image.js";
import { parametersIn, SPOTS_STAGES, type SpotsParameters } from "../../workflows/spots/options.js";
import type { SpotsRecipe } from "../../workflows/spots/recipe.js";
import { type SpotsResult, spots } from "../../workflows/spots/spots.js";
import { checkAxisCount } from "../flags.js";
import type { Analysis, Finding, Report } from "./analysis.js";

export function spotsAnalysis(flags: SpotsParameters): Analysis {
  const given = parametersIn(flags);
  return {
    stages: SPOTS_STAGES,
    extraFiles: [],
    bytesPerVoxel: { usual: 16, most: 28 },
    check(path, { axes }) {
      checkAxisCount("--diameter", given.diameter, path, axes);
      checkAxisCount("--sigma", given.sigma, path, axes);
      checkAxisCount("--min-distance", given.minDistance, path, axes);
      checkAxisCount("--background", given.background || undefined, path, axes);
    },
    async run(image, header, onProgress) {
      const result = await spots(image, { ...given, spacing: header.spacing, onProgress });
      return { ...spotsFinding(image, result), remark: describeChoice(given, result.parameters, header) };
    },
    async runInBlocks(setting, views) {
      const { spotsInBlocks } = await import("../../blocks/jobs/spots.js");
      const { input } = setting;
      const outcome = await spotsInBlocks(setting, { ...given, spacing: input.spacing }, { views, showsSlices: false });
      return { outcome, report: { ...reportOf(outcome), remark: describeChoice(given, outcome.parameters, input) } };
    },
  };
}

function reportOf({
  objects,
  parameters,
  threshold,
  noiseFloor,
}: Omit<SpotsResult, "labels" | "count" | "timings">): Report {
  const record = { parameters, threshold: Number.isNaN(threshold) ? null : threshold, noiseFloor: noiseFloor ?? null };
  return { command: "spots", objects, record };
}

export function spotsFinding(image: NDArray, result: SpotsResult): Finding {
  return { ...result, ...reportOf(result), backdrop: image };
}

function describeChoice(
  given: SpotsParameters,
  recipe: SpotsRecipe,
  { spacing, unit }: ImageHeader,
): string | undefined {
  if (!recipe.diameter) return undefined;
  const descriptions = {
    diameter: `--diameter ${recipe.diameter} (${unit ?? (spacing ? "units of the spacing" : "voxels")})`,
    split: `--split ${recipe.split}`,
    sigma: `--sigma ${recipe.sigma}`,
  };
  const chosen = (["diameter", "split", "sigma"] as const).filter((name) => given[name] === undefined);
  if (chosen.length === 0) return undefined;
  return `Chose ${chosen.map((name) => descriptions[name]).join(" ")}. Give a flag to override its value.`;
}
