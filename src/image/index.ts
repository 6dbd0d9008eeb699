export type {} from "../ambient.js";
export { type BlobOptions, type Blobs, blobLog } from "./blobs/blob-log.js";
export type { BorderMode } from "./border.js";
export { type DistanceOptions, distanceTransform } from "./distance/distance-transform.js";
export { type ExpandOptions, expandLabels } from "./distance/expand-labels.js";
export { type BallOptions, ball, disk } from "./footprints.js";
export {
  type DerivativeOptions,
  type DifferenceOptions,
  differenceOfGaussians,
  gaussianGradientMagnitude,
  gaussianLaplace,
} from "./gaussian/derivatives.js";
export { type GaussianOptions, gaussian } from "./gaussian/gaussian.js";
export { type GrowOptions, growRegions } from "./grow/grow-regions.js";
export { type HMaximaOptions, hMaxima } from "./h-maxima.js";
export { type ClearBorderOptions, clearBorder, type FillHolesOptions, fillHoles } from "./label/edges.js";
export { type Labeling, type LabelOptions, label } from "./label/label.js";
export {
  type Relabeling,
  type RelabelOptions,
  relabelSequential,
  removeSmallObjects,
  type SmallObjectOptions,
} from "./label/sizes.js";
export { type CorrelateOptions, convolve, correlate } from "./linear/correlate.js";
export { type UniformFilterOptions, uniformFilter } from "./linear/uniform.js";
export { type LabelMeshes, type LabelMeshOptions, labelMeshes } from "./marching-cubes/label-meshes.js";
export { type MarchingCubesOptions, marchingCubes } from "./marching-cubes/marching-cubes.js";
export type { Mesh } from "./marching-cubes/mesher.js";
export {
  closing,
  dilation,
  erosion,
  type MorphologyMode,
  type MorphologyOptions,
  opening,
  whiteTophat,
} from "./morphology.js";
export { type PeakOptions, peakLocalMax } from "./peaks/peak-local-max.js";
export { type ExtremeFilterOptions, maximumFilter, minimumFilter } from "./rank/extremes.js";
export type { RankFilterOptions } from "./rank/filter.js";
export { medianFilter } from "./rank/median.js";
export type { Footprint } from "./rank/window.js";
export type { RegionTable } from "./regions/columns.js";
export type { RegionProperty } from "./regions/properties.js";
export { type RegionOptions, regionProps } from "./regions/region-props.js";
export { type SurfaceGroups, type SurfaceOptions, surfacePoints } from "./surface-points.js";
export { type OtsuOptions, thresholdOtsu } from "./threshold-otsu.js";
export { type WatershedOptions, watershed } from "./watershed/watershed.js";
export { type ZoomMode, type ZoomOptions, zoom } from "./zoom.js";
