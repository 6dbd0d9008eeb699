import { requireOptions, requirePerAxis, wholeFrom } from "../../array/arguments.js";
import { kernelShape } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { filterSeparably, UNFILTERED } from "../gaussian/gaussian.js";
import { requireLeads } from "../rules.js";
import { IMAGE } from "../volume.js";
import { writeBoxMeans } from "./box-means.js";
import { type Filtered, type FilterOptions, requireBorder, writeFiltered } from "./filter.js";

export interface UniformFilterOptions<D extends DType = DType> extends FilterOptions<D> {
  /** The box's side in voxels, for all axes or for each. Default 3. */
  size?: number | readonly number[];
  /** Moves the box towards lower indices, for all axes or for each. Default 0. */
  origin?: number | readonly number[];
}

const OPERATION = "uniformFilter";
const MOST_SIZE = 2 ** 24;
/** Up to these sides, a centred box is quicker as plain weights than by sums over blocks. */
const MOST_WEIGHTED_SIZE = { gpu: 97, cpu: 25 };

/**
 * The mean of the box around each voxel, as `scipy.ndimage.uniform_filter` gives it. An even box has its centre after
 * the middle. The default mode is "reflect". Integers become float32 and keep their range. A NaN spreads exactly as far
 * as the box reaches, and the cost does not grow with the box until that is longer than the axis.
 */
export function uniformFilter<D extends DType>(
  image: NDArray<D>,
  options: UniformFilterOptions<D> = {},
): NDArray<Filtered<D>> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("image", image, IMAGE);
  requireOptions(OPERATION, options, ["size", "mode", "cval", "origin", "out"]);
  const sizes = requirePerAxis(OPERATION, "size", options.size ?? 3, source.ndim, wholeFrom(1, MOST_SIZE));
  const leads = requireLeads(OPERATION, options.origin, sizes);
  const border = requireBorder(OPERATION, options, "reflect");

  const mostWeighted = MOST_WEIGHTED_SIZE[kernelShape(work.device.capabilities)];
  const isWeighted = sizes.map((size, axis) => size === 2 * leads[axis] + 1 && size <= mostWeighted);
  const weights = sizes.map((size, axis) =>
    isWeighted[axis] ? new Float64Array(leads[axis] + 1).fill(1 / size) : UNFILTERED,
  );
  const summedAxes = [...sizes.keys()].filter((axis) => !isWeighted[axis]);

  return writeFiltered(work, source, options.out, (target) => {
    const overwritesImage = source.viewFor(OPERATION).mayOverlap(target.viewFor(OPERATION));
    let partial: NDArray = source;
    let spare: NDArray<FloatType> | undefined;
    // The passes take turns at two arrays, so that the last writes the target unless the first would spoil the image.
    let toTarget = summedAxes.length % 2 === 1 && !overwritesImage;
    for (const axis of summedAxes) {
      if (!toTarget) spare ??= work.empty(target.shape, target.dtype);
      const means = toTarget ? target : (spare as NDArray<FloatType>);
      writeBoxMeans(work, partial, means, axis, { size: sizes[axis], lead: leads[axis] }, border);
      [partial, toTarget] = [means, !toTarget];
    }
    if (partial !== target || weights.some(({ length }) => length > 1))
      filterSeparably(OPERATION, partial, target, weights, border);
  });
}
