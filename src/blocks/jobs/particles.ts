/** `particles` on a volume of any size. */

import { ALL_PROPERTIES, needsIntensity } from "../../image/regions/properties.js";
import { checkParticlesOptions, type ParticlesOptions, type Segmenting } from "../../workflows/particles/options.js";
import { chooseCut } from "../../workflows/spots/threshold.js";
import { findObjects, type Merged } from "../objects/merge.js";
import { Run } from "../run/run.js";
import type { Setting } from "../run/setting.js";
import { finiteLevel, type Method, type Picture } from "../steps/descriptions.js";
import { objectNeeds } from "../steps/objects.js";
import { type MaskField, splitInBlocks, type Wishes, withHolesFilled } from "./necks.js";
import { finish, type Outcome } from "./outcome.js";
import { surveyInBlocks } from "./survey.js";

interface ParticlesOutcome extends Outcome {
  readonly threshold: number;
  readonly filled: boolean;
}

/** The first halo, in the finest voxels. Larger particles cost a second try. */
const REACH = 24;

function maskFor({ sigma }: Segmenting, threshold: number): MaskField {
  return {
    type: "mask",
    cutting: { sigma, background: false, split: "shape", threshold: finiteLevel(threshold) },
    isInverted: false,
  };
}

function methodFor({ necks: rule }: Segmenting, field: MaskField, ndim: number): Extract<Method, { field: unknown }> {
  if (!rule) return { type: "connected", field, connectivity: ndim, background: 0 };
  return {
    type: "necks",
    field,
    rule,
    reach: rule.spacing.map((step) => Math.ceil((REACH * Math.min(...rule.spacing)) / step)),
  };
}

async function segment(
  run: Run,
  segmenting: Segmenting,
  wishes: Wishes,
): Promise<{ merged: Merged; threshold: number; filled: boolean }> {
  const { sigma, fill } = segmenting;
  const { threshold } = await chooseCut(surveyInBlocks(run, { type: "smooth", sigma, background: false }), {
    ...segmenting,
    split: "shape",
  });
  const mask = maskFor(segmenting, threshold);
  const method = methodFor(segmenting, mask, run.context.grid.shape.length);
  if (method.type === "necks") return { ...(await splitInBlocks(run, mask, { ...method, fill }, wishes)), threshold };
  const field = (fill && (await withHolesFilled(run, mask))) || mask;
  return {
    merged: await findObjects(run, "objects", { kind: "objects", method: { ...method, field }, ...wishes }),
    threshold,
    filled: fill !== false,
  };
}

export function particlesInBlocks(
  setting: Setting,
  options: Omit<ParticlesOptions, "onProgress">,
  picture?: Picture,
): Promise<ParticlesOutcome> {
  const ndim = setting.input.shape.length;
  const recipe = checkParticlesOptions(options, ndim);
  const { segmenting } = recipe;
  const needs = objectNeeds(segmenting ? methodFor(segmenting, maskFor(segmenting, 0), ndim) : { type: "given" }, ndim);
  return Run.lead(setting, { parameters: recipe, choose: async () => undefined, needsOf: () => needs }, async (run) => {
    const wishes = {
      properties: ALL_PROPERTIES.filter((name) => segmenting || !needsIntensity(name)),
      keepsRuns: true,
      picture,
    };
    const { merged, ...found } = segmenting
      ? await segment(run, segmenting, wishes)
      : {
          merged: await findObjects(run, "objects", { kind: "objects", method: { type: "given" }, ...wishes }),
          threshold: Number.NaN,
          filled: false,
        };
    return { ...(await finish(run, merged, { ...wishes, ...recipe, keepsIds: !segmenting })), ...found };
  });
}
