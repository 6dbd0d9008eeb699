/** The pseudo-inverse in factors, from the SVD. */
import { NOT_NEGATIVE, requireNumber, requireOptions } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { max } from "../../array/reduce/extremes.js";
import type { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import type { Float, In, Out } from "../../compiler/language.js";
import { type FloatType, partType } from "../../dtype.js";
import { columnGains, raiseColumns } from "../balance.js";
import { Matrix, matrixKernel } from "../matrix.js";
import type { Matrices, Reals } from "../scalars.js";
import type { Verdict } from "../verdict.js";
import { decomposeSingular } from "./singular.js";

/** Lines whose sizes are within this factor gain too little from balancing to pay for two more decompositions. */
const MOST_UNBALANCED = 16;

/** The options of `lstsq` and `pinv`. */
export interface RcondOptions {
  /** Singular values up to this share of the largest count as 0. By default, those that are only rounding error do. */
  rcond?: number;
}

const countRanks = matrixKernel(function countRanks(k, values: Reals, rcond: Float, ranks: Out<"int32">) {
  const [matrix] = k.index;
  let rank = 0;
  while (rank < values.shape[1] && values.get(matrix, rank) > rcond * values.get(matrix, 0)) rank++;
  ranks[matrix] = rank;
});

/** The shortest solution of a deficient system depends on the units, which must then stay. */
const dropGains = matrixKernel(function dropGains(k, ranks: In<"int32">, gains: Reals) {
  const [matrix, line] = k.index;
  if (ranks[matrix] < gains.shape[1]) gains.set(matrix, line, 1);
});

const divideRows = matrixKernel(function divideRows(k, rows: Matrices, values: Reals, ranks: Out<"int32">) {
  const [matrix, row, column] = k.index;
  const quotient = k.over(rows.get(matrix, row, column), values.get(matrix, row));
  rows.set(matrix, row, column, row < ranks[matrix] ? quotient : k.asElement(rows.dtype, 0));
});

/** NumPy's rule is too coarse for single precision: with a million rows, it would drop values of a tenth of the largest. */
function defaultRcond({ shape, dtype }: View): number {
  const sides = shape.slice(-2);
  const noise = 8 * Math.sqrt(Math.min(...sides));
  return partType(dtype) === "float64" ? 2 ** -52 * Math.max(noise, ...sides) : 2 ** -23 * noise;
}

/** The pseudo-inverse is `rightᴴ scaledLeft`. */
export interface Inverse {
  readonly right: Matrix;
  readonly scaledLeft: Matrix;
  readonly values: NDArray<FloatType>;
  readonly ranks: NDArray<"int32">;
}

function ranksOf(work: Workspace, values: NDArray<FloatType>, rcond: number): NDArray<"int32"> {
  const ranks = work.empty([values.shape[0]], "int32");
  countRanks.launch(ranks.shape, values, rcond, ranks);
  return ranks;
}

function invertAsItIs(work: Workspace, a: View, rcond: number, verdict: Verdict): Inverse {
  const { values, left, right } = decomposeSingular(work, a, "thin", verdict);
  const [ranks, scaledLeft] = [ranksOf(work, values, rcond), Matrix.of(left as NDArray)];
  divideRows.launch(scaledLeft.shape, scaledLeft, values, ranks);
  return { right: Matrix.of(right as NDArray), scaledLeft, values, ranks };
}

/**
 * Of an array of three axes. In single precision, a column of ones beside one of squares would fall below any cut that is
 * above the rounding. So by default a matrix counts as of full rank if it is once its shorter side is balanced.
 */
export async function invert(
  work: Workspace,
  matrices: NDArray,
  options: RcondOptions,
  verdict: Verdict,
): Promise<Inverse> {
  requireOptions(work.operation, options, ["rcond"]);
  const a = matrices.viewFor(work.operation);
  const rcond = requireNumber(work.operation, "rcond", options.rcond ?? defaultRcond(a), NOT_NEGATIVE);
  if (options.rcond !== undefined || a.size === 0) return invertAsItIs(work, a, rcond, verdict);
  const isWide = a.shape[1] < a.shape[2];
  const gains = columnGains(work, isWide ? matrices.transpose(0, 2, 1) : matrices);
  if ((await max(gains).item()) <= MOST_UNBALANCED) return invertAsItIs(work, a, rcond, verdict);

  const balanced = (): Matrix => {
    const copy = Matrix.of(work.copy(a));
    raiseColumns(isWide ? copy.T : copy, gains);
    return copy;
  };
  const valuesOf = (view: View): NDArray<FloatType> => decomposeSingular(work, view, "none", verdict).values;
  dropGains.launch(gains.shape, ranksOf(work, valuesOf(balanced()), rcond), gains);
  const inverse = invertAsItIs(work, balanced(), rcond, verdict);
  raiseColumns(isWide ? inverse.scaledLeft : inverse.right, gains);
  return { ...inverse, values: valuesOf(a) };
}
