/** From merged objects to what a job hands out. */
import { readdir, rm, stat } from "node:fs/promises";
import type { DType } from "../../dtype.js";
import type { Projection } from "../../image/projection.js";
import { type Measuring, type RegionTable, tabulate } from "../../image/regions/columns.js";
import { axisNames } from "../../image/volume.js";
import type { Box } from "../../io/boxes.js";
import type { ImageHeader, StoredImage } from "../../io/stored-image.js";
import { ZarrWriter } from "../../io/zarr/write-steps.js";
import { type Filters, sieveFor } from "../../workflows/particles/filter.js";
import { paintedImage } from "../labels/paint.js";
import { paintIntoFile } from "../labels/store.js";
import { idsIn, type Merged, paintWith } from "../objects/merge.js";
import { addBlock, blankProjections } from "../objects/picture.js";
import type { Run } from "../run/run.js";
import type { Painted, Picture } from "../steps/descriptions.js";
import { layoutOf, STORE } from "../steps/zarr.js";
import { storedVolume, type Volume } from "../volume/volume.js";
import type { Uncertainty } from "./uncertainty.js";

/** The labels of a run that has found its objects. They lie in its folder until that is removed. */
export class FoundLabels {
  readonly run: Run;
  readonly #painted: Painted;

  constructor(run: Run, painted: Painted) {
    this.run = run;
    this.#painted = painted;
  }

  stored(dtype: DType): StoredImage {
    return paintedImage(this.run.context, this.#painted, dtype);
  }

  /** The same for a writer, with threads to paint the values into its file. */
  forWriting(dtype: DType): StoredImage {
    const { context } = this.run;
    return {
      ...this.stored(dtype),
      writeValues: (descriptor, offset, onValues) =>
        paintIntoFile(context, this.#painted, dtype, { descriptor, offset }, onValues),
    };
  }

  /** Closing it removes the run. */
  asVolume(): Volume {
    return storedVolume(this.stored("int32"), () => this.run.remove());
  }

  /** Has the blocks write an OME-Zarr store within the run's folder, and gives its path. */
  async storeAsZarr(
    dtype: "uint16" | "int32",
    { spacing, unit }: ImageHeader,
    compression: "zstd" | "none",
  ): Promise<string> {
    const { context } = this.run;
    const { folder } = context;
    const [path, storing] = [await folder.pathOf(STORE), { dtype, spacing, compression }];
    const layout = { ...layoutOf(context, storing), unit };
    await this.#forgetOtherStores(path, storing);
    const writer = await ZarrWriter.open(folder.operation, path, layout);
    await writer.createArrays();
    for (const [level, { chunkShape }] of layout.levels.entries()) {
      const blockShape = chunkShape.map(
        (length, axis) => length * Math.max(Math.floor(context.grid.blockShape[axis] / length), 1),
      );
      await this.run.perform("labels", { kind: "zarr", labels: this.#painted, ...storing, level, blockShape });
    }
    await writer.finish();
    return path;
  }

  /** The records of its blocks say nothing once a store has been moved away, or was begun in another form. */
  async #forgetOtherStores(path: string, storing: object): Promise<void> {
    const { folder } = this.run.context;
    const isSame = JSON.stringify(await folder.readJson("store.json")) === JSON.stringify(storing);
    if (isSame && (await stat(path).catch(() => undefined))) return;
    for (const name of await readdir(folder.path))
      if (name === STORE || name.startsWith("zarr-")) await rm(await folder.pathOf(name), { recursive: true });
    await folder.writeJson(storing, "store.json");
  }
}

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

export interface Finishing extends Omit<Measuring, "intensity"> {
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
