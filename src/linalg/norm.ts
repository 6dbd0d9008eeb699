import { NOT_NAN, requireAxes, requireChoice, requireNumber } from "../array/arguments.js";
import { abs, power } from "../array/elementwise/arithmetic.js";
import type { NDArray } from "../array/ndarray.js";
import { inexactType, type RealOf, realTypeOf } from "../array/promotion.js";
import { max, min } from "../array/reduce/extremes.js";
import { runReducer } from "../array/reduce/passes.js";
import type { Parts, ReducerThread } from "../array/reduce/reducer.js";
import { type AxisOptions, reductionOf } from "../array/reduce/reduction.js";
import { countNonzero, sum, summing } from "../array/reduce/sums.js";
import type { View } from "../array/view.js";
import { ANY_ARRAY, Workspace } from "../array/workspace.js";
import { type DType, isInexact } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { describeShape } from "../shape.js";
import { handOut } from "./arguments.js";
import { decomposeSingular } from "./spectral/singular.js";
import { Verdict } from "./verdict.js";

const MATRIX_ORDERS = ["fro", "nuc", 1, -1, 2, -2, Infinity, -Infinity] as const;

/** The options of `norm`. */
export interface NormOptions extends AxisOptions {
  /** Any number for vectors. For matrices "fro", "nuc", ±1, ±2 or ±Infinity. Default the root of the sum of squares. */
  ord?: number | "fro" | "nuc";
}

function squareParts(k: ReducerThread, element: Parts): Parts {
  const parts = element.map((part) => k.cast(k.reducer.type, part));
  return [k.dot(parts, parts)];
}

function takeRoot(_k: ReducerThread, [squares]: Parts): Parts {
  return [Math.sqrt(squares)];
}

/** One pass, since it is what most calls ask for. */
function euclidean(work: Workspace, source: View, axes: readonly number[]): NDArray {
  const dtype = realTypeOf(source);
  const lengths = work.empty(
    source.shape.filter((_, axis) => !axes.includes(axis)),
    dtype,
  );
  const reducer = { ...summing(dtype), name: "norm", lift: squareParts, finish: takeRoot };
  runReducer(work, reducer, { source, axes, target: lengths.viewFor(work.operation) });
  return lengths;
}

/** As in NumPy, the greatest of no sizes is 0, and the least is an error. */
function extremeOf(work: Workspace, sizes: NDArray, ord: number): NDArray {
  if (sizes.shape.at(-1) !== 0) return (ord > 0 ? max : min)(sizes, { axis: -1 });
  if (ord > 0) return sum(sizes, { axis: -1 });
  throw new ArgumentError(work.operation, { argument: "a", expected: `not empty, for ord ${ord}`, received: "empty" });
}

function sizesOf(work: Workspace, view: View): NDArray {
  const array = work.plain(view);
  return abs(isInexact(view.dtype) ? array : array.astype(inexactType(view.dtype)));
}

/** Along the last axis. */
function ofVectors(work: Workspace, view: View, ord: number): NDArray {
  const sizes = sizesOf(work, view);
  if (ord === 0) return countNonzero(sizes, { axis: -1 }).astype(sizes.dtype);
  if (ord === 1) return sum(sizes, { axis: -1 });
  if (!Number.isFinite(ord)) return extremeOf(work, sizes, ord);
  return power(sum(power(sizes, ord, { out: sizes }), { axis: -1 }), 1 / ord);
}

/** Over the last two axes. */
function ofMatrices(work: Workspace, view: View, ord: number | "nuc"): NDArray {
  if (ord !== "nuc" && Math.abs(ord) !== 2) {
    return extremeOf(work, sum(sizesOf(work, view), { axis: Math.abs(ord) === 1 ? -2 : -1 }), ord);
  }
  const { values } = decomposeSingular(work, view, "none", new Verdict(work, view.shape.slice(0, -2)));
  return ord === "nuc" ? sum(values, { axis: -1 }) : extremeOf(work, values, ord);
}

/** NumPy's `norm`: of vectors along one axis, or of matrices over two. Where there is NaN, so is the result. */
export function norm<A extends DType>(a: NDArray<A>, options: NormOptions = {}): NDArray<RealOf<A>> {
  using work = new Workspace("norm");
  const { operation } = work;
  const { source, axes, keptAxes, shape } = reductionOf(work, work.view("a", a, ANY_ARRAY), options, ["ord"]);
  const { ord, axis } = options;
  const isOfAll = (ord ?? axis ?? undefined) === undefined;
  if (!isOfAll && axes.length !== 1 && axes.length !== 2) {
    throw new ArgumentError(operation, {
      argument: "axis",
      expected: `one axis or two, for an array of shape ${describeShape(source.shape)}`,
      received: describeValue(axis),
    });
  }
  // The order of a matrix's axes tells its rows from its columns.
  const last = source.transposed([...keptAxes, ...requireAxes(operation, axis ?? axes, a.ndim)]);
  let result: NDArray | undefined;
  if (axes.length === 1) {
    const order = requireNumber(operation, "ord", ord ?? 2, { ...NOT_NAN, expected: "a number, for vectors" });
    if (order !== 2) result = ofVectors(work, last, order);
  } else {
    const order = requireChoice(operation, "ord", ord ?? "fro", MATRIX_ORDERS);
    if (order !== "fro") result = ofMatrices(work, last, order);
  }
  return handOut(work, result ?? euclidean(work, source, axes), shape);
}
