import { countUp } from "../array/index-lists.js";
import type { NDArray } from "../array/ndarray.js";
import { neighbourOffsets } from "../image/connectivity.js";
import { flood } from "../image/watershed/flood.js";
import type { LevelType } from "../image/watershed/terrain.js";
import type { Shape } from "../shape.js";

/** Object n grew from the voxel with the flat index `places[n - 1]`. */
export interface Basins {
  readonly labels: NDArray<"int32">;
  readonly places: NDArray<"int32">;
}

/** A watershed from single voxels, whose labels have the image's `shape`. It uses `levels` up. */
export async function growBasins(
  levels: NDArray<LevelType>,
  places: NDArray<"int32">,
  shape: Shape,
  connectivity: number,
): Promise<Basins> {
  const { device } = levels;
  if (places.size === 0) return { labels: device.zeros(shape, { dtype: "int32" }), places };
  const seeds = { places, labels: countUp(device, 1, places.size) };
  using grown = await flood(levels, seeds, neighbourOffsets(shape.length, connectivity));
  return { labels: grown.reshape(shape), places };
}
