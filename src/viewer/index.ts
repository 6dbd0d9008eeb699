export { view } from "#viewer/view";
export type {} from "../ambient.js";
export type { LayerSummary } from "./html/page.js";
export type { Colormap } from "./html/scene.js";
export type { ViewLayer, ViewSource } from "./html/sources.js";
export type { ViewOptions, ViewResult } from "./view.js";
