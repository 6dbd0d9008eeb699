/** The images that a step can start from. */
import type { Device } from "../../array/device.js";
import { logicalNot } from "../../array/elementwise/logic.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Box } from "../../io/boxes.js";
import { foregroundMask } from "../../workflows/spots/foreground.js";
import { smoothen, smoothingReach } from "../../workflows/spots/smooth.js";
import { grown, partOf } from "../boxes.js";
import { paintedImage } from "../labels/paint.js";
import { storedVolume } from "../volume/volume.js";
import type { StepContext } from "./context.js";
import type { Field } from "./descriptions.js";

interface FieldValues {
  readonly values: NDArray;
  /** The input in the box `kept`, if that was asked for. */
  readonly raw?: NDArray;
}

/** How far beyond a box the input is read. */
export function fieldHalo(field: Field, ndim: number): number[] {
  if (field.type === "smooth") return smoothingReach(field, ndim);
  return field.type === "mask" ? smoothingReach(field.cutting, ndim) : Array(ndim).fill(0);
}

function derive(field: Field, raw: NDArray, wide: Box, box: Box, { grid }: StepContext): NDArray {
  if (field.type !== "smooth" && field.type !== "mask") return partOf(raw, wide, box);
  using smooth = smoothen(raw, field.type === "mask" ? field.cutting : field);
  if (field.type === "smooth") return partOf(smooth, wide, box);
  const cutting = { noiseFloor: undefined, ...field.cutting };
  using mask = foregroundMask(smooth, cutting, { start: wide.start, whole: grid.shape });
  if (field.isInverted) logicalNot(mask, { out: mask });
  return partOf(mask, wide, box);
}

/** The values are exact throughout the box. A painted field is a mask. */
export async function fetchField(
  context: StepContext,
  field: Field,
  box: Box,
  kept?: Box,
): Promise<(scope: Device) => Promise<FieldValues>> {
  const { input, grid } = context;
  if (field.type === "painted") {
    const mask = storedVolume(paintedImage(context, field, "bool"));
    const [loadMask, loadRaw] = await Promise.all([mask.fetch(box), kept && input.fetch(kept)]);
    return async (scope) => ({ values: await loadMask(scope), raw: await loadRaw?.(scope) });
  }
  const wide = grown(box, fieldHalo(field, grid.shape.length), grid.shape);
  const load = await input.fetch(wide);
  return async (scope) => {
    using raw = await load(scope);
    return { values: derive(field, raw, wide, box, context), raw: kept && partOf(raw, wide, kept) };
  };
}
