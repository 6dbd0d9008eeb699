import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Labeling } from "../../image/label/label.js";
import type { VoxelBounds } from "../../image/label/sizes.js";
import type { RegionTable } from "../../image/regions/columns.js";
import { regionProps } from "../../image/regions/region-props.js";
import { axisNames } from "../../image/volume.js";
import type { Shape } from "../../shape.js";
import { sliceAxis } from "./single-slice.js";

export interface Filters extends VoxelBounds {
  readonly clearsBorder: boolean;
}

/** Tells of a row of a table with counts and boxes whether its particle stays. */
export function sieveFor(
  table: RegionTable,
  shape: Shape,
  { least = 0, most = Infinity, clearsBorder }: Filters,
): (row: number) => boolean {
  const columns = table as unknown as Record<string, Int32Array>;
  const edges = axisNames(shape.length)
    .map((name, axis) => ({ starts: columns[`bbox_min_${name}`], ends: columns[`bbox_max_${name}`], end: shape[axis] }))
    .filter((_, axis) => clearsBorder && axis !== sliceAxis(shape));
  return (row) =>
    columns.voxel_count[row] >= least &&
    columns.voxel_count[row] <= most &&
    !edges.some(({ starts, ends, end }) => starts[row] === 0 || ends[row] === end);
}

/**
 * Drops whole particles, also those that are in several pieces. `labels` run from 1 without gaps. Those that stay get
 * their `ids` back, or are numbered anew if there are none.
 */
export async function filterParticles(
  { labels, count, inverse: ids }: Labeling & { inverse?: NDArray<"int32"> },
  filters: Filters,
): Promise<Labeling & { dropped: number }> {
  const { device, shape } = labels;
  const stays = sieveFor(await regionProps(labels, { properties: ["voxel_count", "bbox"] }), shape, filters);
  const givenIds = await ids?.read();

  const newLabels = new Int32Array(count + 1);
  let kept = 0;
  for (let row = 0; row < count; row++) {
    if (!stays(row)) continue;
    kept++;
    newLabels[row + 1] = givenIds?.[row] ?? kept;
  }
  const isUnchanged = !ids && kept === count;
  return { labels: isUnchanged ? labels : gather(device.array(newLabels), labels), count: kept, dropped: count - kept };
}
