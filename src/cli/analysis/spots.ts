import type { NDArray } from "../../array/ndarray.js";
import {
  DEFAULT_MIN_DISTANCE,
  DEFAULT_SIGMA,
  SPOTS_STAGES,
  type SpotsOptions,
  type SpotsResult,
  spots,
} from "../../workflows/spots/spots.js";
import { checkAxisCount } from "../flags.js";
import type { Analysis, Finding } from "./analysis.js";

export type SpotsParameters = Omit<SpotsOptions, "spacing" | "onProgress">;

export function spotsAnalysis({
  sigma,
  minDistance,
  threshold,
  background,
  minSize,
  maxSize,
}: SpotsParameters): Analysis {
  const parameters = { sigma, minDistance, threshold, background, minSize, maxSize };
  return {
    stages: SPOTS_STAGES,
    extraFiles: [],
    check(path, { axes }) {
      checkAxisCount("--sigma", sigma, path, axes);
      checkAxisCount("--background", background, path, axes);
    },
    run: async (image, { spacing }, onProgress) =>
      spotsFinding(image, await spots(image, { ...parameters, spacing, onProgress }), parameters),
  };
}

export function spotsFinding(image: NDArray, result: SpotsResult, given: SpotsParameters = {}): Finding {
  const {
    sigma = DEFAULT_SIGMA,
    minDistance = DEFAULT_MIN_DISTANCE,
    threshold = "auto",
    background,
    minSize,
    maxSize,
  } = given;
  const record = {
    parameters: { sigma, minDistance, threshold, background, minSize, maxSize },
    threshold: Number.isNaN(result.threshold) ? null : result.threshold,
    noiseFloor: result.noiseFloor ?? null,
  };
  return { ...result, command: "spots", record, backdrop: image };
}
