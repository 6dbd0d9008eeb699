import { requireOptions } from "../array/arguments.js";
import { multiply as multiplyElements } from "../array/elementwise/arithmetic.js";
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { asPreciseAs, type Promoted, promoteTypes } from "../array/promotion.js";
import type { View } from "../array/view.js";
import { ANY_ARRAY, Workspace } from "../array/workspace.js";
import { type DType, isInexact } from "../dtype.js";
import { type Shape, sizeOf } from "../shape.js";
import { asBatch, joinBatches, requireMatrices, requireRows } from "./arguments.js";
import { Matrix } from "./matrix.js";
import { multiply } from "./product/multiply.js";
import { multiplyIntegers } from "./product/thin.js";

/** The options of `matmul` and `dot`. */
export interface MatmulOptions<Out extends DType = DType> {
  /** An array of the result's shape to write into. It may be one of the factors. */
  out?: NDArray<Out>;
}

/** `left` and `right` have at least two axes, and `shape` is that of the result as the caller sees it. */
function product(
  work: Workspace,
  left: View,
  right: View,
  batch: Shape,
  shape: Shape,
  out: NDArray | undefined,
): NDArray {
  const dtype = asPreciseAs(out, promoteTypes(left.dtype, right.dtype));
  const result = work.output(out, shape, dtype);
  const target = result.viewFor(work.operation);
  if (target.size === 0) return work.result(result);
  let [a, b] = [left, right].map((factor) => asBatch(work, factor, batch, dtype));
  // With one right factor for the whole batch, the left ones are one tall matrix.
  const stacked = b.strides[0] === 0 && a.reshaped([1, a.batch * a.rows, a.columns]);
  if (stacked) [a, b] = [Matrix.of(stacked), b.pick(0)];

  const isDirect = target.isContiguous && target.dtype === dtype && !target.mayOverlap(a) && !target.mayOverlap(b);
  const staging = isDirect ? target : work.empty(shape, dtype).viewFor(work.operation);
  const c = Matrix.of(staging.with([a.batch, a.rows, b.columns]));
  if (isInexact(dtype)) multiply(work, c, a, b);
  else multiplyIntegers.launch(c.shape, a, b, c);
  if (!isDirect) copyElements(target, staging);
  return work.result(result);
}

/** Both factors, with a vector on the left as a row and one on the right as a column. */
function asMatrices(operation: string, a: View, b: View): [View, View] {
  const left = a.shape.length === 1 ? a.with([1, a.size], [0, a.strides[0]]) : a;
  return [left, requireRows(operation, a.shape, b, a.shape[a.shape.length - 1])];
}

/** NumPy's `matmul`: the last two axes are matrices and the others broadcast. A vector's axis is left out of the result. */
export function matmul<A extends DType, B extends DType, Out extends DType = Promoted<A, B>>(
  a: NDArray<A>,
  b: NDArray<B>,
  options: MatmulOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  using work = new Workspace("matmul");
  const { operation } = work;
  const [first, second] = [requireMatrices(work, "a", a, 1), requireMatrices(work, "b", b, 1)];
  requireOptions(operation, options, ["out"]);
  const [left, right] = asMatrices(operation, first, second);
  const batch = joinBatches(operation, first.shape, second.shape);
  const shape = [...batch, ...first.shape.slice(-2, -1), ...(b.ndim > 1 ? second.shape.slice(-1) : [])];
  return product(work, left, right, batch, shape, options.out) as NDArray<Out>;
}

/**
 * NumPy's `dot`: sums over the last axis of `a` and the second last, or only, one of `b`, for every pair of their other
 * indices. Nothing is conjugated.
 */
export function dot<A extends DType, B extends DType, Out extends DType = Promoted<A, B>>(
  a: NDArray<A>,
  b: NDArray<B>,
  options: MatmulOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  using work = new Workspace("dot");
  const { operation } = work;
  const [first, second] = [work.view("a", a, ANY_ARRAY), work.view("b", b, ANY_ARRAY)];
  requireOptions(operation, options, ["out"]);
  if (a.ndim === 0 || b.ndim === 0) return multiplyElements(a as NDArray, b as NDArray, options) as NDArray<Out>;
  const [left, right] = asMatrices(operation, first, second);
  const summed = right.shape.length - 2;
  const others = [...right.shape.keys()].filter((axis) => axis !== summed);
  const kept = [first.shape.slice(0, -1), b.ndim > 1 ? others.map((axis) => right.shape[axis]) : []];
  const flattened = (view: View, shape: Shape): View =>
    view.reshaped(shape) ?? work.copy(view).viewFor(operation).with(shape);
  const rows = flattened(left, [sizeOf(kept[0]), right.shape[summed]]);
  const columns = flattened(right.transposed([summed, ...others]), [right.shape[summed], sizeOf(kept[1])]);
  return product(work, rows, columns, [], kept.flat(), options.out) as NDArray<Out>;
}
