export type { ViewLayer, ViewSource } from "./html/sources.js";
export { type ViewOptions, type ViewResult, view } from "./view.js";
