/** Which candidates no voxel in a box around them exceeds. */
import { keepFlagged } from "../../array/compact.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { type DType, isFloat } from "../../dtype.js";
import { MAX_ELEMENTS, sizeOf } from "../../shape.js";
import { unravel } from "../volume.js";

type Volume = In<DType, 3>;

/** One thread per candidate and row of its box. */
const unflagBeaten = libraryKernel(
  function unflagBeaten(
    k,
    image: Volume,
    rivals: Volume,
    places: In<"int32">,
    radii: readonly Int[],
    flags: Out<"bool">,
  ) {
    const [depth, height, width] = image.shape;
    const [planeStep, rowStep, candidate] = k.index;
    const [z, y, x] = k.unravel(places[candidate], image.shape);
    const [plane, row] = [z + planeStep - radii[0], y + rowStep - radii[1]];
    if (plane < 0 || plane >= depth || row < 0 || row >= height) return;
    const value = image[places[candidate]];
    for (let column = Math.max(x - radii[2], 0); column <= Math.min(x + radii[2], width - 1); column++) {
      if (rivals.get(plane, row, column) > value) {
        flags[candidate] = 0;
        return;
      }
    }
  },
  { helpers: { unravel } },
);

const flagAll = libraryKernel(function flagAll(k, flags: Out<"bool">) {
  flags[k.index[0]] = 1;
});

const maximumAlong = libraryKernel(
  function maximumAlong(k, image: Volume, radius: Int, maxima: Out<DType, 3>) {
    const [z, y, x] = k.index;
    const centre = k.index[k.axis];
    let highest = k.isFloat ? k.cast(image.dtype, -Infinity) : image.get(z, y, x) + 0;
    for (
      let place = Math.max(centre - radius, 0);
      place <= Math.min(centre + radius, image.shape[k.axis] - 1);
      place++
    ) {
      const value = k.axis === 0 ? image.get(place, y, x) : image.get(z, place, x);
      if (value > highest) highest = value;
    }
    maxima.set(z, y, x, highest);
  },
  { constants: { axis: 0, isFloat: false } },
);

/** Those of `places` that are the maxima of larger boxes too. */
export async function keepBoxMaxima(
  volume: NDArray,
  places: NDArray<"int32">,
  radii: readonly number[],
): Promise<NDArray<"int32">> {
  using flags = flagBoxMaxima(volume, places, radii);
  return await keepFlagged(places, flags);
}

function flagBoxMaxima(volume: NDArray, places: NDArray<"int32">, radii: readonly number[]): NDArray<"bool"> {
  using scratch = volume.device.scope();
  const sides = radii.map((radius) => 2 * radius + 1);
  const searched = [...radii];
  let rivals = volume;
  // Searching each box costs its volume. With many candidates, it is cheaper to take z and y for all voxels at once.
  const searchCost = places.size * sizeOf(sides);
  if (searchCost > volume.size * (sides[0] + sides[1]) || searchCost / sides[2] > MAX_ELEMENTS) {
    for (const axis of [0, 1].filter((candidate) => radii[candidate] > 0)) {
      const maxima = scratch.allocate("peakLocalMax", volume.shape, volume.dtype);
      maximumAlong.with({ axis, isFloat: isFloat(volume.dtype) }).launch(volume.shape, rivals, radii[axis], maxima);
      [rivals, searched[axis]] = [maxima, 0];
    }
  }
  const flags = scratch.allocate("peakLocalMax", places.shape, "bool");
  flagAll.launch(places.shape, flags);
  unflagBeaten.launch([2 * searched[0] + 1, 2 * searched[1] + 1, places.size], volume, rivals, places, searched, flags);
  return scratch.keep(flags);
}
