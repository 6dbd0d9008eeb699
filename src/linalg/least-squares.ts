/** Least squares and the pseudo-inverse. Both come from the SVD, and so serve any shape and any rank. */
import { square } from "../array/elementwise/arithmetic.js";
import type { NDArray } from "../array/ndarray.js";
import { type Inexact, inexactType, type Promoted, promoteTypes, type RealOf } from "../array/promotion.js";
import { Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { asBatch, copyAsBatch, handOut, joinBatches, requireMatrices, requireRightSide } from "./arguments.js";
import { Matrix } from "./matrix.js";
import { norm } from "./norm.js";
import { checkFinite } from "./normalize.js";
import { multiply, SUBTRACT } from "./product/multiply.js";
import { invert, type RcondOptions } from "./spectral/invert.js";
import { Verdict } from "./verdict.js";

/** What `lstsq` gives. */
export interface Lstsq<D extends DType = DType> {
  /** Of all solutions that are equally good, the shortest. */
  readonly x: NDArray<D>;
  /** For each column of b, the sum of the squares of `b - a x`. Empty unless every matrix is tall and of full rank. */
  readonly residuals: NDArray<RealOf<D>>;
  /** How many singular values count as not zero. */
  readonly rank: NDArray<"int32">;
  /** The singular values of a. */
  readonly s: NDArray<RealOf<D>>;
}

/** The Moore-Penrose pseudo-inverse of each matrix. NaN or infinity rejects with a `LinAlgError`. */
export async function pinv<A extends DType>(a: NDArray<A>, options: RcondOptions = {}): Promise<NDArray<Inexact<A>>> {
  using work = new Workspace("pinv");
  const view = requireMatrices(work, "a", a, 2);
  const batch = view.shape.slice(0, -2);
  const verdict = new Verdict(work, batch);
  const { right, scaledLeft } = await invert(
    work,
    copyAsBatch(work, view, batch, inexactType(view.dtype)),
    options,
    verdict,
  );
  const inverse = work.empty([right.batch, right.columns, scaledLeft.columns], right.dtype);
  multiply(work, Matrix.of(inverse), right.H, scaledLeft);
  await verdict.requireSound();
  return handOut(work, inverse, [...batch, ...inverse.shape.slice(1)]);
}

/**
 * The x that makes `b - a x` shortest. As in `solve`, b is one vector or a stack of matrices. `a` may have any shape
 * and rank. NaN or infinity rejects with a `LinAlgError`.
 */
export async function lstsq<A extends DType, B extends DType>(
  a: NDArray<A>,
  b: NDArray<B>,
  options: RcondOptions = {},
): Promise<Lstsq<Inexact<Promoted<A, B>>>> {
  using work = new Workspace("lstsq");
  const left = requireMatrices(work, "a", a, 2);
  const given = requireRightSide(work, left, b);
  const [ownBatch, batch] = [left.shape.slice(0, -2), joinBatches(work.operation, left.shape, b.shape)];
  const [[height, width], columns] = [left.shape.slice(-2), b.ndim === 1 ? [] : b.shape.slice(-1)];
  const dtype = inexactType(promoteTypes(a.dtype, b.dtype));
  const verdict = new Verdict(work, ownBatch, b.shape.slice(0, -2), { b: batch });
  const [design, misfit] = [copyAsBatch(work, left, ownBatch, dtype), copyAsBatch(work, given, batch, dtype)];
  const { right, scaledLeft, values, ranks } = await invert(work, design, options, verdict);
  const forEachSide = (matrix: Matrix): Matrix =>
    asBatch(work, matrix.with([...ownBatch, matrix.rows, matrix.columns]), batch, dtype);

  const sides = Matrix.of(misfit);
  checkFinite(work, sides, verdict, "rightNotFinite");
  const [weights, x] = [right.rows, width].map((rows) => work.empty([sides.batch, rows, sides.columns], dtype));
  multiply(work, Matrix.of(weights), forEachSide(scaledLeft), sides);
  multiply(work, Matrix.of(x), forEachSide(right).H, Matrix.of(weights));
  multiply(work, sides, forEachSide(Matrix.of(design)), Matrix.of(x), SUBTRACT);
  const residuals = square(norm(misfit, { axis: 1 }));

  await verdict.requireSound();
  const hasResiduals = height > width && (await ranks.read()).every((rank) => rank === width);
  const none = work.empty([0], residuals.dtype);
  return {
    x: handOut(work, x, [...batch, width, ...columns]),
    residuals: hasResiduals ? handOut(work, residuals, [...batch, sides.columns]) : handOut(work, none, [0]),
    rank: handOut(work, ranks, ownBatch),
    s: handOut(work, values, [...ownBatch, right.rows]),
  };
}
