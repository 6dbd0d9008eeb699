/** Boxes of a volume, and their parts on a device. */
import type { NDArray } from "../array/ndarray.js";
import type { DType } from "../dtype.js";
import { type Box, intersection, wholeBox } from "../io/boxes.js";
import { type Shape, sameShape } from "../shape.js";

/** By `halo` voxels at both ends of each axis, as far as the volume goes. */
export function grown({ start, shape }: Box, halo: readonly number[], whole: Shape): Box {
  const wider = {
    start: start.map((first, axis) => first - halo[axis]),
    shape: shape.map((length, axis) => length + 2 * halo[axis]),
  };
  return intersection(wider, wholeBox(whole));
}

export function addHalos(...halos: readonly (readonly number[])[]): number[] {
  return halos[0].map((_, axis) => halos.reduce((sum, halo) => sum + halo[axis], 0));
}

export function contains({ start, shape }: Box, index: readonly number[]): boolean {
  return index.every((at, axis) => at >= start[axis] && at < start[axis] + shape[axis]);
}

/** The view of `part` in an array that holds `box`. */
export function viewOf<D extends DType>(values: NDArray<D>, box: Box, part: Box): NDArray<D> {
  const firsts = part.start.map((first, axis) => first - box.start[axis]);
  return values.slice(...firsts.map((first, axis) => [first, first + part.shape[axis]] as const));
}

/** Likewise, but contiguous. The array may be disposed of afterwards. */
export function partOf<D extends DType>(values: NDArray<D>, box: Box, part: Box): NDArray<D> {
  if (sameShape(box.shape, part.shape)) return values.reshape(part.shape);
  using view = viewOf(values, box, part);
  return view.copy();
}

/** From flat indices in a box to those in the volume, which may be beyond int32. */
export function placesInVolume(places: ArrayLike<number>, { start, shape }: Box, whole: Shape): Float64Array {
  const result = new Float64Array(places.length);
  for (let item = 0; item < places.length; item++) {
    for (let axis = shape.length - 1, rest = places[item], stride = 1; axis >= 0; stride *= whole[axis--]) {
      result[item] += ((rest % shape[axis]) + start[axis]) * stride;
      rest = Math.floor(rest / shape[axis]);
    }
  }
  return result;
}
