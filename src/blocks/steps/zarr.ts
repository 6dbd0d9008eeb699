/** One block of one level of the labels' OME-Zarr store. */
import { allocateForFilling, headerOf } from "../../io/stored-image.js";
import { planZarrLayout, type ZarrLayout } from "../../io/zarr/write-layout.js";
import { ZarrWriter } from "../../io/zarr/write-steps.js";
import { sizeOf } from "../../shape.js";
import { paintedImage } from "../objects/runs.js";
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
  const { folder } = context;
  const path = await folder.pathOf(STORE);
  const writer = await ZarrWriter.open(folder.operation, path, layoutOf(context, step), path, folder.guard);
  const box = zarrGrid(context, step).boxOf(block);
  const values = step.level === 0 ? await allocateForFilling(step.dtype, sizeOf(box.shape)) : undefined;
  if (values) await paintedImage(context, step.labels, step.dtype).readBox(box, values);
  return async () => {
    await (values ? writer.writeBox(0, box, values) : writer.reduceBox(step.level, box));
    return {};
  };
}
