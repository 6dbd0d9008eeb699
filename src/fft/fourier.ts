/** NumPy's transforms. */
import type { NDArray } from "../array/ndarray.js";
import type { RealOf } from "../array/promotion.js";
import { Workspace } from "../array/workspace.js";
import type { ComplexType, DType } from "../dtype.js";
import { runTransform } from "./dispatch.js";
import { type FftnOptions, type FftOptions, requireTransform, type Variant } from "./options.js";

/** Double precision stays double, and all else becomes single. */
export type Spectrum<D extends DType> = D extends "float64" | "complex128" ? "complex128" : "complex64";
/** For an argument that must be real. One whose dtype is not known until it runs is let through. */
export type UnlessComplex<D extends DType> = [D] extends [ComplexType] ? never : unknown;

const FORWARD = { isInverse: false, isReal: false };
const INVERSE = { isInverse: true, isReal: false };
const FROM_REAL = { isInverse: false, isReal: true };
const TO_REAL = { isInverse: true, isReal: true };

function run<Result extends DType>(variant: Variant, a: NDArray, options: FftOptions | FftnOptions): NDArray<Result> {
  const { operation, isInverse, isReal } = variant;
  using work = new Workspace(operation);
  const source = work.view("a", a, { complex: isInverse || !isReal });
  const transform = requireTransform(variant, source, options);
  return work.result(runTransform(work, source, transform)) as NDArray<Result>;
}

/**
 * The discrete Fourier transform along one axis. It takes any length. float64 and complex128 give complex128, and all
 * else complex64.
 */
export function fft<D extends DType>(a: NDArray<D>, options: FftOptions = {}): NDArray<Spectrum<D>> {
  return run({ operation: "fft", axisCount: 1, ...FORWARD }, a, options);
}

/** The inverse of `fft`. */
export function ifft<D extends DType>(a: NDArray<D>, options: FftOptions = {}): NDArray<Spectrum<D>> {
  return run({ operation: "ifft", axisCount: 1, ...INVERSE }, a, options);
}

/** The transform of a real signal along one axis: the `floor(n / 2) + 1` frequencies that are not negative. */
export function rfft<D extends DType>(
  a: NDArray<D> & UnlessComplex<D>,
  options: FftOptions = {},
): NDArray<Spectrum<D>> {
  return run({ operation: "rfft", axisCount: 1, ...FROM_REAL }, a, options);
}

/** The inverse of `rfft`. The signal's length is taken to be even unless `n` gives it. */
export function irfft<D extends DType>(a: NDArray<D>, options: FftOptions = {}): NDArray<RealOf<D>> {
  return run({ operation: "irfft", axisCount: 1, ...TO_REAL }, a, options);
}

/** `fftn` over the last two axes. */
export function fft2<D extends DType>(a: NDArray<D>, options: FftnOptions = {}): NDArray<Spectrum<D>> {
  return run({ operation: "fft2", axisCount: 2, ...FORWARD }, a, options);
}

/** The inverse of `fft2`. */
export function ifft2<D extends DType>(a: NDArray<D>, options: FftnOptions = {}): NDArray<Spectrum<D>> {
  return run({ operation: "ifft2", axisCount: 2, ...INVERSE }, a, options);
}

/** `rfftn` over the last two axes. */
export function rfft2<D extends DType>(
  a: NDArray<D> & UnlessComplex<D>,
  options: FftnOptions = {},
): NDArray<Spectrum<D>> {
  return run({ operation: "rfft2", axisCount: 2, ...FROM_REAL }, a, options);
}

/** The inverse of `rfft2`. */
export function irfft2<D extends DType>(a: NDArray<D>, options: FftnOptions = {}): NDArray<RealOf<D>> {
  return run({ operation: "irfft2", axisCount: 2, ...TO_REAL }, a, options);
}

/** The discrete Fourier transform over several axes. */
export function fftn<D extends DType>(a: NDArray<D>, options: FftnOptions = {}): NDArray<Spectrum<D>> {
  return run({ operation: "fftn", axisCount: "any", ...FORWARD }, a, options);
}

/** The inverse of `fftn`. */
export function ifftn<D extends DType>(a: NDArray<D>, options: FftnOptions = {}): NDArray<Spectrum<D>> {
  return run({ operation: "ifftn", axisCount: "any", ...INVERSE }, a, options);
}

/** `rfft` along the last of the axes, and `fft` along the others. */
export function rfftn<D extends DType>(
  a: NDArray<D> & UnlessComplex<D>,
  options: FftnOptions = {},
): NDArray<Spectrum<D>> {
  return run({ operation: "rfftn", axisCount: "any", ...FROM_REAL }, a, options);
}

/** The inverse of `rfftn`. The signal's last length is taken to be even unless `s` gives it. */
export function irfftn<D extends DType>(a: NDArray<D>, options: FftnOptions = {}): NDArray<RealOf<D>> {
  return run({ operation: "irfftn", axisCount: "any", ...TO_REAL }, a, options);
}
