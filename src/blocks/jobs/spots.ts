/** `spots` on a volume of any size. */

import { NOT_NEGATIVE, requirePerAxis } from "../../array/arguments.js";
import type { Box } from "../../io/boxes.js";
import { requireSizeBounds } from "../../workflows/size-filter.js";
import { checkSpotsOptions, parametersIn, type SpotsOptions } from "../../workflows/spots/options.js";
import { chooseRecipe, type SpotsRecipe, widthsOf } from "../../workflows/spots/recipe.js";
import { smoothingOf } from "../../workflows/spots/smooth.js";
import { outlineRule, peakDistances } from "../../workflows/spots/splitting.js";
import { peakColumns, SPOTS_PROPERTIES, type SpotsTable } from "../../workflows/spots/spots.js";
import { type Cut, chooseCut } from "../../workflows/spots/threshold.js";
import { findObjects } from "../objects/merge.js";
import { Run } from "../run/run.js";
import type { Setting } from "../run/setting.js";
import { finiteLevel, type Method, type Picture } from "../steps/descriptions.js";
import { objectNeeds } from "../steps/objects.js";
import { splitInBlocks } from "./necks.js";
import { finish, type Outcome } from "./outcome.js";
import { surveyInBlocks } from "./survey.js";

interface SpotsOutcome extends Outcome, Cut {
  readonly objects: SpotsTable;
  readonly parameters: SpotsRecipe;
}

/** The first halo allows for objects this many diameters across. Larger ones cost a second try. */
const REACH = { intensity: 1, shape: 2 };

function methodFor(recipe: SpotsRecipe, spacing: readonly number[], cut: Cut): Method {
  const { sigma, split, diameter } = recipe;
  const cutting = { ...smoothingOf(recipe), split, threshold: finiteLevel(cut.threshold), noiseFloor: cut.noiseFloor };
  const widths = diameter
    ? widthsOf(diameter, spacing)
    : requirePerAxis("spots", "sigma", sigma, spacing.length, NOT_NEGATIVE).map((own) => 4 * own + 2);
  const reach = widths.map((width) => Math.ceil(REACH[split] * width));
  if (split === "shape")
    return {
      type: "necks",
      field: { type: "mask", cutting, isInverted: false },
      rule: outlineRule(recipe, spacing),
      reach,
    };
  const distances = peakDistances(recipe, spacing.length);
  return { type: "peaks", cutting, distances, reach: reach.map((width, axis) => width + Math.ceil(distances[axis])) };
}

export function spotsInBlocks(
  setting: Setting,
  options: Omit<SpotsOptions, "onProgress">,
  picture?: Picture,
): Promise<SpotsOutcome> {
  const { input, devices } = setting;
  const { shape } = input;
  const spacing = checkSpotsOptions(options, shape.length);
  const preparation = {
    parameters: [parametersIn(options), spacing],
    async choose(): Promise<SpotsRecipe> {
      using scope = devices[0].scope();
      return await chooseRecipe(options, shape, spacing, async (box: Box) => (await input.fetch(box))(scope));
    },
    needsOf: (recipe: SpotsRecipe) =>
      objectNeeds(methodFor(recipe, spacing, { threshold: 0, noiseFloor: undefined }), shape.length),
  };
  return Run.lead(setting, preparation, async (run, recipe) => {
    const cut = await chooseCut(surveyInBlocks(run, { type: "smooth", ...smoothingOf(recipe) }), recipe);
    const method = methodFor(recipe, spacing, cut);
    const wishes = { properties: SPOTS_PROPERTIES, keepsRuns: true, picture };
    const merged =
      method.type === "necks" && method.field.type === "mask"
        ? (await splitInBlocks(run, method.field, { ...method, fill: "auto" }, wishes)).merged
        : await findObjects(run, "objects", { kind: "objects", method, ...wishes });
    const filters = { ...requireSizeBounds("spots", recipe), clearsBorder: false };
    const outcome = await finish(run, merged, { ...wishes, spacing, filters });
    const objects = { ...outcome.objects, ...peakColumns(outcome.keys, shape) } as SpotsTable;
    return { ...outcome, ...cut, objects, parameters: recipe };
  });
}
