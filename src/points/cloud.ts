/** What every operation takes a cloud to be, on the host and in kernels. */
import type { NDArray } from "../array/ndarray.js";
import type { Workspace } from "../array/workspace.js";
import type { Thread, Vector } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape } from "../shape.js";

/** float64 stays, and all else becomes float32. */
export type Coordinate<D extends DType> = D extends "float64" ? "float64" : "float32";

/** An `[n, 3]` argument as a plain array of floats. */
export function borrowCloud<D extends DType>(
  work: Workspace,
  argument: string,
  points: NDArray<D>,
): NDArray<Coordinate<D>> {
  const { shape, dtype } = work.view(argument, points);
  if (shape.length !== 2 || shape[1] !== 3) {
    throw new ArgumentError(work.operation, {
      argument,
      expected: "an array of shape [n, 3]",
      received: `of shape ${describeShape(shape)}`,
      remedy: reshapingRemedy(shape),
    });
  }
  const cloud = work.borrow(argument, points);
  return (dtype === "float32" || dtype === "float64" ? cloud : cloud.astype("float32")) as NDArray<Coordinate<D>>;
}

function reshapingRemedy(shape: readonly number[]): string | undefined {
  if (shape.length === 2 && shape[1] === 2) return "Give points in a plane a third column of zeros, with pad().";
  if (shape.length === 2 && shape[0] === 3) return "If the points are its columns, pass its transpose, T.";
  if (shape.length === 2 && shape[1] > 3) return "Take the three columns of coordinates with slice().";
  return shape.at(-1) === 3 || (shape.length === 1 && shape[0] % 3 === 0) ? "Use reshape(-1, 3)." : undefined;
}

/** Kernel helper: above every squared distance, and finite, since WebGPU need not compute with infinities. */
export function farthest(_k: unknown, dtype: DType): number {
  return dtype === "float64" ? 1e302 : 1e38;
}

/** Kernel helper: false if a coordinate is NaN, infinite or so large that squared distances would overflow. */
export function isPresent(k: Thread, point: Vector, dtype: DType): boolean {
  return point.every((value) => !k.isNaN(value) && Math.abs(value) <= (dtype === "float64" ? 1e150 : 1e18));
}

/** `isPresent` for the point that starts at `first` in host memory. */
export function isPresentAt(positions: Float32Array | Float64Array, first: number): boolean {
  const largest = Math.max(Math.abs(positions[first]), Math.abs(positions[first + 1]), Math.abs(positions[first + 2]));
  return largest <= (positions instanceof Float64Array ? 1e150 : 1e18);
}

/**
 * Kernel helper: the same bits on every device, so that all agree on what is nearer. Each `min` keeps a WebGPU driver
 * from fusing or regrouping the arithmetic around it.
 */
export function squaredLength(_k: Thread, offset: Vector, far: number): number {
  const [x, y, z] = offset.map((part) => Math.min(part * part, far));
  return Math.min(x + y, far) + z;
}

/** The greatest squared distance that counts as within `radius`. */
export function squaredLimit(radius: number, dtype: FloatType): number {
  return Math.min(radius * radius, farthest(undefined, dtype) / 2);
}

export function requirePosition(operation: string, argument: string, value: unknown): [number, number, number] {
  const parts = Array.isArray(value) || ArrayBuffer.isView(value) ? Array.from(value as ArrayLike<number>) : [];
  if (parts.length === 3 && parts.every(Number.isFinite)) return [parts[0], parts[1], parts[2]];
  const expected = "a list of three finite numbers: x, y and z";
  throw new ArgumentError(operation, { argument, expected, received: describeValue(value) });
}
