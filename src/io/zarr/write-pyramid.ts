// From the values of one level of a pyramid to those of the next.
import { isFloat, type TypedArray } from "../../dtype.js";
import { ceilDivide, type Shape, sizeOf } from "../../shape.js";
import { indicesIn, placeIn, wholeBox } from "../boxes.js";
import type { NumberArray } from "../columns.js";
import { allocate } from "../stored-image.js";
import type { ZarrLayout } from "./write-layout.js";

/** Adding this leaves no bits for a fraction, so it rounds halves to even, which does not brighten each level. */
const ROUNDER = 1.5 * 2 ** 52;

function addRow(sums: Float64Array, source: NumberArray, first: number, width: number, step: number): void {
  const pairs = step === 2 ? width >> 1 : 0;
  for (let x = 0; x < pairs; x++) sums[x] += source[first + 2 * x] + source[first + 2 * x + 1];
  // A voxel without a partner counts twice.
  for (let x = pairs; x < sums.length; x++) sums[x] += 2 * source[first + step * x];
}

function storeMeans(target: NumberArray, first: number, sums: Float64Array, count: number, rounder: number): void {
  const share = 1 / count;
  for (let x = 0; x < sums.length; x++) target[first + x] = sums[x] * share + rounder - rounder;
}

/** `steps` is 1 or 2 for each axis. At the end of an odd axis, a mean is that of the voxels that exist. */
export function reduceValues(
  { dtype, reduction }: Pick<ZarrLayout, "dtype" | "reduction">,
  source: TypedArray,
  shape: Shape,
  steps: readonly number[],
): TypedArray {
  const reduced = shape.map((length, axis) => ceilDivide(length, steps[axis]));
  const target = allocate(dtype, sizeOf(reduced));
  const last = shape.length - 1;
  const [width, step] = [shape[last], steps[last]];
  const sourceRows = wholeBox(shape.slice(0, last));
  const strides = sourceRows.shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
  const sums = new Float64Array(reduced[last]);
  let to = 0;
  for (const row of indicesIn(wholeBox(reduced.slice(0, last)))) {
    const corner = row.map((index, axis) => index * steps[axis]);
    const firsts = [placeIn(sourceRows, corner) * width];
    if (reduction === "nearest") {
      for (let x = 0; x < sums.length; x++) target[to + x] = source[firsts[0] + step * x];
    } else {
      for (let axis = 0; axis < last; axis++) {
        const hasPartner = steps[axis] === 2 && corner[axis] + 1 < shape[axis];
        for (let place = hasPartner ? firsts.length : 0; place-- > 0; ) firsts.push(firsts[place] + strides[axis]);
      }
      sums.fill(0);
      for (const first of firsts) addRow(sums, source as NumberArray, first, width, step);
      storeMeans(target as NumberArray, to, sums, 2 * firsts.length, isFloat(dtype) ? 0 : ROUNDER);
    }
    to += sums.length;
  }
  return target;
}
