import { subtract } from "../../array/elementwise/arithmetic.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { keepLabelsBySize } from "../../image/label/sizes.js";
import { consecutiveRows } from "../../image/label-rows.js";
import { findPeaks } from "../../image/peaks/find-peaks.js";
import { measureRegions, type RegionTable } from "../../image/regions/columns.js";
import type { RegionProperty } from "../../image/regions/properties.js";
import { asVolume, axisNames } from "../../image/volume.js";
import type { Box } from "../../io/boxes.js";
import { type Shape, sizeOf } from "../../shape.js";
import { type Basins, growBasins } from "../basins.js";
import { fillMask, splitEitherWay } from "../particles/fill.js";
import { splitAtNecks } from "../particles/split.js";
import { requireSizeBounds } from "../size-filter.js";
import { Stages } from "../stages.js";
import { foregroundLevels, foregroundMask } from "./foreground.js";
import { checkSpotsOptions, type SpotsOptions, type SpotsStage } from "./options.js";
import { chooseRecipe, type SpotsRecipe } from "./recipe.js";
import { smoothen } from "./smooth.js";
import { outlineRule, peakDistances, peakSearch } from "./splitting.js";
import { surveyOf } from "./survey.js";
import { type Cut, chooseCut } from "./threshold.js";

export interface SpotsTable extends RegionTable {
  /** With `peak_y` and `peak_x`, the voxel from which the object grew. A 2D image has no z. */
  peak_z?: Int32Array;
  peak_y: Int32Array;
  peak_x: Int32Array;
}

export interface SpotsResult extends Cut {
  /** 0 is background. Object n has the nth highest peak, or with a split by shape the nth centre in C order. */
  readonly labels: NDArray<"int32">;
  /** How many objects there are. */
  readonly count: number;
  /** A row per object. Intensities are those of the image before the blur. */
  readonly objects: SpotsTable;
  /** Those that were given and those that were chosen. As options, they repeat the run. */
  readonly parameters: SpotsRecipe;
  /** In milliseconds. */
  readonly timings: Readonly<Record<SpotsStage, number>>;
}

const OPERATION = "spots";
export const SPOTS_PROPERTIES: readonly RegionProperty[] = [
  "voxel_count",
  "volume",
  "bbox",
  "centroid",
  "weighted_centroid",
  "intensity_mean",
  "intensity_min",
  "intensity_max",
  "intensity_sum",
];

/** Blurs a 2D or 3D image, finds its maxima, grows them into regions and measures those. It needs no options. */
export async function spots(image: NDArray, options: SpotsOptions = {}): Promise<SpotsResult> {
  using work = new Workspace(OPERATION);
  const raw = work.borrow("image", image, { ranks: [2, 3] });
  const spacing = checkSpotsOptions(options, raw.ndim);
  const stages = new Stages(OPERATION, work.device, options.onProgress);

  const windowAt = ({ start, shape }: Box): NDArray =>
    raw.slice(...start.map((first, axis) => [first, first + shape[axis]] as const));
  const recipe = await stages.run("size", () => chooseRecipe(options, raw.shape, spacing, windowAt));
  const smooth = await stages.run("blur", () => smoothen(raw, recipe));
  const [cut, foreground] = await stages.run("threshold", async () => {
    const chosen = await chooseCut(surveyOf(raw, smooth), recipe);
    return [
      chosen,
      (recipe.split === "shape" ? foregroundMask : foregroundLevels)(smooth, { ...recipe, ...chosen }),
    ] as const;
  });

  let grow: () => Promise<Basins>;
  if (recipe.split === "shape") {
    smooth.dispose();
    const [solid, rule] = [foreground as NDArray<"bool">, outlineRule(recipe, spacing)];
    const filled = await stages.run("peaks", () => fillMask(solid));
    grow = () => splitEitherWay(solid, filled, rule.spacing, (mask) => splitAtNecks(mask, rule));
  } else {
    const levels = foreground as NDArray<"int32">;
    const peaks = await stages.run("peaks", async () => {
      using volume = asVolume(smooth);
      return await findPeaks(volume, peakSearch(peakDistances(recipe, raw.ndim), cut.threshold, levels));
    });
    smooth.dispose();
    grow = () => growBasins(levels, peaks, raw.shape, 1);
  }
  const { labels, places } = await stages.run("watershed", async () => withinSizes(await grow(), recipe));
  const objects = await stages.run("measure", async () => {
    const rows = consecutiveRows(labels, places.size);
    // The peaks are read first, so that their columns are filled while the device measures.
    const [peaks, regions] = await Promise.all([
      places.read().then((indices) => peakColumns(indices, raw.shape)),
      measureRegions(labels, rows, { intensity: raw, spacing, properties: SPOTS_PROPERTIES }),
    ]);
    return { ...regions, ...peaks };
  });
  return {
    labels: work.result(labels),
    count: places.size,
    objects: objects as SpotsTable,
    ...cut,
    parameters: recipe,
    timings: stages.timings,
  };
}

async function withinSizes(basins: Basins, recipe: SpotsRecipe): Promise<Basins> {
  const bounds = requireSizeBounds(OPERATION, recipe);
  if (!bounds || basins.places.size === 0) return basins;
  using all = basins.labels;
  const { labels, inverse } = await keepLabelsBySize(OPERATION, all, bounds);
  return { labels, places: gather(basins.places, subtract(inverse, 1, { dtype: "int32" })) };
}

export function peakColumns(places: Int32Array | Float64Array, shape: Shape): Record<string, Int32Array> {
  const columns = axisNames(shape.length).map((name, axis) => {
    const stride = sizeOf(shape.slice(axis + 1));
    const [length, column] = [shape[axis], new Int32Array(places.length)];
    for (let row = 0; row < places.length; row++) {
      const line = Math.floor(places[row] / stride);
      column[row] = line - Math.floor(line / length) * length;
    }
    return [`peak_${name}`, column];
  });
  return Object.fromEntries(columns);
}
