/** The steps from an image to its ranked peaks, as flat indices. */
import { compress } from "../../array/compact.js";
import { take } from "../../array/elementwise.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { lowerBound } from "../../array/ordering.js";
import { sortBy } from "../../array/sort.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { keepBoxMaxima, nearMaxima } from "./box-maxima.js";
import { cutoffFor } from "./cutoff.js";
import { windowMaxima, windowOffsets } from "./footprint-maxima.js";
import { reachWithin } from "./nearby.js";
import { firstOfEachPlateau } from "./plateaus.js";
import { thin } from "./thinning.js";

type Places = NDArray<"int32">;

/** Per-axis values are for z, y and x. */
export interface PeakSearch {
  readonly threshold: number | bigint;
  /** Whether all the image's numbers are equal. */
  readonly isFlat: boolean;
  readonly minDistance: number;
  readonly spacing: readonly number[];
  readonly pNorm: number;
  readonly border: readonly number[];
  readonly onePerPlateau: boolean;
  readonly numPeaks: number;
  /** Replaces the box that `minDistance` gives. */
  readonly footprint?: { readonly offsets: number[][]; readonly size: number };
  readonly labels?: NDArray;
  readonly numPeaksPerLabel?: number;
  /** Flags the candidates that may stay, beyond what the threshold says. */
  readonly admit?: (places: Places) => NDArray<"bool">;
}

/** How many voxels a distance covers along an axis. A peak is always compared with its nearest neighbours. */
export function boxRadius(minDistance: number, spacing: number): number {
  // 0.3 / 0.1 falls just short of 3.
  return minDistance === 0 ? 0 : Math.max(1, Math.floor(minDistance / spacing + 1e-9));
}

const flagFirstOfEachLabel = libraryKernel(
  function flagFirstOfEachLabel(k, sortedLabels: In, most: Int, flags: Out<"bool">) {
    const [peak] = k.index;
    flags[peak] = k.int32(peak - k.lowerBound(sortedLabels, sortedLabels[peak], 0, peak) < most);
  },
  { helpers: { lowerBound } },
);

/** Lists that it no longer needs stay on the volume's scope, which should be that of a workspace. */
export async function findPeaks(volume: NDArray, search: PeakSearch): Promise<Places> {
  const { labels, numPeaks, numPeaksPerLabel = Infinity } = search;
  let places = await findCandidates(volume, search);
  const replace = (next: Places): void => {
    places.dispose();
    places = next;
  };
  const sortByValueOf = (array: NDArray, descending = false): void => {
    using keys = take(array, places);
    replace(sortBy(keys, places, { descending }));
  };
  const reach = reachWithin(search.minDistance, search.spacing, search.pNorm, volume.shape);
  const spaceAndRank = async (within?: NDArray): Promise<void> => {
    if (places.size < 2) return;
    if (reach.flat().length > 1 || reach[0]?.[0] > 0) replace(await thin(volume, within, places, reach));
    sortByValueOf(volume, true);
  };

  if (search.onePerPlateau && places.size > 1) replace(await firstOfEachPlateau(volume, labels, places));
  await spaceAndRank(labels);
  if (labels) {
    sortByValueOf(labels);
    using sortedLabels = take(labels, places);
    using flags = volume.device.allocate("peakLocalMax", places.shape, "bool");
    flagFirstOfEachLabel.launch(places.shape, sortedLabels, Math.min(numPeaksPerLabel, MAX_ELEMENTS), flags);
    replace(await compress(places, flags));
    if (places.size > numPeaks) {
      replace(sortBy(places, places));
      await spaceAndRank();
    }
  }
  if (places.size > numPeaks) replace(places.reinterpret("int32", [numPeaks]));
  return places;
}

async function findCandidates(volume: NDArray, search: PeakSearch): Promise<Places> {
  const { footprint, labels, border, admit } = search;
  const cutoff = cutoffFor(volume.dtype, search.threshold);
  const radii = search.spacing.map((spacing, axis) =>
    Math.min(boxRadius(search.minDistance, spacing), volume.shape[axis] - 1),
  );
  // A window of one voxel makes every voxel a maximum by design, not because the image is flat.
  const isPointwise = footprint ? footprint.size === 1 || volume.size === 1 : radii.every((radius) => radius === 0);
  if (cutoff === undefined || (search.isFlat && !isPointwise && !labels))
    return volume.device.allocate("peakLocalMax", [0], "int32");

  const admitted = async (found: Places): Promise<Places> => {
    if (!admit) return found;
    using all = found;
    using flags = admit(all);
    return await compress(all, flags);
  };
  if (footprint || labels || isPointwise) {
    const box = (): number[][] =>
      windowOffsets(
        radii.map((radius) => 2 * radius + 1),
        () => true,
      );
    const offsets = isPointwise ? [[0, 0, 0]] : (footprint?.offsets ?? box());
    return admitted(await windowMaxima(volume, { offsets, labels, cutoff, border, dropsFlat: !isPointwise }));
  }
  const near = await admitted(await nearMaxima(volume, cutoff, border));
  if (near.size === 0 || radii.every((radius) => radius <= 1)) return near;
  using candidates = near;
  return await keepBoxMaxima(volume, candidates, radii);
}
