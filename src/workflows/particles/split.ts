import { flatNonzero } from "../../array/compact.js";
import { negative } from "../../array/elementwise/arithmetic.js";
import { countUp } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Float, Out } from "../../compiler/language.js";
import { neighbourOffsets } from "../../image/connectivity.js";
import { distanceTransform } from "../../image/distance/distance-transform.js";
import { hMaxima } from "../../image/h-maxima.js";
import { type Labeling, label } from "../../image/label/label.js";
import { flood } from "../../image/watershed/flood.js";
import { measureLevels } from "../../image/watershed/levels.js";

/** So that a particle that is thinner than the neck still has a centre. */
const sinkBackground = libraryKernel(function sinkBackground(k, distances: Out<"float32">, depth: Float) {
  const [i] = k.index;
  distances[i] = distances[i] === 0 ? -depth : distances[i];
});

/**
 * Cuts a mask at its necks: a watershed of the distance from the background, from each centre that stands out by `neck`.
 * Particles are numbered in the C order of their centres. What it makes belongs to the mask's scope.
 */
export async function splitAtNecks(mask: NDArray<"bool">, spacing: readonly number[], neck: number): Promise<Labeling> {
  const { device, shape, ndim } = mask;
  using distances = distanceTransform(mask, { spacing });
  sinkBackground.launch([distances.size], distances, neck);
  using centres = await hMaxima(distances, { h: neck, onePerBasin: true });
  using places = await flatNonzero(centres);
  // A mask that is all one value has no centre.
  if (places.size === 0) return await label(mask);
  const levels = await measureLevels(negative(distances, { out: distances }), mask);
  distances.dispose();
  using labels = await flood(levels, { places, labels: countUp(device, 1, places.size) }, neighbourOffsets(ndim, ndim));
  return { labels: labels.reshape(shape), count: places.size };
}
