export { type BlobOptions, type Blobs, blobLog } from "./blobs/blob-log.js";
export type { BorderMode } from "./border.js";
export {
  type DerivativeOptions,
  type DifferenceOptions,
  differenceOfGaussians,
  gaussianGradientMagnitude,
  gaussianLaplace,
} from "./gaussian/derivatives.js";
export { type GaussianOptions, gaussian } from "./gaussian/gaussian.js";
export { type CorrelateOptions, convolve, correlate } from "./linear/correlate.js";
export { type UniformOptions, uniformFilter } from "./linear/uniform.js";
export { type PeakOptions, peakLocalMax } from "./peaks/peak-local-max.js";
export type { RegionProperty, RegionTable } from "./regions/columns.js";
export { type RegionOptions, regionProps } from "./regions/region-props.js";
export { type OtsuOptions, thresholdOtsu } from "./threshold-otsu.js";
export { type WatershedOptions, watershed } from "./watershed/watershed.js";
export { type ZoomMode, type ZoomOptions, zoom } from "./zoom.js";
