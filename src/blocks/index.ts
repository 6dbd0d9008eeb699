export type { Box } from "../io/boxes.js";
export type { Uncertainty } from "./jobs/outcome.js";
export { type InBlocks, label, particles, peakLocalMax, regionProps, spots, thresholdOtsu } from "./operations.js";
export type { BlockOptions, BlockProgress } from "./plan/options.js";
export { readVolume, writeVolume } from "./volume/evaluate.js";
export * from "./volume/filters.js";
export { type BlockPlace, type MapOptions, mapBlocks } from "./volume/map-blocks.js";
export { type OpenVolumeOptions, openVolume } from "./volume/open-volume.js";
export type { Volume } from "./volume/volume.js";
