import type { Int, Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { MAX_ELEMENTS } from "../../shape.js";
import { COUNT, requireDType, requireNumber, requireOptions, wholeFrom } from "../arguments.js";
import type { Device } from "../device.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { type CreateOptions, create } from "./create.js";

/** The options of `device.eye()`. */
export interface EyeOptions<D extends DType = DType> extends CreateOptions<D> {
  /** The number of columns. Default `n`. */
  m?: number;
  /** Which diagonal holds the ones: above the main one if positive. Default 0. */
  k?: number;
}

const markDiagonal = libraryKernel(function markDiagonal(k, target: Out<DType, 2>, diagonal: Int) {
  const [row, column] = k.index;
  target.set(row, column, column - row === diagonal);
});

export function createEye(device: Device, n: number, options: EyeOptions): NDArray {
  requireOptions("eye", options, ["m", "k", "dtype"]);
  const shape = [requireNumber("eye", "n", n, COUNT), requireNumber("eye", "m", options.m ?? n, COUNT)];
  const diagonal = requireNumber("eye", "k", options.k ?? 0, wholeFrom(-MAX_ELEMENTS, MAX_ELEMENTS));
  const dtype = requireDType("eye", options.dtype ?? "float32");
  return create("eye", device, shape, dtype, (target) => markDiagonal.launch(shape, target, diagonal));
}
