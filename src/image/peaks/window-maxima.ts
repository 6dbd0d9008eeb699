/** Maxima over a window of any shape, within the whole image or within each label. */
import { keepFlagged, placesOfNonzero } from "../../array/compact.js";
import { extrema } from "../../array/extrema.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import type { Shape } from "../../shape.js";
import { consecutiveRows, findLabelRows, ROW_HELPERS } from "../label-rows.js";
import { passes } from "./cutoff.js";

type Volume = In<DType, 3>;

/** Per label: whether any voxel is not a maximum, and how many are (counted up to two at least). */
const constants = { UNEVEN: 0, MAXIMA: 1, hasLabels: false };
const options = { constants, helpers: { passes, ...ROW_HELPERS } };

const flagMaxima = libraryKernel(function flagMaxima(
  k,
  image: Volume,
  labels: Volume,
  ids: In,
  offsets: In<"int32", 2>,
  cutoff: number,
  border: readonly Int[],
  tallies: Out<"int32", 2>,
  flags: Out<"bool", 3>,
) {
  const [z, y, x] = k.index;
  let isInside = true;
  for (const axis of k.unroll(3))
    isInside &&= k.index[axis] >= border[axis] && k.index[axis] < image.shape[axis] - border[axis];
  const value = image.get(z, y, x);
  const label = k.hasLabels ? labels.get(z, y, x) : 1;
  if (k.isNaN(value) || label <= 0 || (k.hasLabels && !isInside)) return;

  let isMaximum = false;
  for (let step = 0; step < offsets.shape[0]; step++) {
    // scikit-image takes the border off the labels first, so that there it suppresses nothing.
    const [nz, ny, nx] = k.index.map((place, axis) => {
      const margin = k.hasLabels ? border[axis] : 0;
      return Math.min(Math.max(place + offsets.get(step, axis), margin), image.shape[axis] - 1 - margin);
    });
    if (k.hasLabels && labels.get(nz, ny, nx) !== label) continue;
    const rival = image.get(nz, ny, nx);
    // A window need not hold its own centre, and then the voxel must equal the maximum of the others.
    if (rival >= value) isMaximum = rival === value;
    if (rival > value) break;
  }

  const row = k.hasLabels ? k.rowOf(ids, label) : 0;
  if (!isMaximum && tallies.get(row, k.UNEVEN) === 0) tallies.set(row, k.UNEVEN, 1);
  if (isMaximum && tallies.get(row, k.MAXIMA) < 2) k.atomicAdd(tallies, 2 * row + k.MAXIMA, 1);
  if (isMaximum && isInside && k.passes(image, value, cutoff)) flags.set(z, y, x, true);
}, options);

const flagMeaningful = libraryKernel(function flagMeaningful(
  k,
  labels: In,
  ids: In,
  places: In<"int32">,
  tallies: In<"int32", 2>,
  flags: Out<"bool">,
) {
  const [candidate] = k.index;
  const row = k.hasLabels ? k.rowOf(ids, labels[places[candidate]]) : 0;
  flags[candidate] = k.int32(tallies.get(row, k.UNEVEN) !== 0 || tallies.get(row, k.MAXIMA) === 1);
}, options);

/** The z, y and x steps from a window's centre to its voxels, nearest first since those most often end the search. */
export function windowOffsets([depth, height, width]: Shape, isInside: (flatIndex: number) => boolean): Int32Array {
  const byDistance: number[][] = [];
  for (let i = 0; i < depth * height * width; i++) {
    if (!isInside(i)) continue;
    const z = Math.floor(i / (height * width)) - (depth >> 1);
    const y = (Math.floor(i / width) % height) - (height >> 1);
    const x = (i % width) - (width >> 1);
    const distance = Math.abs(z) + Math.abs(y) + Math.abs(x);
    byDistance[distance] ??= [];
    byDistance[distance].push(z, y, x);
  }
  return Int32Array.from(byDistance.flat());
}

export interface WindowSearch {
  readonly offsets: Int32Array;
  readonly labels: NDArray | undefined;
  readonly cutoff: number | bigint;
  readonly border: readonly number[];
  /** Whether an image or label in which every voxel is a maximum has none. */
  readonly dropsFlat: boolean;
}

/** The maxima that pass the cutoff and lie inside the border, in C order. */
export async function windowMaxima(
  volume: NDArray,
  { offsets, labels, cutoff, border, dropsFlat }: WindowSearch,
): Promise<NDArray<"int32">> {
  const { device, shape } = volume;
  const variant = { hasLabels: labels !== undefined };
  const rows = labels
    ? await findLabelRows(labels, (await extrema(labels))?.greatest ?? 0)
    : consecutiveRows(volume, 1);
  using ids = rows.ids;
  using steps = device.array(offsets, { shape: [offsets.length / 3, 3] });
  using tallies = device.zeros([rows.count, 2], { dtype: "int32" });
  using flags = device.zeros(shape, { dtype: "bool" });
  flagMaxima.with(variant).launch(shape, volume, labels ?? volume, ids, steps, cutoff, border, tallies, flags);
  if (!dropsFlat) return await placesOfNonzero(flags);

  using places = await placesOfNonzero(flags);
  using meaningful = device.allocate("peakLocalMax", places.shape, "bool");
  flagMeaningful.with(variant).launch(places.shape, labels ?? volume, ids, places, tallies, meaningful);
  return await keepFlagged(places, meaningful);
}
