/** The arguments that all reductions share. */
import { type DType, isComplex } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { describeShape, type Shape, sizeOf } from "../../shape.js";
import { requireAxes, requireBoolean, requireDType, requireOptions } from "../arguments.js";
import type { NDArray } from "../ndarray.js";
import { writeResult } from "../output.js";
import { losesImaginaryPart } from "../promotion.js";
import type { View } from "../view.js";
import type { Workspace } from "../workspace.js";
import { type Job, runReducer } from "./passes.js";
import type { Reducer } from "./reducer.js";

/** Which axes a reduction takes. */
export interface AxisOptions {
  /** The axis or axes to reduce. Default all. */
  axis?: number | readonly number[] | null;
  /** Whether they stay in the result, with length 1. Default false. */
  keepdims?: boolean;
}

/** The options of reductions. */
export interface ReduceOptions<Out extends DType = DType> extends AxisOptions {
  /** Receives the result, and is returned. */
  out?: NDArray<Out>;
}

export interface Reduction {
  readonly source: View;
  /** Ascending. */
  readonly axes: readonly number[];
  readonly keptAxes: readonly number[];
  /** How many elements go into each result. */
  readonly count: number;
  /** That of the result. */
  readonly shape: Shape;
  readonly out: NDArray | undefined;
}

/** `known` has the names of the options beyond `axis` and `keepdims`. */
export function reductionOf(
  { operation }: Workspace,
  source: View,
  options: ReduceOptions,
  known: string[],
): Reduction {
  requireOptions(operation, options, ["axis", "keepdims", ...known]);
  const all = source.shape.map((_, axis) => axis);
  const axes = requireAxes(operation, options.axis ?? all, all.length).sort((a, b) => a - b);
  const keptAxes = all.filter((axis) => !axes.includes(axis));
  const keepdims = requireBoolean(operation, "keepdims", options.keepdims ?? false);
  const shape = (keepdims ? all : keptAxes).map((axis) => (axes.includes(axis) ? 1 : source.shape[axis]));
  return { source, axes, keptAxes, count: sizeOf(axes.map((axis) => source.shape[axis])), shape, out: options.out };
}

/** For a reduction that has no result for no elements. */
export function requireElements(operation: string, { source, count }: Reduction): void {
  if (count > 0) return;
  throw new ArgumentError(operation, {
    argument: "a",
    expected: "an array with elements along the reduced axes",
    received: `of shape ${describeShape(source.shape)}`,
    remedy: "Check its size first.",
  });
}

/** A `dtype` option to which the elements are converted. */
export function requireWorkingType({ operation }: Workspace, source: View, value: unknown): DType {
  const dtype = requireDType(operation, value);
  if (isComplex(source.dtype) && !isComplex(dtype)) throw losesImaginaryPart(operation, "a", dtype);
  return dtype;
}

/** Queues the reduction, and hands out its result. */
export function reduce<Out extends DType>(
  work: Workspace,
  { source, axes, keptAxes, shape, out }: Reduction,
  dtype: DType,
  reducer: Reducer,
  extras?: Pick<Job, "centres" | "ddof">,
): NDArray<Out> {
  return writeResult(work, { out, shape, dtype, inputs: [source] }, (result) => {
    const target = shape.length === keptAxes.length ? result : result.transposed(keptAxes);
    runReducer(work, reducer, { source, axes, target, ...extras });
  });
}
