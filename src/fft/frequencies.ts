/** Which frequency lies where in a spectrum. */
import {
  type NumberRule,
  requireAxes,
  requireChoice,
  requireNumber,
  requireOptions,
  wholeFrom,
} from "../array/arguments.js";
import { type Device, requireDevice } from "../array/device.js";
import { copyElements } from "../array/elementwise/map.js";
import { libraryKernel } from "../array/kernel.js";
import type { NDArray } from "../array/ndarray.js";
import type { View } from "../array/view.js";
import { ANY_ARRAY, Workspace } from "../array/workspace.js";
import type { Float, Int, Out } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { MAX_ELEMENTS } from "../shape.js";

/** The options of `fftshift` and `ifftshift`. */
export interface FftShiftOptions {
  /** The axes to shift. Default all. */
  axes?: number | readonly number[];
}

/** The options of `fftfreq` and `rfftfreq`. */
export interface FftFreqOptions<D extends FloatType = FloatType> {
  /** The distance between samples. Default 1. */
  d?: number;
  /** Default "float32". */
  dtype?: D;
}

const SPACING: NumberRule = { expected: "a finite number other than 0", holds: (d) => Number.isFinite(d) && d !== 0 };

/** Along each axis, the first `split(length)` elements change places with the rest. */
function swapHalves(target: View, source: View, [axis, ...others]: number[], split: (length: number) => number): void {
  if (axis === undefined || source.size === 0) {
    copyElements(target, source);
    return;
  }
  const head = split(source.shape[axis]);
  const tail = source.shape[axis] - head;
  swapHalves(target.sliced(axis, tail, head), source.sliced(axis, 0, head), others, split);
  swapHalves(target.sliced(axis, 0, tail), source.sliced(axis, head, tail), others, split);
}

function shift<D extends DType>(
  operation: string,
  x: NDArray<D>,
  options: FftShiftOptions,
  round: typeof Math.ceil,
): NDArray<D> {
  using work = new Workspace(operation);
  const source = work.view("x", x, ANY_ARRAY);
  requireOptions(operation, options, ["axes"]);
  const axes = requireAxes(operation, options.axes ?? [...x.shape.keys()], x.ndim, "axes");
  const shifted = work.empty(x.shape, x.dtype);
  swapHalves(shifted.viewFor(operation), source, axes, (length) => round(length / 2));
  return work.result(shifted);
}

/** A copy with the zero frequency moved to the centre. */
export function fftshift<D extends DType>(x: NDArray<D>, options: FftShiftOptions = {}): NDArray<D> {
  return shift("fftshift", x, options, Math.ceil);
}

/** The inverse of `fftshift`, from which it differs along axes of odd length. */
export function ifftshift<D extends DType>(x: NDArray<D>, options: FftShiftOptions = {}): NDArray<D> {
  return shift("ifftshift", x, options, Math.floor);
}

const fillFrequencies = libraryKernel(function fillFrequencies(
  k,
  target: Out<FloatType>,
  firstNegative: Int,
  step: Float,
) {
  const [place] = k.index;
  target[place] = k.cast(target.dtype, place < firstNegative ? place : place - target.length) * step;
});

function frequencies(operation: string, device: Device, n: number, options: FftFreqOptions, isHalf: boolean): NDArray {
  requireDevice(operation, device);
  requireNumber(operation, "n", n, wholeFrom(1, MAX_ELEMENTS));
  requireOptions(operation, options, ["d", "dtype"]);
  const spacing = requireNumber(operation, "d", options.d ?? 1, SPACING);
  const dtype = requireChoice<FloatType>(operation, "dtype", options.dtype ?? "float32", ["float32", "float64"]);
  const result = device.allocate(operation, [isHalf ? (n >> 1) + 1 : n], dtype);
  fillFrequencies.launch(result.shape, result, isHalf ? result.size : Math.ceil(n / 2), 1 / (n * spacing));
  return result;
}

/** The frequency at each place of `fft`'s result for `n` samples, in cycles per unit of `d`. */
export function fftfreq<D extends FloatType = "float32">(
  device: Device,
  n: number,
  options: FftFreqOptions<D> = {},
): NDArray<NoInfer<D>> {
  return frequencies("fftfreq", device, n, options, false) as NDArray<D>;
}

/** As `fftfreq`, for the result of `rfft`. */
export function rfftfreq<D extends FloatType = "float32">(
  device: Device,
  n: number,
  options: FftFreqOptions<D> = {},
): NDArray<NoInfer<D>> {
  return frequencies("rfftfreq", device, n, options, true) as NDArray<D>;
}
