/** One block of one level of the labels' OME-Zarr store. */
import { headerOf } from "../../io/stored-image.js";
import { planZarrLayout, type ZarrLayout } from "../../io/zarr/write-layout.js";
import { paintIntoStore } from "../labels/store.js";
import { Grid } from "../plan/grid.js";
import type { BlockWork, StepContext } from "./context.js";
import type { StepOf } from "./descriptions.js";

/** Within the run's folder. */
export const STORE = "labels.ome.zarr";

type Storing = Pick<StepOf<"zarr">, "dtype" | "spacing" | "compression">;

export function layoutOf({ input, folder }: StepContext, { dtype, spacing, compression }: Storing): ZarrLayout {
  const header = { ...headerOf(input), dtype, spacing: spacing && [...spacing] };
  return planZarrLayout(folder.operation, header, { compression, labels: true });
}

export function zarrGrid(context: StepContext, step: StepOf<"zarr">): Grid {
  return new Grid(layoutOf(context, step).levels[step.level]?.shape ?? [0], step.blockShape);
}

export async function zarrBlock(context: StepContext, step: StepOf<"zarr">, block: number): Promise<BlockWork> {
  const store = { path: await context.folder.pathOf(STORE), layout: layoutOf(context, step), level: step.level };
  return async () => {
    await paintIntoStore(context, step.labels, store, zarrGrid(context, step).boxOf(block));
    return {};
  };
}
