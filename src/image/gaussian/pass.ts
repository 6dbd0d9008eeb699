import type { NDArray } from "../../array/ndarray.js";
import type { FloatType } from "../../dtype.js";
import { type Shape, sizeOf } from "../../shape.js";
import type { BorderMode } from "../border.js";

export interface Border {
  readonly mode: BorderMode;
  readonly cval: number;
}

/** One trip through memory, which filters along one axis or several. Both arrays are volumes. */
export interface Pass {
  readonly worksInPlace: boolean;
  run(source: NDArray, target: NDArray<FloatType>): void;
}

/** A volume as lines along one axis: [blocks of lines, samples per line, lines per block and distance between samples]. */
export function linesAlong(shape: Shape, axis: number): [outer: number, length: number, inner: number] {
  return [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))];
}
