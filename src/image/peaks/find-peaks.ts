/** The steps from an image to its ranked peaks, as flat indices. */
import { keepFlagged } from "../../array/compact.js";
import { gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { sortBy } from "../../array/order/radix.js";
import { lowerBound } from "../../array/ordering.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { type CandidateSearch, findCandidates, type Places } from "./candidates.js";
import { reachWithin } from "./nearby.js";
import { firstOfEachPlateau } from "./plateaus.js";
import { thin } from "./thinning.js";

export interface PeakSearch extends CandidateSearch {
  readonly pNorm: number;
  readonly onePerPlateau: boolean;
  readonly numPeaks: number;
  readonly numPeaksPerLabel?: number;
}

const flagFirstOfEachLabel = libraryKernel(
  function flagFirstOfEachLabel(k, sortedLabels: In, most: Int, flags: Out<"bool">) {
    const [peak] = k.index;
    flags[peak] = k.int32(peak - k.lowerBound(sortedLabels, sortedLabels[peak], 0, peak) < most);
  },
  { helpers: { lowerBound } },
);

export async function findPeaks(volume: NDArray, search: PeakSearch): Promise<Places> {
  return await peaksAmong(await findCandidates(volume, search), volume, search);
}

/** It uses the candidates up. */
export async function peaksAmong(candidates: Places, volume: NDArray, search: PeakSearch): Promise<Places> {
  const { labels, numPeaks, numPeaksPerLabel = Infinity } = search;
  let places = candidates;
  const replace = (next: Places): void => {
    places.dispose();
    places = next;
  };
  const sortByValueOf = (array: NDArray, descending = false): void => {
    using keys = gather(array, places);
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
    using sortedLabels = gather(labels, places);
    using flags = volume.device.allocate("peakLocalMax", places.shape, "bool");
    flagFirstOfEachLabel.launch(places.shape, sortedLabels, Math.min(numPeaksPerLabel, MAX_ELEMENTS), flags);
    replace(await keepFlagged(places, flags));
    if (places.size > numPeaks) {
      replace(sortBy(places, places));
      await spaceAndRank();
    }
  }
  if (places.size > numPeaks) replace(places.reinterpret("int32", [numPeaks]));
  return places;
}
