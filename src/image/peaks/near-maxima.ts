/** The voxels that none of their 26 neighbours exceeds. */
import { placesOfBits } from "../../array/bit-places.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { orderKey } from "../../array/ordering.js";
import type { Bound, In, Int, Out, Thread } from "../../compiler/language.js";
import { type DType, isFloat } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { passes } from "./cutoff.js";

/**
 * The voxels of one thread, along z and y. A GPU is short of loads, so it compares a patch within itself and leaves x
 * for later. SIMD lanes fall apart when one has a survivor, so a column meets all six faces at once.
 */
const PATCH = { planes: 8, rows: 4, usesKeys: false };
const COLUMN = { planes: 4, rows: 1, usesKeys: false };

type Volume = In<DType, 3>;
type Sifter = Thread & typeof PATCH & Bound<{ passes: typeof passes; orderKey: typeof orderKey }>;
/** The flat indices of a thread's voxels by z and y, with a margin of one. */
type Places = readonly (readonly number[])[];

/** A bit for each voxel that is the greatest of its 3 x 3 across x. */
function siftPatch(k: Sifter, image: Volume, cutoff: number, places: Places): number {
  const values = places.map((plane) => plane.map((i) => image[i]));
  // What does not pass, such as NaN, beats nothing that does.
  const keyOf = (value: number): number => k.orderKey(k.passes(image, value, cutoff) ? value : -Infinity, image.dtype);
  const ranks = k.usesKeys ? values.map((plane) => plane.map((value) => keyOf(value))) : values;
  let survivors = 0;
  for (const z of k.unroll(k.planes)) {
    for (const y of k.unroll(k.rows)) {
      const own = ranks[z + 1][y + 1];
      let survives = k.passes(image, values[z + 1][y + 1], cutoff);
      if (k.usesKeys) {
        const alongZ = [y, y + 1, y + 2].map((row) => Math.max(ranks[z][row], ranks[z + 1][row], ranks[z + 2][row]));
        survives &&= own === Math.max(...alongZ);
      } else {
        for (const place of [0, 1, 2, 3, 5, 6, 7, 8])
          survives &&= !(ranks[z + Math.floor(place / 3)][y + (place % 3)] > own);
      }
      if (survives) survivors |= 1 << (z * k.rows + y);
    }
  }
  return survivors;
}

/** A bit for each voxel that none of its six face neighbours exceeds. `sides` are the steps to those along x. */
function siftColumn(k: Sifter, image: Volume, cutoff: number, places: Places, sides: readonly number[]): number {
  const column = places.map((plane) => image[plane[1]]);
  let survivors = 0;
  for (const z of k.unroll(k.planes)) {
    const [value, [above, own, below]] = [column[z + 1], places[z + 1]];
    const rivals = [column[z], column[z + 2], image[above], image[below], image[own + sides[0]], image[own + sides[2]]];
    let survives = k.passes(image, value, cutoff);
    for (const rival of rivals) survives &&= !(rival > value);
    if (survives) survivors |= 1 << z;
  }
  return survivors;
}

/**
 * Sets the bit of each maximum. A thread first sifts its voxels without branching, and few get further. With
 * `watchesLevel`, a maximum on level ground sets the last word of `marks` instead.
 */
const markNearMaxima = libraryKernel(
  function markNearMaxima(k, image: Volume, cutoff: number, border: readonly Int[], watchesLevel: Int, marks: Out) {
    const [depth, height, width] = image.shape;
    const [front, top] = [border[0] + k.index[0] * k.planes, border[1] + k.index[1] * k.rows];
    const x = border[2] + k.index[2];
    const at = (z: number, y: number): number =>
      Math.min(Math.max(z, 0), depth - 1) * (height * width) + (Math.min(Math.max(y, 0), height - 1) * width + x);
    const sides = [x > 0 ? -1 : 0, 0, x < width - 1 ? 1 : 0];

    const places = k.unroll(-1, k.planes + 1).map((z) => k.unroll(-1, k.rows + 1).map((y) => at(front + z, top + y)));
    const isPatch = k.rows > 1;
    const survivors = isPatch ? k.siftPatch(image, cutoff, places) : k.siftColumn(image, cutoff, places, sides);
    if (survivors === 0) return;

    for (let left = survivors; left !== 0; left &= left - 1) {
      const bit = 31 - Math.clz32(left & -left);
      const [planesIn, rowsIn] = [bit >> Math.log2(k.rows), bit & (k.rows - 1)];
      if (planesIn >= depth - border[0] - front || rowsIn >= height - border[1] - top) continue;
      const [z, y] = [front + planesIn, top + rowsIn];
      const i = at(z, y);
      const value = image[i];
      if (isPatch) {
        const [before, after] = [image[i + sides[0]], image[i + sides[2]]];
        if (before > value || after > value) continue;
      }
      let [isBeaten, isLevel] = [false, true];
      for (const plane of k.unroll(-1, 2)) {
        for (const row of k.unroll(-1, 2)) {
          for (const side of k.unroll(-1, 2)) {
            if (Math.abs(plane) + Math.abs(row) + Math.abs(side) < 2) continue;
            const diagonal = image[at(z + plane, y + row) + sides[side + 1]];
            isBeaten ||= diagonal > value;
            isLevel &&= !(diagonal < value);
          }
        }
      }
      if (isBeaten) continue;
      if (isLevel && watchesLevel !== 0) {
        if (marks[marks.length - 1] === 0) k.atomicOr(marks, marks.length - 1, 1);
        return;
      }
      k.atomicOr(marks, i >> 5, 1 << (i & 31));
    }
  },
  { constants: COLUMN, helpers: { passes, orderKey, siftPatch, siftColumn } },
);

type Cutoff = number | bigint;

/** The maxima of a volume's 3 x 3 x 3 boxes that pass the cutoff and lie inside the border, in C order. */
export async function nearMaxima(
  volume: NDArray,
  cutoff: Cutoff,
  border: readonly number[],
): Promise<NDArray<"int32">> {
  using marks = markMaxima(volume, cutoff, border, false);
  return await placesOfBits(marks);
}

/** The same, or undefined unless each of them is seen to have a lower neighbour. */
export async function nearMaximaUnlessLevel(
  volume: NDArray,
  cutoff: Cutoff,
  border: readonly number[],
): Promise<NDArray<"int32"> | undefined> {
  using marks = markMaxima(volume, cutoff, border, true);
  using bits = marks.reinterpret("uint32", [marks.size - 1]);
  const [places, metLevel] = await Promise.all([placesOfBits(bits), marks.get(-1)]);
  if (!metLevel) return places;
  places.dispose();
  return undefined;
}

function markMaxima(
  volume: NDArray,
  cutoff: Cutoff,
  border: readonly number[],
  watchesLevel: boolean,
): NDArray<"uint32"> {
  const { device, shape } = volume;
  // The columns run along the first axis that the image really has.
  const order = shape[0] === 1 && border[0] === 0 ? [1, 0, 2] : [0, 1, 2];
  using image = volume.reshape(order.map((axis) => shape[axis]));
  const margins = order.map((axis) => border[axis]);
  const [depth, height, width] = image.shape.map((length, axis) => Math.max(length - 2 * margins[axis], 0));
  const { wideGroups, comparesFloatsSlowly = false } = device.capabilities;
  const usesKeys = comparesFloatsSlowly && isFloat(image.dtype);
  const own = wideGroups && image.shape[1] > 1 ? { ...PATCH, usesKeys } : COLUMN;
  const grid = [ceilDivide(depth, own.planes), ceilDivide(height, own.rows), width];
  const marks = device.zeros([ceilDivide(volume.size, 32) + 1], { dtype: "uint32" });
  markNearMaxima.with(own).launch(grid, image, cutoff, margins, Number(watchesLevel), marks);
  return marks;
}
