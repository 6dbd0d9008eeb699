/** The operations that keep objects by their number of voxels. */
import {
  POSITIVE,
  requireNumber,
  requireOptions,
  requirePerAxis,
  wholeFrom,
  ZERO_TO_INFINITY,
} from "../../array/arguments.js";
import { gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { scanToTotal } from "../../array/scan.js";
import { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { MAX_ELEMENTS, sizeOf } from "../../shape.js";
import { requireConnectivity } from "../connectivity.js";
import { findLabelRows, greatestLabel, ROW_HELPERS } from "../label-rows.js";
import { asVolume, IMAGE } from "../volume.js";
import { connectRuns } from "./components.js";
import type { Labeling } from "./label.js";
import { paintRuns, replaceObjects } from "./paint.js";
import { findRuns, forEachPiece, type Objects, type RunIndex } from "./runs.js";

export interface SmallObjectOptions {
  /** Objects of this size or less are removed. Default 64. */
  maxSize?: number;
  /** In place of `maxSize`: objects of less than this size are removed. */
  minSize?: number;
  /** How a bool array is labelled: along how many axes a neighbour may differ. Default 1. */
  connectivity?: number;
  /** A voxel's size along each axis. Sizes are then lengths, areas or volumes. Default 1. */
  spacing?: number | readonly number[] | undefined;
}

export interface RelabelOptions {
  /** The first new label. Default 1. */
  offset?: number;
}

export interface Relabeling extends Labeling {
  /** The `count` old labels, ascending: new label `offset + i` was `inverse[i]`. */
  inverse: NDArray<"int32">;
}

/** The least and most voxels of an object that is kept. */
export interface VoxelBounds {
  readonly least?: number;
  readonly most?: number;
}

const findOwners = libraryKernel(
  function findOwners(k, values: In, ids: In, owners: Out<"int32">) {
    const [run] = k.index;
    owners[run] = run === 0 ? 0 : k.rowOf(ids, values[run - 1]) + 1;
  },
  { helpers: ROW_HELPERS },
);

/** Counting stops at `enough`, so that threads do not queue up at a large object. */
const countVoxels = libraryKernel(
  function countVoxels(k, owners: In<"int32">, enough: Int, sizes: Out<"int32">, ...index: RunIndex) {
    k.forEachPiece(k.index[0], index, (run, piece) => {
      if (sizes[owners[run]] < enough) k.atomicAdd(sizes, owners[run], k.popcount(piece));
    });
  },
  { helpers: { forEachPiece } },
);

const flagSizes = libraryKernel(function flagSizes(k, sizes: Out<"int32">, above: Int, upTo: Int) {
  const size = sizes[k.index[0]];
  sizes[k.index[0]] = k.int32(size > above && size <= upTo);
});

/** Turns each object's place among those kept into its new label, and notes its old one. */
const numberKept = libraryKernel(function numberKept(
  k,
  places: In<"int32">,
  ids: In,
  offset: Int,
  numbers: Out<"int32">,
  inverse: Out<"int32">,
) {
  const [object] = k.index;
  const place = places[object];
  const isKept = places[object + 1] > place;
  numbers[object] = isKept ? offset + place : 0;
  if (isKept) inverse[place] = ids.length === 0 ? object : k.int32(ids[object - 1]);
});

/** An object for each label, and perhaps for absent ones. `ids` is as in `LabelRows`. */
async function groupByLabel(work: Workspace, argument: string, labels: NDArray): Promise<Objects & { ids: NDArray }> {
  const runs = await findRuns(work, labels);
  const values = gather(labels, runs.firsts);
  const { count, ids } = await findLabelRows(asVolume(values), await greatestLabel(work.operation, argument, values));
  const owners = work.empty([values.size + 1], "int32");
  findOwners.launch(owners.shape, values, ids, owners);
  return { ...runs, owners, count, ids };
}

/** A flag for each object whose number of voxels is within the bounds, after one for the background. One more is spare. */
function flagBySize(work: Workspace, objects: Objects, { least = 1, most = Infinity }: VoxelBounds): NDArray<"int32"> {
  const { owners, index, count } = objects;
  const [above, upTo] = [Math.ceil(least) - 1, Math.floor(most)].map((end) => Math.min(Math.max(end, 0), MAX_ELEMENTS));
  const sizes = work.zeros([count + 2], "int32");
  const enough = Math.min((upTo < MAX_ELEMENTS ? upTo : above) + 1, MAX_ELEMENTS);
  countVoxels.launch(index[0].shape, owners, enough, sizes, ...index);
  flagSizes.launch(sizes.shape, sizes, above, upTo);
  return sizes;
}

/** Keeps the labels whose number of voxels is within the bounds, and numbers them in their order from `offset` on. */
export async function keepLabelsBySize(
  operation: string,
  labels: NDArray,
  bounds: VoxelBounds,
  offset = 1,
): Promise<Relabeling> {
  using work = new Workspace(operation);
  const objects = await groupByLabel(work, "labels", work.borrow("labels", labels, { ...IMAGE, integer: true }));
  const places = flagBySize(work, objects, bounds);
  const count = await scanToTotal(places);
  requireNumber(operation, "offset", offset, wholeFrom(1, MAX_ELEMENTS - Math.max(count - 1, 0)));
  const [numbers, inverse] = [work.empty([objects.count + 1], "int32"), work.empty([count], "int32")];
  numberKept.launch(numbers.shape, places, objects.ids, offset, numbers, inverse);
  const renumbered = paintRuns(work, objects, gather(numbers, objects.owners));
  return { labels: work.result(renumbered), count, inverse: work.result(inverse) };
}

/** Numbers the labels that are present in their order and without gaps, as scikit-image's `relabel_sequential` does. */
export async function relabelSequential(labels: NDArray, options: RelabelOptions = {}): Promise<Relabeling> {
  requireOptions("relabelSequential", options, ["offset"]);
  return await keepLabelsBySize("relabelSequential", labels, {}, options.offset ?? 1);
}

/** The most voxels that an object may have and still be removed. */
function mostRemoved(operation: string, { maxSize, minSize, spacing }: SmallObjectOptions, ndim: number): number {
  const voxelSize = sizeOf(requirePerAxis(operation, "spacing", spacing ?? 1, ndim, POSITIVE));
  // Rounding must not decide whether three voxels of 0.1 are more than 0.3.
  const inVoxels = (argument: string, size: unknown): number =>
    Number((requireNumber(operation, argument, size, ZERO_TO_INFINITY) / voxelSize).toPrecision(14));
  if (minSize === undefined) return inVoxels("maxSize", maxSize ?? 64);
  if (maxSize === undefined) return Math.ceil(inVoxels("minSize", minSize)) - 1;
  const expected = "left out when `maxSize` is given";
  throw new ArgumentError(operation, { argument: "minSize", expected, received: String(minSize) });
}

/**
 * Sets small objects to zero, as scikit-image's `remove_small_objects` does. The objects of a bool array are its connected
 * regions; those of an integer array are its labels, connected or not.
 */
export async function removeSmallObjects<D extends DType>(
  array: NDArray<D>,
  options: SmallObjectOptions = {},
): Promise<NDArray<D>> {
  using work = new Workspace("removeSmallObjects");
  const source = work.borrow("array", array, { ...IMAGE, integer: true });
  requireOptions(work.operation, options, ["maxSize", "minSize", "connectivity", "spacing"]);
  const connectivity = requireConnectivity(work.operation, options.connectivity ?? 1, source.ndim);
  const most = mostRemoved(work.operation, options, source.ndim);

  const objects =
    source.dtype === "bool"
      ? await connectRuns(work, await findRuns(work, source), connectivity)
      : await groupByLabel(work, "array", source);
  return work.result(replaceObjects<D>(work, objects, flagBySize(work, objects, { most }), 0));
}
