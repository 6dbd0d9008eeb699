export { type DemoResult, demo } from "./demo/demo.js";
export { type DenoiseOptions, type DenoiseResult, type DenoiseStage, denoise } from "./denoise/denoise.js";
export type { ParticlesOptions, ParticlesStage } from "./particles/options.js";
export { type ParticlesResult, particles } from "./particles/particles.js";
export type { NoiseFloor } from "./spots/noise-floor.js";
export type { SpotsOptions, SpotsStage } from "./spots/options.js";
export { type SpotsResult, type SpotsTable, spots } from "./spots/spots.js";
