/** LAS stores a coordinate as a 32-bit integer, with a scale and an offset for each axis. */
import type { NumberArray } from "../columns.js";

interface QuantisedAxis {
  integers: Int32Array;
  scale: number;
  offset: number;
  bounds: [least: number, greatest: number];
  isRounded: boolean;
}

export const MILLIMETRE = 0.001;
const FINEST_DIGITS = 12;
const GREATEST_INTEGER = 2 ** 31 - 1;
/** In steps. Far more than float64 loses in map coordinates, and far less than a point is ever moved. */
const GRID_TOLERANCE = 1e-4;

/**
 * Keeps the stated scale and offset where they hold the values. Points that have left a coarser grid get millimetres.
 * Without a scale, it is the finest power of ten that spans them. Rows that are `missing` go to the least value.
 */
export function quantise(
  values: NumberArray,
  missing: Uint8Array,
  statedScale?: number,
  statedOffset?: number,
): QuantisedAxis {
  let [least, greatest] = [Infinity, -Infinity];
  for (let row = 0; row < values.length; row++) {
    if (!missing[row]) [least, greatest] = [Math.min(least, values[row]), Math.max(greatest, values[row])];
  }
  if (least > greatest) least = greatest = statedOffset ?? 0;

  function attempt(scale: number): QuantisedAxis | undefined {
    const middle = least / 2 + greatest / 2;
    const round = (unit: number): number => Math.round(middle / unit) * unit + 0;
    // An offset a whole number of steps from the stated one keeps the grid.
    const shifted =
      statedOffset === undefined ? NaN : statedOffset + Math.round((middle - statedOffset) / scale) * scale;
    const offset = [statedOffset ?? NaN, shifted, round(1000), round(1), round(scale)].find(
      (candidate) => Math.max(greatest - candidate, candidate - least) / Math.abs(scale) <= GREATEST_INTEGER,
    );
    if (offset === undefined) return undefined;
    const integers = new Int32Array(values.length);
    let isRounded = false;
    for (let row = 0; row < values.length; row++) {
      const steps = ((missing[row] ? least : values[row]) - offset) / scale;
      integers[row] = Math.round(steps);
      if (Math.abs(steps - integers[row]) > GRID_TOLERANCE) isRounded = true;
    }
    const stored = (value: number): number => Math.round((value - offset) / scale) * scale + offset;
    return { integers, scale, offset, bounds: [stored(least), stored(greatest)], isRounded };
  }

  let axis = statedScale === undefined ? undefined : attempt(statedScale);
  if (axis?.isRounded && Math.abs(axis.scale) > MILLIMETRE) axis = attempt(MILLIMETRE);
  // No finer than float64 can tell apart at this distance from 0.
  let digits = Math.min(FINEST_DIGITS, 14 - Math.ceil(Math.log10(Math.max(-least, greatest, 1))));
  for (; !axis; digits--) axis = attempt(Number(`1e${-digits}`));
  return axis;
}
