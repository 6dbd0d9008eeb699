/** Order statistics. The device sorts, and the host works out which ranks to look at. */
import type { In, Out } from "../../compiler/language.js";
import { type DType, dtypeOf, isFloat } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { sizeOf } from "../../shape.js";
import { isListOf, requireChoice } from "../arguments.js";
import { copyElements } from "../elementwise/map.js";
import { libraryKernel } from "../kernel.js";
import type { NDArray } from "../ndarray.js";
import { sort } from "../order/sort.js";
import { type Inexact, inexactType } from "../promotion.js";
import { type AxisOptions, reductionOf, requireElements } from "../reduce/reduction.js";
import { Workspace } from "../workspace.js";

/** The rank to take, from the one that lies exactly at the quantile. */
const METHODS = {
  linear: (rank: number): number => rank,
  lower: Math.floor,
  higher: Math.ceil,
  nearest: (rank: number): number => (rank % 2 === 0.5 ? Math.floor(rank) : Math.round(rank)),
  midpoint: (rank: number): number => (Math.floor(rank) + Math.ceil(rank)) / 2,
};

/** What stands for a quantile between two elements, by NumPy's names. "nearest" gives ties to the even rank. */
export type QuantileMethod = keyof typeof METHODS;

/** The options of `quantile` and `percentile`. */
export interface QuantileOptions<Method extends QuantileMethod = QuantileMethod> extends AxisOptions {
  /** What to give for a quantile that lies between two elements. Default "linear". */
  method?: Method;
}

type Picked<D extends DType, Method> = Method extends "linear" | "midpoint" ? Inexact<D> : D;

const pickRanks = libraryKernel(
  function pickRanks(k, sorted: In<DType, 2>, ranks: In<"int32">, fractions: In, target: Out) {
    const [quantile, row] = k.index;
    const at = (rank: number): number => k.cast(target.dtype, sorted.get(row, rank));
    let value = at(ranks[quantile]);
    const fraction = fractions[quantile];
    if (k.interpolates && fraction > 0) {
      const next = at(ranks[quantile] + 1);
      const gap = next - value;
      // NumPy's two formulas are exact at both ends, but would turn an infinity into NaN.
      if (Math.abs(gap) < Infinity) value = fraction < 0.5 ? value + gap * fraction : next - gap * (1 - fraction);
      else value = value * (1 - fraction) + next * fraction;
    }
    const last = at(sorted.shape[1] - 1);
    target[quantile * sorted.shape[0] + row] = k.isNaN(last) ? last : value;
  },
  { constants: { interpolates: false } },
);

/** `whole` is the `q` that stands for the greatest element. */
function findQuantiles<D extends DType>(
  operation: string,
  a: NDArray,
  q: unknown,
  whole: number,
  options: QuantileOptions,
): NDArray<D> {
  using work = new Workspace(operation);
  const reduction = reductionOf(work, work.view("a", a), options, operation === "median" ? [] : ["method"]);
  const { source, axes, keptAxes, count, shape } = reduction;
  const method = requireChoice(operation, "method", options.method ?? "linear", Object.keys(METHODS)) as QuantileMethod;
  const list = dtypeOf(q) ? [...(q as Float64Array)] : typeof q === "number" ? [q] : q;
  if (!isListOf(list, (item) => item >= 0 && item <= whole)) {
    const expected = `a number from 0 to ${whole}, or a list of them`;
    const remedy = "quantile() takes fractions, and percentile() percent.";
    throw new ArgumentError(operation, { argument: "q", expected, received: describeValue(q), remedy });
  }

  const interpolates = method === "linear" || method === "midpoint";
  const dtype = interpolates ? inexactType(a.dtype) : a.dtype;
  if (!isFloat(dtype)) requireElements(operation, reduction);
  const result = work.empty(typeof q === "number" ? shape : [list.length, ...shape], dtype as D);
  if (count === 0) {
    copyElements(result.viewFor(operation), Number.NaN);
  } else {
    const rows = sizeOf(shape);
    const sorted = sort(work.plain(source.transposed([...keptAxes, ...axes])).reshape([rows, count]));
    const exact = list.map((item) => METHODS[method]((count - 1) * (item / whole)));
    const fractions = work.upload(
      exact.map((rank) => rank % 1),
      inexactType(dtype),
    );
    const ranks = work.upload(exact.map(Math.floor), "int32");
    pickRanks.with({ interpolates }).launch([list.length, rows], sorted, ranks, fractions, result);
  }
  return work.result(result);
}

/**
 * The value below which the fraction `q` of the elements lie. A list of fractions adds a first axis. Any NaN among the
 * elements gives NaN.
 */
export function quantile<A extends DType, Method extends QuantileMethod = "linear">(
  a: NDArray<A>,
  q: number | ArrayLike<number>,
  options: QuantileOptions<Method> = {},
): NDArray<NoInfer<Picked<A, Method>>> {
  return findQuantiles("quantile", a, q, 1, options);
}

/** As `quantile`, with `q` from 0 to 100. */
export function percentile<A extends DType, Method extends QuantileMethod = "linear">(
  a: NDArray<A>,
  q: number | ArrayLike<number>,
  options: QuantileOptions<Method> = {},
): NDArray<NoInfer<Picked<A, Method>>> {
  return findQuantiles("percentile", a, q, 100, options);
}

/** The middle element, or the mean of the two in the middle. Integers give float32, and any NaN gives NaN. */
export function median<A extends DType>(a: NDArray<A>, options: AxisOptions = {}): NDArray<Inexact<A>> {
  return findQuantiles("median", a, 0.5, 1, options);
}
