export type { BorderMode } from "./border.js";
export { type GaussianOptions, gaussian } from "./gaussian/gaussian.js";
export { type GrowOptions, growRegions } from "./grow/grow-regions.js";
export { type ClearBorderOptions, clearBorder, type FillHolesOptions, fillHoles } from "./label/edges.js";
export { type Labeling, type LabelOptions, label } from "./label/label.js";
export {
  type Relabeling,
  type RelabelOptions,
  relabelSequential,
  removeSmallObjects,
  type SmallObjectOptions,
} from "./label/sizes.js";
export { type PeakOptions, peakLocalMax } from "./peaks/peak-local-max.js";
export type { RegionProperty, RegionTable } from "./regions/columns.js";
export { type RegionOptions, regionProps } from "./regions/region-props.js";
export { type SurfaceGroups, type SurfaceOptions, surfacePoints } from "./surface-points.js";
export { type OtsuOptions, thresholdOtsu } from "./threshold-otsu.js";
export { type WatershedOptions, watershed } from "./watershed/watershed.js";
