import type { Shape } from "../../shape.js";

/** The axis along which a volume is a single slice, or -1. The slice's two faces are not its edge, or all of it would be. */
export function sliceAxis(shape: Shape): number {
  return shape.length === 3 ? shape.indexOf(1) : -1;
}
