import { requireOptions } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import type { View } from "../../array/view.js";
import { Workspace } from "../../array/workspace.js";
import type { DType } from "../../dtype.js";
import { IMAGE } from "../volume.js";
import { boxMaxima } from "./box.js";
import { filterVolume, RANK_OPTIONS, type RankFilterOptions, requireReading } from "./filter.js";
import { footprintMaxima } from "./footprint-maxima.js";
import type { Reading } from "./keys.js";
import { requireWindow, type Window } from "./window.js";

export interface ExtremeFilterOptions<D extends DType = DType> extends RankFilterOptions<D> {
  /** Moves the window towards lower indices, for all axes or for each. Default 0. */
  origin?: number | readonly number[];
}

/**
 * The greatest value in a box or footprint around each voxel, as `scipy.ndimage.maximum_filter` gives it. An even side
 * reaches one further towards lower indices. A window that holds a NaN gives NaN, and -0 is less than 0. The cost of
 * a box has a bound for all sizes (van Herk 1992; Gil and Werman 1993); that of a footprint follows its runs along x.
 */
export function maximumFilter<D extends DType>(image: NDArray<D>, options: ExtremeFilterOptions<D>): NDArray<D> {
  return extremeFilter("maximumFilter", image, options, false);
}

/** As `maximumFilter`, for the least value. A window that holds a NaN gives NaN here too. */
export function minimumFilter<D extends DType>(image: NDArray<D>, options: ExtremeFilterOptions<D>): NDArray<D> {
  return extremeFilter("minimumFilter", image, options, true);
}

function extremeFilter<D extends DType>(
  operation: string,
  image: NDArray<D>,
  options: ExtremeFilterOptions<D> = {},
  isReversed: boolean,
): NDArray<D> {
  using work = new Workspace(operation);
  const plain = work.borrow("image", image, IMAGE);
  requireOptions(operation, options, [...RANK_OPTIONS, "origin"]);
  const window = requireWindow(work, plain.ndim, options);
  const reading = requireReading(operation, plain.dtype, options, isReversed);
  return filterVolume(work, plain, options.out, (source, target) =>
    findExtremes(work, source, target, window, reading),
  );
}

/** `source` and `target` are plain volumes that do not overlap. */
export function findExtremes(work: Workspace, source: View, target: View, window: Window, reading: Reading): void {
  (window.flags ? footprintMaxima : boxMaxima)(work, source, target, window, reading);
}
