import { NOT_NEGATIVE, requireBoolean, requireNumber, requireOptions } from "../array/arguments.js";
import { subtract } from "../array/elementwise/arithmetic.js";
import { copyElements } from "../array/elementwise/map.js";
import type { NDArray } from "../array/ndarray.js";
import { type Inexact, inexactType, type Promoted, promoteTypes } from "../array/promotion.js";
import { mean } from "../array/reduce/moments.js";
import type { View } from "../array/view.js";
import { Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { describeShape, sameShape, sizeOf } from "../shape.js";
import { handOut, requireMatrices, transposed } from "./arguments.js";
import { Matrix } from "./matrix.js";
import { completeHermitian } from "./patterns.js";
import { multiply } from "./product/multiply.js";

/** The options of `cov`. */
export interface CovOptions<Y extends DType = DType> {
  /** More variables, with the same observations. */
  y?: NDArray<Y>;
  /** Whether each row is a variable. Default true. With false, each row is an observation. */
  rowvar?: boolean;
  /** Whether the default of `ddof` is 0, and not 1. Default false. */
  bias?: boolean;
  /** The divisor is the number of observations less this. */
  ddof?: number;
}

/** A row for each variable. */
function variablesIn(work: Workspace, argument: string, array: NDArray, rowvar: boolean): View {
  const view = requireMatrices(work, argument, array, 1);
  if (view.shape.length === 1) return view.broadcast([1, view.size]);
  return rowvar ? view : transposed(view);
}

/** The covariance matrix of the variables in each matrix. That of a single variable has no axes, as in NumPy. */
export function cov<M extends DType, Y extends DType = M>(
  m: NDArray<M>,
  options: CovOptions<Y> = {},
): NDArray<Inexact<Promoted<M, Y>>> {
  using work = new Workspace("cov");
  const { operation } = work;
  requireOptions(operation, options, ["y", "rowvar", "bias", "ddof"]);
  const rowvar = requireBoolean(operation, "rowvar", options.rowvar ?? true);
  const bias = requireBoolean(operation, "bias", options.bias ?? false);
  const ddof = requireNumber(operation, "ddof", options.ddof ?? (bias ? 0 : 1), NOT_NEGATIVE);
  const first = variablesIn(work, "m", m, rowvar);
  const second =
    options.y === undefined ? first.sliced(first.shape.length - 2, 0, 0) : variablesIn(work, "y", options.y, rowvar);
  if (!sameShape(first.shape.with(-2, 0), second.shape.with(-2, 0))) {
    throw new ArgumentError(operation, {
      argument: "y",
      expected: `an array with the observations and leading axes of \`m\`, which is of shape ${describeShape(m.shape)}`,
      received: `of shape ${describeShape((options.y as NDArray).shape)}`,
    });
  }

  const [batch, [own, observations]] = [first.shape.slice(0, -2), first.shape.slice(-2)];
  const variables = own + second.shape[batch.length];
  const centred = work.empty(
    [sizeOf(batch), variables, observations],
    inexactType(promoteTypes(first.dtype, second.dtype)),
  );
  const all = centred.viewFor(operation).with([...batch, variables, observations]);
  copyElements(all.sliced(batch.length, 0, own), first);
  copyElements(all.sliced(batch.length, own, variables - own), second);
  // The second pass takes off the rounding of the first mean, which matters far from 0.
  for (let pass = 0; pass < 2; pass++) subtract(centred, mean(centred, { axis: 2, keepdims: true }), { out: centred });
  const result = work.empty([sizeOf(batch), variables, variables], centred.dtype);
  const rows = Matrix.of(centred);
  multiply(work, Matrix.of(result), rows, rows.H, { factor: 1 / Math.max(observations - ddof, 0) });
  completeHermitian(Matrix.of(result));
  return handOut(work, result, variables === 1 && batch.length === 0 ? [] : [...batch, variables, variables]);
}
