import type { Grid } from "../plan/grid.js";
import type { BlockWork, StepContext } from "./context.js";
import type { Step } from "./descriptions.js";
import { objectsOfBlock } from "./objects.js";
import { peaksOfBlock } from "./peaks.js";
import { seamsOfBlock } from "./seams.js";
import { surveyBlock } from "./survey.js";
import { zarrBlock, zarrGrid } from "./zarr.js";

export function gridOf(context: StepContext, step: Step): Grid {
  return step.kind === "zarr" ? zarrGrid(context, step) : context.grid;
}

/** Doing a block twice, even at the same time, gives the same record. */
export function prepareBlock(context: StepContext, step: Step, block: number): Promise<BlockWork> {
  switch (step.kind) {
    case "survey":
      return surveyBlock(context, step, block);
    case "peaks":
      return peaksOfBlock(context, step, block);
    case "objects":
      return objectsOfBlock(context, step, block);
    case "seams":
      return seamsOfBlock(context, step, block);
    case "zarr":
      return zarrBlock(context, step, block);
  }
}
