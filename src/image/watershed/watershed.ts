import { requireOptions } from "../../array/arguments.js";
import { placesOfNonzero } from "../../array/compact.js";
import { extrema } from "../../array/extrema.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { integerRange } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { describeShape, type Shape, sameShape } from "../../shape.js";
import { neighbourOffsets, requireConnectivity } from "../connectivity.js";
import { IMAGE } from "../volume.js";
import { flood, type Seeds } from "./flood.js";
import { measureLevels } from "./levels.js";

export interface WatershedOptions {
  /** Only the voxels at which this is not zero are flooded. */
  mask?: NDArray;
  /** Along how many axes a neighbour may differ: 1 for faces only, up to the image's rank for all. Default 1. */
  connectivity?: number;
}

/**
 * Floods an image from its markers, lowest values first, as scikit-image's `watershed` does, and gives each voxel the
 * marker that reaches it first. Markers of equal height set out in C order. NaN voxels and those that no marker
 * reaches are 0. The result is the same on every device and in every run.
 */
export async function watershed(
  image: NDArray,
  markers: NDArray,
  options: WatershedOptions = {},
): Promise<NDArray<"int32">> {
  using work = new Workspace("watershed");
  const source = work.borrow("image", image, IMAGE);
  const { shape, ndim } = source;
  refuseCoordinates(work.view("markers", markers).shape, shape);
  const marked = work.borrow("markers", markers, { shape, integer: true });
  requireOptions(work.operation, options, ["mask", "connectivity"]);
  const mask = options.mask === undefined ? undefined : work.borrow("mask", options.mask, { shape });
  const connectivity = requireConnectivity(work.operation, options.connectivity ?? 1, ndim);

  const levels = await measureLevels(source, mask);
  const seeds = await listSeeds(marked);
  if (seeds.places.size === 0) return work.result(work.zeros(shape, "int32"));
  const labels = await flood(levels, seeds, neighbourOffsets(ndim, connectivity));
  return work.result(labels.reshape(shape));
}

/** `peakLocalMax` gives coordinates, and it is natural to pass them on. */
function refuseCoordinates(given: Shape, shape: Shape): void {
  if (given.length !== 2 || given[1] !== shape.length || sameShape(given, shape)) return;
  throw new ArgumentError("watershed", {
    argument: "markers",
    expected: `a label image of shape ${describeShape(shape)}`,
    received: `of shape ${describeShape(given)}`,
    remedy: "Make one from a list of peaks with await growRegions(image, peaks, { maxDistance: 0 }).",
  });
}

async function listSeeds(markers: NDArray): Promise<Seeds> {
  const places = await placesOfNonzero(markers);
  using labels = gather(markers, places);
  const [least, greatest] = integerRange("int32");
  const range = integerRange(markers.dtype)[1] > greatest ? await extrema(labels) : undefined;
  if (range && (range.least < least || range.greatest > greatest)) {
    const received = `from ${range.least} to ${range.greatest}`;
    throw new ArgumentError("watershed", {
      argument: "markers",
      expected: "within the range of int32, like all labels",
      received,
    });
  }
  return { places, labels: labels.astype("int32") };
}
