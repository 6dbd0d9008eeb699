export { view } from "#viewer/view";
export type { LayerSummary } from "./html/page.js";
export type { Colormap } from "./html/scene.js";
export type { ViewLayer, ViewSource } from "./html/sources.js";
export type { ViewOptions, ViewResult } from "./view.js";
