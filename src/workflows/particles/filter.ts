import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Labeling } from "../../image/label/label.js";
import type { VoxelBounds } from "../../image/label/sizes.js";
import { regionProps } from "../../image/regions/region-props.js";
import { axisNames } from "../../image/volume.js";
import { sliceAxis } from "./single-slice.js";

export interface Filters extends VoxelBounds {
  readonly clearsBorder: boolean;
}

/**
 * Drops whole particles, also those that are in several pieces. `labels` run from 1 without gaps. Those that stay get
 * their `ids` back, or are numbered anew if there are none.
 */
export async function filterParticles(
  { labels, count, inverse: ids }: Labeling & { inverse?: NDArray<"int32"> },
  { least = 0, most = Infinity, clearsBorder }: Filters,
): Promise<Labeling & { dropped: number }> {
  const { device, shape, ndim } = labels;
  const table = await regionProps(labels, { properties: ["voxel_count", "bbox"] });
  const columns = table as unknown as Record<string, Int32Array>;
  const edges = axisNames(ndim)
    .map((name, axis) => ({ starts: columns[`bbox_min_${name}`], ends: columns[`bbox_max_${name}`], end: shape[axis] }))
    .filter((_, axis) => clearsBorder && axis !== sliceAxis(shape));
  const givenIds = await ids?.read();

  const newLabels = new Int32Array(count + 1);
  let kept = 0;
  for (const [row, voxels] of columns.voxel_count.entries()) {
    const isCut = edges.some(({ starts, ends, end }) => starts[row] === 0 || ends[row] === end);
    if (isCut || voxels < least || voxels > most) continue;
    kept++;
    newLabels[row + 1] = givenIds?.[row] ?? kept;
  }
  const isUnchanged = !ids && kept === count;
  return { labels: isUnchanged ? labels : gather(device.array(newLabels), labels), count: kept, dropped: count - kept };
}
