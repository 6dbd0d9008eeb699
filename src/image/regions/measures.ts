/** All that the device finds out about each label. The sums of parts of a volume add up to those of the whole. */
import type { NDArray } from "../../array/ndarray.js";
import type { LabelRows } from "../label-rows.js";
import { asVolume } from "../volume.js";
import { coordinateScatters } from "./covariances.js";
import { standardDeviations } from "./deviations.js";
import { AXIS_PROPERTIES, type RegionProperty } from "./properties.js";
import { countExits, type Surroundings } from "./surface-area.js";
import { type Tallies, tallyLabels } from "./tally.js";

/** Per row. What no property asks for is empty. */
export interface Measures extends Tallies {
  readonly deviations: Float64Array;
  /** The second moments of the coordinates about the voxel that is nearest to the centroid. */
  readonly scatters: Float64Array;
  /** How often lines of each direction leave the label. */
  readonly exits: Float64Array;
}

export function needsSurface(properties: readonly RegionProperty[]): boolean {
  return properties.includes("surface_area") || properties.includes("sphericity");
}

/** `surroundings` are for labels that are a part of a volume, whose edge is not theirs. */
export async function gatherMeasures(
  labels: NDArray,
  rows: LabelRows,
  intensity: NDArray | undefined,
  properties: readonly RegionProperty[],
  surroundings: Surroundings = { labels, corner: [0, 0, 0] },
): Promise<Measures> {
  const wants = (...names: RegionProperty[]): boolean => names.some((name) => properties.includes(name));
  using volume = asVolume(labels);
  const tallies = await tallyLabels(volume, rows, intensity, {
    count: true,
    box: wants("bbox"),
    centroid: wants("centroid", ...AXIS_PROPERTIES),
    sum: wants("intensity_sum", "intensity_mean", "intensity_std", "weighted_centroid"),
    moments: wants("weighted_centroid"),
    extremes: wants("intensity_min", "intensity_max", "intensity_std"),
  });
  const none = new Float64Array();
  const [deviations, scatters, exits] = await Promise.all([
    intensity && wants("intensity_std") ? standardDeviations(volume, rows, intensity, tallies) : none,
    wants(...AXIS_PROPERTIES) ? coordinateScatters(volume, rows, tallies) : none,
    needsSurface(properties) ? countExits(volume, rows, surroundings) : none,
  ]);
  return { ...tallies, deviations, scatters, exits };
}
