/** The voxels that are the maximum of their window and above the threshold. */
import { keepFlagged } from "../../array/compact.js";
import { type Extrema, extrema } from "../../array/extrema.js";
import type { NDArray } from "../../array/ndarray.js";
import type { DType } from "../../dtype.js";
import { keepBoxMaxima } from "./box-maxima.js";
import { cutoffFor } from "./cutoff.js";
import { nearMaxima, nearMaximaUnlessLevel } from "./near-maxima.js";
import { windowMaxima, windowOffsets } from "./window-maxima.js";

export type Places = NDArray<"int32">;

/** Per-axis values are for z, y and x. */
export interface CandidateSearch {
  readonly thresholdAbs?: number;
  readonly thresholdRel?: number;
  readonly minDistance: number;
  readonly spacing: readonly number[];
  readonly border: readonly number[];
  /** Replaces the box that `minDistance` gives. */
  readonly footprint?: { readonly offsets: Int32Array; readonly size: number };
  readonly labels?: NDArray;
  /** Whether this is a part of an image that is known not to be flat, even if the part is. */
  readonly isPart?: boolean;
  /** Flags the candidates that may stay, beyond what the threshold says. */
  readonly admit?: (places: Places) => NDArray<"bool">;
}

/** How many voxels a distance covers along an axis. A peak is always compared with its nearest neighbours. */
export function boxRadius(minDistance: number, spacing: number): number {
  // 0.3 / 0.1 falls just short of 3.
  return minDistance === 0 ? 0 : Math.max(1, Math.floor(minDistance / spacing + 1e-9));
}

/** In C order. */
export async function findCandidates(volume: NDArray, search: CandidateSearch): Promise<Places> {
  const { footprint, labels, border } = search;
  const radii = search.spacing.map((spacing, axis) =>
    Math.min(boxRadius(search.minDistance, spacing), volume.shape[axis] - 1),
  );
  // A window of one voxel makes every voxel a maximum by design, not because the image is flat.
  const isPointwise = footprint ? footprint.size === 1 || volume.size === 1 : radii.every((radius) => radius === 0);
  const isBox = !footprint && !labels && !isPointwise;

  const searchFully = async (): Promise<Places> => {
    const range = await extrema(volume);
    const isFlat = !isPointwise && !labels && !search.isPart && range?.least === range?.greatest;
    const cutoff = range && !isFlat ? cutoffFor(volume.dtype, thresholdOf(range, volume.dtype, search)) : undefined;
    if (cutoff === undefined) return volume.device.allocate("peakLocalMax", [0], "int32");
    if (isBox) return nearMaxima(volume, cutoff, border);
    const box = radii.map((radius) => 2 * radius + 1);
    const offsets = isPointwise ? new Int32Array(3) : (footprint?.offsets ?? windowOffsets(box, () => true));
    return windowMaxima(volume, { offsets, labels, cutoff, border, dropsFlat: !isPointwise });
  };

  // A maximum with a lower neighbour is above the minimum, in an image that is not flat. If all have one, as in most
  // images, the pass that finds the image's extrema can be saved.
  const guess =
    isBox && search.thresholdRel === undefined ? cutoffFor(volume.dtype, search.thresholdAbs ?? -Infinity) : undefined;
  const found = (guess !== undefined && (await nearMaximaUnlessLevel(volume, guess, border))) || (await searchFully());
  const admitted = await keepAdmitted(found, search);
  if (!isBox || admitted.size === 0 || radii.every((radius) => radius <= 1)) return admitted;
  using near = admitted;
  return await keepBoxMaxima(volume, near, radii);
}

async function keepAdmitted(found: Places, { admit }: CandidateSearch): Promise<Places> {
  if (!admit) return found;
  using all = found;
  using flags = admit(all);
  return await keepFlagged(all, flags);
}

export function thresholdOf(
  { least, greatest }: Extrema,
  dtype: DType,
  { thresholdAbs, thresholdRel }: CandidateSearch,
): number | bigint {
  const floor = thresholdAbs ?? least;
  if (thresholdRel === undefined) return floor;
  // NumPy multiplies a float32 maximum in float32.
  const share = (dtype === "float32" ? Math.fround(thresholdRel) : thresholdRel) * Number(greatest);
  return share > floor ? share : floor;
}
