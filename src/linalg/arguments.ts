/** The shapes that the functions take, and their way from any number of leading axes to one batch. */
import { joinShapes } from "../array/elementwise/align.js";
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import type { View } from "../array/view.js";
import { ANY_ARRAY, type Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { describeShape, type Shape, sizeOf } from "../shape.js";
import { Matrix } from "./matrix.js";

export function requireMatrices(work: Workspace, argument: string, array: NDArray, least: 1 | 2): View {
  const view = work.view(argument, array, ANY_ARRAY);
  if (view.shape.length >= least) return view;
  throw new ArgumentError(work.operation, {
    argument,
    expected: `${least === 1 ? "a vector, " : ""}a matrix or a stack of matrices`,
    received: `of shape ${describeShape(view.shape)}`,
  });
}

export function requireSquare(work: Workspace, array: NDArray): View {
  const view = requireMatrices(work, "a", array, 2);
  if (view.shape.at(-1) === view.shape.at(-2)) return view;
  throw new ArgumentError(work.operation, {
    argument: "a",
    expected: "square in its last two axes",
    received: `of shape ${describeShape(view.shape)}`,
    remedy: ["solve", "inv"].includes(work.operation) ? "lstsq() and pinv() take any shape." : undefined,
  });
}

function mismatch(operation: string, a: Shape, b: Shape, demand: string): ArgumentError {
  const expected = `an array with ${demand}, to go with \`a\` of shape ${describeShape(a)}`;
  return new ArgumentError(operation, { argument: "b", expected, received: `of shape ${describeShape(b)}` });
}

/** The leading axes of two stacks, broadcast together. */
export function joinBatches(operation: string, a: Shape, b: Shape): Shape {
  const batch = joinShapes(a.slice(0, -2), b.slice(0, -2));
  if (batch) return batch;
  throw mismatch(operation, a, b, "leading axes that broadcast");
}

/** A copy in C order of a view of two or more axes, broadcast over the leading axes `batch`. */
export function copyAsBatch(work: Workspace, view: View, batch: Shape, dtype: DType): NDArray {
  const sides = view.shape.slice(-2);
  const copy = work.empty([sizeOf(batch), ...sides], dtype);
  copyElements(copy.viewFor(work.operation).with([...batch, ...sides]), view);
  return copy;
}

/** As `copyAsBatch`, but where strides can do it, the view itself. It is not to be written to. */
export function asBatch(work: Workspace, view: View, batch: Shape, dtype: DType): Matrix {
  const sides = view.shape.slice(-2);
  const own = view.shape.slice(0, -2);
  const converted =
    view.dtype === dtype ? view : copyAsBatch(work, view, own, dtype).viewFor(work.operation).with(view.shape);
  const strided = view.size > 0 && converted.broadcast([...batch, ...sides]).reshaped([sizeOf(batch), ...sides]);
  return Matrix.of(strided || copyAsBatch(work, view, batch, dtype));
}

export function transposed(view: View): View {
  const rank = view.shape.length;
  return view.transposed([...view.shape.keys()].with(rank - 2, rank - 1).with(rank - 1, rank - 2));
}

/** Hands out an array of the workspace under the caller's shape. */
export function handOut<D extends DType>(work: Workspace, array: NDArray, shape: Shape): NDArray<D> {
  return work.result(array.reshape(shape)) as NDArray<D>;
}

/** `b` as matrices of so many rows, a vector being one column. `a` is the shape that it must go with. */
export function requireRows(operation: string, a: Shape, b: View, rows: number): View {
  const isVector = b.shape.length === 1;
  const matrices = isVector ? b.with([b.size, 1], [b.strides[0], 1]) : b;
  if (matrices.shape.at(-2) === rows) return matrices;
  throw mismatch(operation, a, b.shape, `${rows} ${isVector ? "elements" : "rows"}`);
}

/** The right sides of a system. */
export function requireRightSide(work: Workspace, { shape }: View, b: NDArray): View {
  return requireRows(work.operation, shape, requireMatrices(work, "b", b, 1), shape[shape.length - 2]);
}
