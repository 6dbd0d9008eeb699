import type { DType, TypedArray } from "../dtype.js";

/** An image in ordinary memory, with what its file says about it. */
export interface HostImage {
  /** The values in C order: the last axis runs fastest. */
  data: TypedArray;
  /** The length of each of `axes`. */
  shape: number[];
  /** The type of the values. */
  dtype: DType;
  /** A letter per axis: Z, Y, X, T (time), C (channel), S (colour sample) or Q (unknown). */
  axes: string;
  /** The voxel size along each spatial axis present, in z, y, x order; undefined without a calibration. */
  spacing: number[] | undefined;
  /** The unit of `spacing`. */
  unit: string | undefined;
  /** There if the file says that the values stand for `slope * value + intercept`, and that was not applied. */
  scaling?: { slope: number; intercept: number };
  /** There if the reader has something to tell, such as what it left unread. */
  notes?: string[];
}

/** The letters among Z, Y and X that `axes` has, in the order of `spacing`. */
export function spatialAxes(axes: string): string[] {
  return [..."ZYX"].filter((axis) => axes.includes(axis));
}

/** Axes for an array that comes without names: "X", "YX", "ZYX", "QZYX" and so on. */
export function defaultAxes(rank: number): string {
  return "ZYX".slice(Math.max(3 - rank, 0)).padStart(rank, "Q");
}

/** The length of the named axis, or 1 if the image lacks it. */
export function axisLength({ shape, axes }: Pick<HostImage, "shape" | "axes">, axis: string): number {
  return shape[axes.indexOf(axis)] ?? 1;
}

/** The voxel size along the named axis, if the image has both that axis and a calibration. */
export function axisSpacing({ axes, spacing }: Pick<HostImage, "axes" | "spacing">, axis: string): number | undefined {
  return spacing?.[spatialAxes(axes).indexOf(axis)];
}
