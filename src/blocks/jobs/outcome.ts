/** From merged objects to what a job hands out. */

import type { Projection } from "../../image/projection.js";
import { type Measuring, type RegionTable, tabulate } from "../../image/regions/columns.js";
import { axisNames } from "../../image/volume.js";
import type { Box } from "../../io/boxes.js";
import { type Filters, sieveFor } from "../../workflows/particles/filter.js";
import { FoundLabels } from "../labels/found.js";
import { idsIn, type Merged, paintWith } from "../objects/merge.js";
import { addBlock, blankProjections } from "../objects/picture.js";
import type { Run } from "../run/run.js";
import type { Picture } from "../steps/descriptions.js";
import type { Uncertainty } from "./uncertainty.js";

export interface Outcome {
  readonly labels: FoundLabels;
  readonly objects: RegionTable;
  /** Of the rows of `objects`. */
  readonly keys: Float64Array;
  readonly dropped: number;
  readonly uncertain: Uncertainty;
  readonly projections: readonly Projection[];
  /** Whether the input has NaN voxels. */
  readonly hasNaN: boolean;
}

interface Finishing extends Omit<Measuring, "intensity"> {
  readonly filters: Filters;
  /** Whether objects have their keys as labels, rather than being numbered. */
  readonly keepsIds?: boolean;
  readonly picture?: Picture;
}

/** An object that lost voxels to a guess borders on it. */
function labelsNear(objects: RegionTable, boxes: readonly Box[], ndim: number): number[] {
  if (boxes.length === 0) return [];
  const columns = objects as unknown as Record<string, Int32Array>;
  const ranges = axisNames(ndim).map((name) => [columns[`bbox_min_${name}`], columns[`bbox_max_${name}`]]);
  const touches = (row: number, { start, shape }: Box): boolean =>
    ranges.every(([lows, ends], axis) => lows[row] <= start[axis] + shape[axis] && ends[row] >= start[axis]);
  return [...objects.label.filter((_, row) => boxes.some((box) => touches(row, box)))];
}

/** Filters, numbers and tabulates. It uses `merged` up. */
export async function finish(run: Run, merged: Merged, finishing: Finishing): Promise<Outcome> {
  const { filters, keepsIds, picture, spacing } = finishing;
  const { measures, keys, guesses, orphans } = merged;
  const { shape } = run.context.grid;
  const isFiltered = filters.clearsBorder || (filters.least ?? 0) > 1 || (filters.most ?? Infinity) < Infinity;
  const stays = isFiltered
    ? sieveFor(tabulate(measures, [], shape, { spacing, properties: ["voxel_count", "bbox"] }), shape, filters)
    : () => true;
  const labels = new Int32Array(keys.length);
  let count = 0;
  for (let row = 0; row < keys.length; row++) {
    if (stays(row)) labels[row] = keepsIds ? keys[row] : count + 1;
    if (labels[row] > 0) count++;
    else measures.counts[row] = 0;
  }

  const objects = tabulate(measures, labels, shape, finishing);
  const projections = picture ? blankProjections(picture) : [];
  let hasNaN = false;
  for await (const [flag] of run.records(merged.step, async (record, block) => {
    await addBlock(projections, record, idsIn(merged, block, labels));
    return await record.read("hasNaN");
  }))
    hasNaN ||= flag === 1;
  const doubted = new Set([...labelsNear(objects, guesses, shape.length), ...orphans.map((row) => labels[row])]);
  return {
    labels: new FoundLabels(run, await paintWith(run, merged, [filters, keepsIds], labels)),
    objects,
    keys: count === keys.length ? keys : keys.filter((_, row) => labels[row] > 0),
    dropped: keys.length - count,
    uncertain: { labels: [...doubted].filter((label) => label > 0).sort((a, b) => a - b), boxes: guesses },
    projections,
    hasNaN,
  };
}
