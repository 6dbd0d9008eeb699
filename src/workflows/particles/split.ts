import { placesOfNonzero } from "../../array/compact.js";
import { negative } from "../../array/elementwise/arithmetic.js";
import { countUp } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { all } from "../../array/reduce/sums.js";
import type { Float, In, Out } from "../../compiler/language.js";
import { distanceTransform } from "../../image/distance/distance-transform.js";
import { gaussian } from "../../image/gaussian/gaussian.js";
import { hMaxima } from "../../image/h-maxima.js";
import { measureLevels } from "../../image/watershed/levels.js";
import { type Basins, growBasins } from "../basins.js";

export interface NeckRule {
  readonly spacing: readonly number[];
  /** By how much a centre must stand out, in the units of `spacing`. */
  readonly neck: number;
  /** A blur of the distances, in voxels. */
  readonly sigma?: readonly number[];
}

/** So that a particle that is thinner than the neck still has a centre. */
const sinkBackground = libraryKernel(function sinkBackground(
  k,
  distances: Out<"float32">,
  mask: In<"bool">,
  depth: Float,
) {
  const [i] = k.index;
  distances[i] = mask[i] === 0 ? -depth : distances[i];
});

/** Marks one voxel for each maximum within the mask that stands out by `neck`. It lowers the distances outside. */
export function centresOf(
  distances: NDArray<"float32">,
  mask: NDArray<"bool">,
  neck: number,
): Promise<NDArray<"bool">> {
  sinkBackground.launch([distances.size], distances, mask, neck);
  return hMaxima(distances, { h: neck, onePerBasin: true });
}

/**
 * Cuts a mask at its necks: a watershed of the distance from the background, from each centre that stands out by `neck`.
 * Particles are numbered in the C order of their centres. What it makes belongs to the mask's scope.
 */
export async function splitAtNecks(mask: NDArray<"bool">, { spacing, neck, sigma }: NeckRule): Promise<Basins> {
  const { device, shape, ndim } = mask;
  using isFull = all(mask);
  // Without a background there are no distances.
  if (mask.size > 0 && (await isFull.item())) return { labels: mask.astype("int32"), places: countUp(device, 0, 1) };
  using distances = distanceTransform(mask, { spacing });
  if (sigma) gaussian(distances, { sigma, out: distances });
  using centres = await centresOf(distances, mask, neck);
  const places = await placesOfNonzero(centres);
  if (places.size === 0) return { labels: mask.astype("int32"), places };
  const levels = await measureLevels(negative(distances, { out: distances }), mask);
  distances.dispose();
  return await growBasins(levels, places, shape, ndim);
}
