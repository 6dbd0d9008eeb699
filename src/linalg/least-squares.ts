/** Least squares and the pseudo-inverse. Both come from the SVD, and so serve any shape and any rank. */
import { NOT_NEGATIVE, requireNumber, requireOptions } from "../array/arguments.js";
import { square } from "../array/elementwise/arithmetic.js";
import type { NDArray } from "../array/ndarray.js";
import { type Inexact, inexactType, type Promoted, promoteTypes } from "../array/promotion.js";
import type { View } from "../array/view.js";
import { Workspace } from "../array/workspace.js";
import type { Float, Out } from "../compiler/language.js";
import { type DType, type FloatType, partType } from "../dtype.js";
import { asBatch, copyAsBatch, handOut, joinBatches, requireAxes, requireRightSide } from "./arguments.js";
import { Matrix, matrixKernel } from "./matrix.js";
import { norm } from "./norm.js";
import { checkFinite, type RealOf } from "./prepare.js";
import { multiply, SUBTRACT } from "./product/multiply.js";
import type { Matrices, Reals } from "./scalars.js";
import { decomposeSingular } from "./spectral/singular.js";
import { Verdict } from "./verdict.js";

export interface RankOptions {
  /** Singular values up to this share of the largest count as 0. The default is just above their rounding errors. */
  rcond?: number;
}

export interface Lstsq<D extends DType = DType> {
  /** Of all solutions that are equally good, the shortest. */
  readonly x: NDArray<D>;
  /** For each column of b, the sum of the squares of `b - a x`. Empty unless every matrix is tall and of full rank. */
  readonly residuals: NDArray<RealOf<D>>;
  readonly rank: NDArray<"int32">;
  /** The singular values of a. */
  readonly s: NDArray<RealOf<D>>;
}

const countRanks = matrixKernel(function countRanks(k, values: Reals, rcond: Float, ranks: Out<"int32">) {
  const [matrix] = k.index;
  let rank = 0;
  while (rank < values.shape[1] && values.get(matrix, rank) > rcond * values.get(matrix, 0)) rank++;
  ranks[matrix] = rank;
});

const divideRows = matrixKernel(function divideRows(k, rows: Matrices, values: Reals, ranks: Out<"int32">) {
  const [matrix, row, column] = k.index;
  const quotient = k.over(rows.get(matrix, row, column), values.get(matrix, row));
  rows.set(matrix, row, column, row < ranks[matrix] ? quotient : k.asElement(rows.dtype, 0));
});

/** NumPy's rule is too coarse for single precision: with a million rows, it would drop values of a tenth of the largest. */
function defaultRcond({ shape }: View, dtype: DType): number {
  const sides = shape.slice(-2);
  const noise = 8 * Math.sqrt(Math.min(...sides));
  return partType(dtype) === "float64" ? 2 ** -52 * Math.max(noise, ...sides) : 2 ** -23 * noise;
}

/** The pseudo-inverse is `rightᴴ scaledLeft`. */
interface Inverse {
  readonly right: Matrix;
  readonly scaledLeft: Matrix;
  readonly values: NDArray<FloatType>;
  readonly ranks: NDArray<"int32">;
}

function invert(work: Workspace, a: View, dtype: DType, options: RankOptions, verdict: Verdict): Inverse {
  requireOptions(work.operation, options, ["rcond"]);
  const rcond = requireNumber(work.operation, "rcond", options.rcond ?? defaultRcond(a, dtype), NOT_NEGATIVE);
  const { values, left, right } = decomposeSingular(work, a, "thin", verdict, dtype);
  const ranks = work.empty([values.shape[0]], "int32");
  countRanks.launch(ranks.shape, values, rcond, ranks);
  const scaledLeft = Matrix.of(left as NDArray);
  divideRows.launch(scaledLeft.shape, scaledLeft, values, ranks);
  return { right: Matrix.of(right as NDArray), scaledLeft, values, ranks };
}

/** The Moore-Penrose pseudo-inverse of each matrix. */
export async function pinv<A extends DType>(a: NDArray<A>, options: RankOptions = {}): Promise<NDArray<Inexact<A>>> {
  using work = new Workspace("pinv");
  const view = requireAxes(work, "a", a, 2);
  const batch = view.shape.slice(0, -2);
  const verdict = new Verdict(work, batch);
  const { right, scaledLeft } = invert(work, view, inexactType(view.dtype), options, verdict);
  const inverse = work.empty([right.batch, right.columns, scaledLeft.columns], right.dtype);
  multiply(work, Matrix.of(inverse), right.H, scaledLeft);
  await verdict.requireSound();
  return handOut(work, inverse, [...batch, ...inverse.shape.slice(1)]);
}

/** The x that makes `b - a x` shortest. As in `solve`, b is one vector or a stack of matrices. */
export async function lstsq<A extends DType, B extends DType>(
  a: NDArray<A>,
  b: NDArray<B>,
  options: RankOptions = {},
): Promise<Lstsq<Inexact<Promoted<A, B>>>> {
  using work = new Workspace("lstsq");
  const left = requireAxes(work, "a", a, 2);
  const given = requireRightSide(work, left, b);
  const [ownBatch, batch] = [left.shape.slice(0, -2), joinBatches(work.operation, left.shape, b.shape)];
  const [[height, width], columns] = [left.shape.slice(-2), b.ndim === 1 ? [] : b.shape.slice(-1)];
  const dtype = inexactType(promoteTypes(a.dtype, b.dtype));
  const verdict = new Verdict(work, ownBatch, batch);
  const { right, scaledLeft, values, ranks } = invert(work, left, dtype, options, verdict);
  const forEachSide = (matrix: Matrix): Matrix =>
    asBatch(work, matrix.with([...ownBatch, matrix.rows, matrix.columns]), batch, dtype);

  const misfit = copyAsBatch(work, given, batch, dtype);
  const sides = Matrix.of(misfit);
  checkFinite(work, sides, verdict, "rightNotFinite");
  const [weights, x] = [right.rows, width].map((rows) => work.empty([sides.batch, rows, sides.columns], dtype));
  multiply(work, Matrix.of(weights), forEachSide(scaledLeft), sides);
  multiply(work, Matrix.of(x), forEachSide(right).H, Matrix.of(weights));
  multiply(work, sides, asBatch(work, left, batch, dtype), Matrix.of(x), SUBTRACT);
  const residuals = square(norm(misfit, { axis: 1 }));

  await verdict.requireSound();
  const hasResiduals = height > width && (await ranks.read()).every((rank) => rank === width);
  return {
    x: handOut(work, x, [...batch, width, ...columns]),
    residuals: hasResiduals
      ? handOut(work, residuals, [...batch, sides.columns])
      : handOut(work, work.empty([0], residuals.dtype), [0]),
    rank: handOut(work, ranks, ownBatch),
    s: handOut(work, values, [...ownBatch, right.rows]),
  };
}
