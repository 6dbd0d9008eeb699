import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { unravel } from "../volume.js";

const writeCoordinates = libraryKernel(
  function writeCoordinates(k, image: In<DType, 3>, places: In<"int32">, coordinates: Out<DType, 2>) {
    const [peak] = k.index;
    const place = places[peak];
    const position = k.unravel(place, image.shape);
    const strides = [image.shape[1] * image.shape[2], image.shape[2], 1];

    const offsetOfVertex = (axis: number): number => {
      if (position[axis] === 0 || position[axis] === image.shape[axis] - 1) return 0;
      const [before, centre, after] = [-1, 0, 1].map((side) =>
        k.cast(image.dtype === "float64" ? "float64" : "float32", image[place + side * strides[axis]]),
      );
      const [rise, fall] = [centre - before, centre - after];
      const offset = (0.5 * (rise - fall)) / (rise + fall);
      // A flat, a NaN or a footprint that left a higher neighbour gives no vertex within the voxel.
      return rise + fall > 0 && Math.abs(offset) <= 0.5 ? offset : 0;
    };
    for (const column of k.unroll(k.ndim)) {
      const axis = 3 - k.ndim + column;
      coordinates.set(
        peak,
        column,
        coordinates.dtype === "int32" ? position[axis] : position[axis] + offsetOfVertex(axis),
      );
    }
  },
  { constants: { ndim: 3 }, helpers: { unravel } },
);

/** A row for each flat index: the voxel as int32, or as float32 the top of a parabola along each axis. */
export function peakCoordinates<D extends "int32" | "float32">(
  volume: NDArray,
  places: NDArray<"int32">,
  ndim: number,
  dtype: D,
): NDArray<D> {
  const coordinates = volume.device.allocate("peakLocalMax", [places.size, ndim], dtype);
  writeCoordinates.with({ ndim }).launch(places.shape, volume, places, coordinates);
  return coordinates;
}
