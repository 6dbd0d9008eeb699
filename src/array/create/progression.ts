/**
 * Writes evenly spaced values. A float32 cannot even count past 2^24, and not every device has float64, so all other
 * dtypes are computed in fixed point: 64 bits for the value and 64 more for the step's fraction.
 */
import type { Float, Int, Out, Thread } from "../../compiler/language.js";
import { isInexact, partType } from "../../dtype.js";
import { libraryKernel } from "../kernel.js";
import type { View } from "../view.js";

export type Real = number | bigint;

/** Element `i` is `start + i * (to - from) / steps`. */
export interface Progression {
  readonly start: Real;
  readonly from: Real;
  readonly to: Real;
  readonly steps: number;
  /** What the last element is exactly, if that is known. */
  readonly last?: Real;
}

export function isWhole(value: Real): boolean {
  return typeof value === "bigint" || Number.isInteger(value);
}

function fixedPointAt(k: Thread, start: Int, step: Int, fraction: Int): number {
  const count = k.uint64(k.index[0]);
  const [high, low] = [k.uint64(fraction) >> 32, k.uint64(k.uint32(k.uint64(fraction)))];
  return k.int64(k.uint64(start) + count * k.uint64(step) + ((count * high + ((count * low) >> 32)) >> 32));
}

const stepIntegers = libraryKernel(
  function stepIntegers(k, target: Out, start: Int, step: Int, fraction: Int, places: Int, end: Int, lastAt: Int) {
    const [i] = k.index;
    target[i] = i === lastAt ? k.int64(k.uint64(end)) : k.fixedPointAt(start, step, fraction) >> k.int32(places);
  },
  { helpers: { fixedPointAt } },
);

/** An end may be too small beside the other for fixed point. The unit comes as its root, which never underflows. */
const stepFloats = libraryKernel(
  function stepFloats(k, target: Out, start: Int, step: Int, fraction: Int, root: Float, ends: Float[], lastAt: Int) {
    const [i] = k.index;
    const value = k.float32(k.fixedPointAt(start, step, fraction)) * root * root;
    target[i] = i === 0 ? ends[0] : i === lastAt ? ends[1] : value;
  },
  { helpers: { fixedPointAt } },
);

const stepDoubles = libraryKernel(function stepDoubles(k, target: Out, step: Float, ends: Float[], lastAt: Int) {
  const [i] = k.index;
  target[i] = i === 0 ? ends[0] : i === lastAt ? ends[1] : k.float64(i) * step + ends[0];
});

/** Integer dtypes take the floor of each value. */
export function writeProgression(target: View, { start, from, to, steps, last }: Progression): void {
  const { dtype, shape, size } = target;
  const step = (Number(to) - Number(from)) / steps;
  const ends = [Number(start), Number(last ?? 0)];
  const lastAt = last === undefined ? -1 : size - 1;
  if (partType(dtype) === "float64") {
    stepDoubles.launch(shape, target, step, ends, lastAt);
    return;
  }

  const largest = Math.max(Math.abs(ends[0]), Math.abs(ends[0] + (size - 1) * step));
  const room = 2 * Math.floor((62 - Math.log2(largest)) / 2);
  const isExact = [start, from, to].every(isWhole);
  const places = isInexact(dtype) ? Math.min(room, 250) : isExact ? 0 : Math.min(Math.max(room, 0), 62);
  // Rounding the step up makes an element that should be whole come out whole, not just below.
  const span = toFixed(to, places + 64) - toFixed(from, places + 64);
  const stride = span / BigInt(steps) + (span % BigInt(steps) > 0n ? 1n : 0n);
  const [first, whole, fraction, end] = [toFixed(start, places), stride >> 64n, stride, toFixed(last ?? 0, 0)].map(
    (bits) => BigInt.asUintN(64, bits),
  );
  if (isInexact(dtype)) stepFloats.launch(shape, target, first, whole, fraction, 2 ** (-places / 2), ends, lastAt);
  else stepIntegers.launch(shape, target, first, whole, fraction, places, end, size > 1 ? lastAt : -1);
}

/** The floor of `value * 2^places`. */
function toFixed(value: Real, places: number): bigint {
  return isWhole(value) ? BigInt(value) << BigInt(places) : BigInt(Math.floor(Number(value) * 2 ** places));
}
