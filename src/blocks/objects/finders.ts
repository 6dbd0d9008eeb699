/**
 * The ways to the objects of a box. A watershed cannot see beyond the cut faces, so it is flooded from there too, as early
 * as any flood from outside could come. What a sure marker wins even so, it wins in the whole volume. The rest is unknown.
 */
import { placesOfNonzero } from "../../array/compact.js";
import { negative } from "../../array/elementwise/arithmetic.js";
import { logicalAnd, logicalNot, logicalOr } from "../../array/elementwise/logic.js";
import { where } from "../../array/elementwise/selection.js";
import { extrema } from "../../array/extrema.js";
import { countUp, gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { put } from "../../array/select/put.js";
import { concatenate } from "../../array/shapes/join.js";
import type { Float, In, Int, Out } from "../../compiler/language.js";
import { neighbourOffsets } from "../../image/connectivity.js";
import { distanceTransform } from "../../image/distance/distance-transform.js";
import { DEFAULT_TRUNCATE, gaussian, weightsFor } from "../../image/gaussian/gaussian.js";
import { maximumFilter } from "../../image/rank/extremes.js";
import { asVolume } from "../../image/volume.js";
import { flood } from "../../image/watershed/flood.js";
import { measureLevels } from "../../image/watershed/levels.js";
import type { LevelType } from "../../image/watershed/terrain.js";
import { padTo3D } from "../../shape.js";
import type { Basins } from "../../workflows/basins.js";
import { centresOf, type NeckRule, splitAtNecks } from "../../workflows/particles/split.js";
import { type Cutting, foregroundLevels } from "../../workflows/spots/foreground.js";
import { peakSearch } from "../../workflows/spots/splitting.js";
import type { Frame } from "./frame.js";
import { sortPeaks } from "./sure-peaks.js";

export const UNKNOWN = -1;

interface FoundBasins extends Basins {
  /** Of the markers, where objects are numbered by them. */
  readonly heights?: NDArray<"float32">;
}

/** It uses up the levels and the flags. */
async function floodWithDoubt(
  levels: NDArray<LevelType>,
  sure: NDArray<"int32">,
  doubtFlags: NDArray<"bool">,
  frame: Frame,
  connectivity: number,
): Promise<NDArray<"int32">> {
  const { device } = levels;
  using doubtful = await placesOfNonzero(doubtFlags);
  doubtFlags.dispose();
  const unknowns = device.allocate("watershed", doubtful.shape, "int32").assign(UNKNOWN);
  const seeds = {
    places: concatenate([sure, doubtful]),
    labels: concatenate([countUp(device, 1, sure.size), unknowns]),
  };
  if (seeds.places.size === 0) return device.zeros(frame.box.shape, { dtype: "int32" });
  using labels = await flood(levels, seeds, neighbourOffsets(frame.box.shape.length, connectivity));
  return labels.reshape(frame.box.shape);
}

/** It uses up `smooth`. */
export async function basinsOfPeaks(
  smooth: NDArray<"float32">,
  frame: Frame,
  cutting: Cutting,
  distances: readonly number[],
): Promise<FoundBasins> {
  const { device } = smooth;
  const levels = foregroundLevels(smooth, cutting, { start: frame.box.start, whole: frame.whole });
  const volume = asVolume(smooth);
  const { sure, doubtful } = await sortPeaks(volume, peakSearch(distances, cutting.threshold, levels), frame);
  const places = device.array(sure);
  const heights = gather(volume, places);
  for (const array of [smooth, volume]) array.dispose();
  const flags = device.zeros(frame.shape, { dtype: "bool" });
  frame.flagCuts(flags, [1, 1, 1]);
  put(flags, device.array(doubtful), true);
  return { labels: await floodWithDoubt(levels, places, flags, frame, 1), places, heights };
}

/** A distance may be too long if the background could be nearer behind a cut face. */
const flagUnsureDistances = libraryKernel(function flagUnsureDistances(
  k,
  distances: In<"float32", 3>,
  steps: readonly Float[],
  lowCuts: readonly Int[],
  highCuts: readonly Int[],
  flags: Out<"bool", 3>,
) {
  const [z, y, x] = k.index;
  const distance = distances.get(z, y, x);
  const reachesCut = k.index.some(
    (at, axis) =>
      (lowCuts[axis] !== 0 && distance > k.float32(at) * steps[axis]) ||
      (highCuts[axis] !== 0 && distance > k.float32(distances.shape[axis] - 1 - at) * steps[axis]),
  );
  flags.set(z, y, x, k.int32(reachesCut));
});

/** The part of the mask whose blurred distances may differ in the whole volume, which includes its cut faces. */
function unsureZone(
  distances: NDArray<"float32">,
  mask: NDArray<"bool">,
  frame: Frame,
  { spacing, sigma }: NeckRule,
): NDArray<"bool"> {
  const radii = padTo3D(
    weightsFor("gaussian", sigma ?? 0, mask.ndim, DEFAULT_TRUNCATE).map(({ length }) => length - 1),
    0,
  );
  using volume = asVolume(distances);
  using flags = mask.device.allocate("particles", frame.shape, "bool");
  const [lowCuts, highCuts] = [0, 1].map((side) => frame.cuts.map((cuts) => Number(cuts[side])));
  flagUnsureDistances.launch(frame.shape, volume, padTo3D(spacing, 1), lowCuts, highCuts, flags);
  frame.flagCuts(flags, [1, 1, 1]);
  if (sigma) maximumFilter(flags, { size: radii.map((radius) => 2 * radius + 1), out: flags });
  using zone = flags.reshape(mask.shape);
  return logicalAnd(zone, mask);
}

/**
 * A centre is sure if it stands out even when the unsure zone is higher than all else. One that stands out only without
 * that zone is doubtful.
 */
export async function basinsOfNecks(mask: NDArray<"bool">, frame: Frame, rule: NeckRule): Promise<FoundBasins> {
  if (!frame.isCut) return await splitAtNecks(mask, rule);
  const { device, ndim } = mask;
  const { spacing, neck, sigma } = rule;
  const hasBackground = (await extrema(mask))?.least === 0;
  if (!hasBackground)
    return { labels: device.allocate("particles", mask.shape, "int32").assign(UNKNOWN), places: countUp(device, 0, 0) };

  const distances = distanceTransform(mask, { spacing });
  const zone = unsureZone(distances, mask, frame, rule);
  if (sigma) gaussian(distances, { sigma, out: distances });
  const top = 2 * (Number((await extrema(distances))?.greatest) + neck);
  const outside = logicalNot(zone);
  where(zone, top, distances, { out: distances });
  const centres = await centresOf(distances, mask, neck);
  const places = await placesOfNonzero(logicalAnd(centres, outside, { out: centres }));
  const possible = await centresOf(distances, logicalAnd(outside, mask, { out: outside }), neck);
  logicalAnd(possible, logicalNot(centres, { out: centres }), { out: possible });
  where(zone, top, distances, { out: distances });
  const levels = await measureLevels(negative(distances, { out: distances }), mask);
  logicalOr(zone, possible, { out: zone });
  for (const array of [distances, outside, centres, possible]) array.dispose();
  return { labels: await floodWithDoubt(levels, places, zone, frame, ndim), places };
}
