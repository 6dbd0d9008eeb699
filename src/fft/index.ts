export type {} from "../ambient.js";
export { type FftConvolveOptions, fftconvolve } from "./convolve.js";
export { type NextFastLenOptions, nextFastLen } from "./factors.js";
export { fft, fft2, fftn, ifft, ifft2, ifftn, irfft, irfft2, irfftn, rfft, rfft2, rfftn } from "./fourier.js";
export * from "./frequencies.js";
export type { FftNorm, FftnOptions, FftOptions } from "./options.js";
export * from "./phase-correlation.js";
export * from "./richardson-lucy.js";
