/** Boxes of a volume, and their parts on a device. */
import type { NDArray } from "../array/ndarray.js";
import type { DType } from "../dtype.js";
import { type Box, intersection, wholeBox } from "../io/boxes.js";
import { padTo3D, type Shape, sameShape } from "../shape.js";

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

/** Tells of a flat index in `whole` whether it lies in the box. */
export function placeTest({ start, shape }: Box, whole: Shape): (place: number) => boolean {
  const [[firstZ, firstY, firstX], [depth, height, width]] = [padTo3D(start, 0), padTo3D(shape, 1)];
  const [, rowsPerPlane, rowLength] = padTo3D(whole, 1);
  return (place) => {
    // The remainder operator is slow on floats.
    const row = Math.floor(place / rowLength);
    const plane = Math.floor(row / rowsPerPlane);
    const z = plane - firstZ;
    const y = row - plane * rowsPerPlane - firstY;
    const x = place - row * rowLength - firstX;
    return z >= 0 && z < depth && y >= 0 && y < height && x >= 0 && x < width;
  };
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
  const [[firstZ, firstY, firstX], [, height, width]] = [padTo3D(start, 0), padTo3D(shape, 1)];
  const [, rowsPerPlane, rowLength] = padTo3D(whole, 1);
  const result = new Float64Array(places.length);
  for (let item = 0; item < places.length; item++) {
    const row = Math.floor(places[item] / width);
    const z = Math.floor(row / height);
    const rowInVolume = (firstZ + z) * rowsPerPlane + firstY + row - z * height;
    result[item] = rowInVolume * rowLength + firstX + places[item] - row * width;
  }
  return result;
}
