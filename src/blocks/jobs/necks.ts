/** Filling holes and splitting at necks, as `particles` and a split by shape do. */

import { forwardOffsets } from "../../image/connectivity.js";
import { type RegionTable, tabulate } from "../../image/regions/columns.js";
import type { RegionProperty } from "../../image/regions/properties.js";
import type { Shape } from "../../shape.js";
import { holesArePores } from "../../workflows/particles/fill.js";
import { sieveFor } from "../../workflows/particles/filter.js";
import { sliceAxis } from "../../workflows/particles/single-slice.js";
import type { NeckRule } from "../../workflows/particles/split.js";
import { findObjects, type Merged, paintWith } from "../objects/merge.js";
import type { Run } from "../run/run.js";
import type { Field, StepOf } from "../steps/descriptions.js";

export type MaskField = Extract<Field, { type: "mask" }>;
/** An objects step but for its method. */
export type Wishes = Omit<StepOf<"objects">, "kind" | "method">;

/** A hole is a part of the background that reaches no edge, which only the whole volume can tell. Undefined if there is none. */
export async function withHolesFilled(run: Run, mask: MaskField): Promise<Field | undefined> {
  const { shape } = run.context.grid;
  const properties: RegionProperty[] = ["voxel_count", "bbox"];
  const method = { type: "connected", field: { ...mask, isInverted: true }, connectivity: 1, background: 0 } as const;
  const gaps = await findObjects(run, "fill", { kind: "objects", method, properties, keepsRuns: true });
  const isHole = sieveFor(tabulate(gaps.measures, [], shape, { spacing: shape.map(() => 1), properties }), shape, {
    clearsBorder: true,
  });
  const flags = new Uint8Array(gaps.keys.length).map((_, row) => Number(isHole(row)));
  return flags.includes(1) ? await paintWith(run, gaps, "filled", flags, 1) : undefined;
}

/** A volume of a single slice is judged as a plane. */
function roundnessOf({ measures }: Merged, shape: Shape, spacing: readonly number[]): RegionTable {
  const [flat, offsets] = [sliceAxis(shape), forwardOffsets(shape.length)];
  const exits =
    flat < 0 ? measures.exits : measures.exits.filter((_, cell) => offsets[cell % offsets.length][flat] === 0);
  const squeezed = <T>(values: readonly T[]): T[] => values.filter((_, axis) => axis !== flat);
  return tabulate({ ...measures, exits }, [], squeezed(shape), {
    spacing: squeezed(spacing),
    properties: ["voxel_count", "sphericity"],
  });
}

export async function splitInBlocks(
  run: Run,
  mask: MaskField,
  { rule, reach, fill }: { rule: NeckRule; reach: readonly number[]; fill: boolean | "auto" },
  wishes: Wishes,
): Promise<{ merged: Merged; filled: boolean }> {
  const filled = fill ? await withHolesFilled(run, mask) : undefined;
  const isInDoubt = fill === "auto" && filled !== undefined;
  const properties: RegionProperty[] = isInDoubt ? [...wishes.properties, "sphericity"] : [...wishes.properties];
  const split = (field: Field): Promise<Merged> =>
    findObjects(run, "objects", {
      kind: "objects",
      method: { type: "necks", field, rule, reach },
      ...wishes,
      properties,
    });
  const usual = await split(filled ?? mask);
  if (!isInDoubt) return { merged: usual, filled: fill !== false };
  const unfilled = await split(mask);
  const roundness = (merged: Merged): RegionTable => roundnessOf(merged, run.context.grid.shape, rule.spacing);
  return holesArePores(roundness(usual), roundness(unfilled))
    ? { merged: unfilled, filled: false }
    : { merged: usual, filled: true };
}
