/** Sums, products and counts. */
import {
  type ComplexType,
  type DType,
  type FloatType,
  isComplex,
  isInexact,
  partType,
  type RealType,
} from "../../dtype.js";
import type { NDArray } from "../ndarray.js";
import { asPreciseAs } from "../promotion.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import { addStates, keepState, type Parts, type Reducer, type ReducerThread, stateType } from "./reducer.js";
import { type ReduceOptions, reduce, reductionOf, requireWorkingType } from "./reduction.js";

/** The options of `sum`, `prod` and `mean`. */
export interface SumOptions<D extends DType = DType, Out extends DType = D> extends ReduceOptions<Out> {
  /** What the elements are converted to, and the result's dtype. */
  dtype?: D;
}

/** `summedType`, for the editor. */
export type Summed<D extends DType> = D extends FloatType | ComplexType
  ? D
  : D extends `u${string}`
    ? "uint64"
    : "int64";

export function summedType(dtype: DType): DType {
  return isInexact(dtype) ? dtype : dtype.startsWith("u") ? "uint64" : "int64";
}

function convertParts(k: ReducerThread, element: Parts): Parts {
  return k.reducer.identity.map((_, part) => (part < element.length ? k.cast(k.reducer.type, element[part]) : 0));
}

function multiplyStates(_k: ReducerThread, a: Parts, b: Parts): Parts {
  return a.length === 1 ? [a[0] * b[0]] : [a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]];
}

export function summing(dtype: DType): Reducer {
  const type = partType(dtype);
  const identity = isComplex(dtype) ? [0, 0] : [0];
  const stateTypes = identity.map(() => stateType(type));
  return { name: "sum", type, stateTypes, identity, lift: convertParts, merge: addStates, finish: keepState };
}

function multiplying(dtype: DType): Reducer {
  const adding = summing(dtype);
  return { ...adding, name: "prod", identity: adding.identity.with(0, 1), merge: multiplyStates };
}

function accumulate<Out extends DType>(
  operation: string,
  reducerFor: (dtype: DType) => Reducer,
  a: NDArray,
  options: SumOptions,
): NDArray<Out> {
  using work = new Workspace(operation);
  const reduction = reductionOf(work, work.view("a", a, ANY_ARRAY), options, ["dtype", "out"]);
  const dtype = requireWorkingType(
    work,
    reduction.source,
    options.dtype ?? asPreciseAs(options.out, summedType(a.dtype)),
  );
  return reduce(work, reduction, dtype, reducerFor(dtype));
}

/**
 * The sum, which is 0 for no elements. Integers are summed in 64 bits. Floats are summed as a tree, so the error hardly
 * grows with their number.
 */
export function sum<A extends DType, D extends DType = Summed<A>, Out extends DType = D>(
  a: NDArray<A>,
  options: SumOptions<D, Out> = {},
): NDArray<NoInfer<Out>> {
  return accumulate("sum", summing, a, options);
}

/** The product, which is 1 for no elements. Integers are multiplied in 64 bits, and wrap around. */
export function prod<A extends DType, D extends DType = Summed<A>, Out extends DType = D>(
  a: NDArray<A>,
  options: SumOptions<D, Out> = {},
): NDArray<NoInfer<Out>> {
  return accumulate("prod", multiplying, a, options);
}

function countIfNonzero(k: ReducerThread, [re, im = 0]: Parts): Parts {
  return [k.int32(re !== 0 || im !== 0)];
}

function countTruths<Out extends DType>(
  operation: string,
  dtype: RealType,
  reducerFor: (dtype: DType) => Reducer,
  a: NDArray,
  options: ReduceOptions,
): NDArray<Out> {
  using work = new Workspace(operation);
  const reduction = reductionOf(work, work.view("a", a, ANY_ARRAY), options, ["out"]);
  return reduce(work, reduction, dtype, { ...reducerFor(dtype), name: operation, lift: countIfNonzero });
}

/** How many elements are not zero. NaN counts as one of them. */
export function countNonzero<Out extends DType = "int32">(
  a: NDArray,
  options: ReduceOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  return countTruths("countNonzero", "int32", summing, a, options);
}

/** Whether any element is not zero. */
export function any<Out extends DType = "bool">(a: NDArray, options: ReduceOptions<Out> = {}): NDArray<NoInfer<Out>> {
  return countTruths("any", "bool", summing, a, options);
}

/** Whether no element is zero. */
export function all<Out extends DType = "bool">(a: NDArray, options: ReduceOptions<Out> = {}): NDArray<NoInfer<Out>> {
  return countTruths("all", "bool", multiplying, a, options);
}
