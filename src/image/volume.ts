/** Image kernels are written for three axes; 1D and 2D images get leading axes of length 1. */
import type { NDArray } from "../array/ndarray.js";
import type { Demands } from "../array/workspace.js";
import type { Thread } from "../compiler/language.js";
import type { DType } from "../dtype.js";
import { padTo3D, type Shape } from "../shape.js";

export const IMAGE: Demands = { ranks: [1, 3] };

/** Where a part lies in its image. */
export interface Placement {
  readonly start: readonly number[];
  readonly whole: Shape;
}

export function asVolume<D extends DType>(image: NDArray<D>): NDArray<D> {
  return image.reshape(padTo3D(image.shape, 1));
}

/** The names of an image's axes, as they end the names of table columns. */
export function axisNames(ndim: number): ("z" | "y" | "x")[] {
  return (["z", "y", "x"] as const).slice(3 - ndim);
}

/** Kernel helper: the z, y and x of a flat index. */
export function unravel(_k: Thread, i: number, [, height, width]: readonly number[]): [number, number, number] {
  const row = (i / width) | 0;
  const z = (row / height) | 0;
  return [z, row - z * height, i - row * width];
}

/** Kernel helper: the flat index of z, y and x. */
export function ravelIndex(_k: Thread, [z, y, x]: readonly number[], [, height, width]: readonly number[]): number {
  return (z * height + y) * width + x;
}
