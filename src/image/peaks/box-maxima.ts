/** The voxels that no other in a box around them exceeds. */
import { compress, flatNonzero } from "../../array/compact.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { type DType, isFloat } from "../../dtype.js";
import { ceilDivide, MAX_ELEMENTS, sizeOf } from "../../shape.js";
import { ravelIndex, unravel } from "../volume.js";
import { passes } from "./cutoff.js";

type Volume = In<DType, 3>;

/** Voxels per thread. */
const COLUMN = 4;

/**
 * A thread tests a column of voxels against their six face neighbours without branching. Few get further. If `metLevel`
 * has an element, a maximum on level ground sets that instead of its flag.
 */
const flagNearMaxima = libraryKernel(
  function flagNearMaxima(
    k,
    image: Volume,
    cutoff: number,
    border: readonly Int[],
    flags: Out<"bool">,
    metLevel: Out<"int32">,
  ) {
    const [depth, height, width] = image.shape;
    const [top, y, x] = [border[0] + k.index[0] * k.COLUMN, border[1] + k.index[1], border[2] + k.index[2]];
    const at = (z: number): number => k.ravelIndex([Math.min(Math.max(z, 0), depth - 1), y, x], image.shape);
    const rows = [y > 0 ? -width : 0, 0, y < height - 1 ? width : 0];
    const columns = [x > 0 ? -1 : 0, 0, x < width - 1 ? 1 : 0];

    const column = k.unroll(-1, k.COLUMN + 1).map((step) => image[at(top + step)]);
    let survivors = 0;
    for (const step of k.unroll(k.COLUMN)) {
      const [i, value] = [at(top + step), column[step + 1]];
      const neighbours = [
        column[step],
        column[step + 2],
        image[i + rows[0]],
        image[i + rows[2]],
        image[i + columns[0]],
        image[i + columns[2]],
      ];
      let survives = k.passes(image, value, cutoff) && top + step < depth - border[0];
      for (const neighbour of neighbours) survives &&= !(neighbour > value);
      if (survives) survivors |= 1 << step;
    }

    if (survivors === 0) return;
    for (let left = survivors; left !== 0; left &= left - 1) {
      const z = top + 31 - Math.clz32(left & -left);
      const value = image[at(z)];
      const planes = [at(z - 1), at(z), at(z + 1)];
      let [isBeaten, isLevel] = [false, true];
      for (const plane of k.unroll(3)) {
        for (const row of k.unroll(3)) {
          for (const place of k.unroll(3)) {
            if (Math.abs(plane - 1) + Math.abs(row - 1) + Math.abs(place - 1) < 2) continue;
            const diagonal = image[planes[plane] + rows[row] + columns[place]];
            isBeaten ||= diagonal > value;
            isLevel &&= !(diagonal < value);
          }
        }
      }
      if (isBeaten) continue;
      if (isLevel && metLevel.length > 0) {
        if (metLevel[0] === 0) metLevel[0] = 1;
        return;
      }
      flags[at(z)] = 1;
    }
  },
  { constants: { COLUMN }, helpers: { passes, ravelIndex } },
);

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

type Cutoff = number | bigint;

/** The maxima of a volume's 3 x 3 x 3 boxes that pass the cutoff and lie inside the border, in C order. */
export async function nearMaxima(
  volume: NDArray,
  cutoff: Cutoff,
  border: readonly number[],
): Promise<NDArray<"int32">> {
  using nothing = volume.device.allocate("peakLocalMax", [0], "int32");
  return await listNearMaxima(volume, cutoff, border, nothing);
}

/** The same, or undefined unless each of them is seen to have a lower neighbour. */
export async function nearMaximaUnlessLevel(
  volume: NDArray,
  cutoff: Cutoff,
  border: readonly number[],
): Promise<NDArray<"int32"> | undefined> {
  using metLevel = volume.device.zeros([1], { dtype: "int32" });
  const [places, isInvalid] = await Promise.all([listNearMaxima(volume, cutoff, border, metLevel), metLevel.item()]);
  if (!isInvalid) return places;
  places.dispose();
  return undefined;
}

async function listNearMaxima(
  volume: NDArray,
  cutoff: Cutoff,
  border: readonly number[],
  metLevel: NDArray<"int32">,
): Promise<NDArray<"int32">> {
  const { device, shape } = volume;
  // The columns run along the first axis that the image really has.
  const order = shape[0] === 1 && border[0] === 0 ? [1, 0, 2] : [0, 1, 2];
  using image = volume.reshape(order.map((axis) => shape[axis]));
  const margins = order.map((axis) => border[axis]);
  const [depth, height, width] = image.shape.map((length, axis) => Math.max(length - 2 * margins[axis], 0));
  using flags = device.zeros([volume.size], { dtype: "bool" });
  flagNearMaxima.launch([ceilDivide(depth, COLUMN), height, width], image, cutoff, margins, flags, metLevel);
  return await flatNonzero(flags);
}

/** Those of `places` that are the maxima of larger boxes too. */
export async function keepBoxMaxima(
  volume: NDArray,
  places: NDArray<"int32">,
  radii: readonly number[],
): Promise<NDArray<"int32">> {
  using flags = flagBoxMaxima(volume, places, radii);
  return await compress(places, flags);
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
