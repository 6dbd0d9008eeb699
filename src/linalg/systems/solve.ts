import type { NDArray } from "../../array/ndarray.js";
import { type Inexact, inexactType, type Promoted, promoteTypes } from "../../array/promotion.js";
import type { View } from "../../array/view.js";
import { Workspace } from "../../array/workspace.js";
import type { DType } from "../../dtype.js";
import { type Shape, sizeOf } from "../../shape.js";
import {
  asBatch,
  copyAsBatch,
  handOut,
  joinBatches,
  requireRightSide,
  requireSquare,
  transposed,
} from "../arguments.js";
import { Matrix } from "../matrix.js";
import { checkFinite } from "../normalize.js";
import { identity } from "../patterns.js";
import { Verdict } from "../verdict.js";
import { checkRegular, factorLu, solveWithLu } from "./lu.js";
import { MOST_TINY, solveTiny } from "./tiny.js";

/** Beyond this many, a tiny system's right sides are better shared among threads. */
const MOST_TINY_COLUMNS = 16;

/** Without b, it gives the inverse. */
async function solveAll(work: Workspace, a: View, b: View | undefined, batch: Shape, dtype: DType): Promise<NDArray> {
  const [count, size] = [sizeOf(batch), a.shape[a.shape.length - 1]];
  const right = b && asBatch(work, b, batch, dtype);
  const isTiny = size > 0 && size <= MOST_TINY && (right?.columns ?? 0) <= MOST_TINY_COLUMNS;
  // One matrix for a whole batch of right sides is factored once.
  const ownBatch = sizeOf(a.shape.slice(0, -2)) === 1 && count > 0 ? a.shape.slice(0, -2) : batch;
  const verdict = new Verdict(work, a.shape.slice(0, -2), b?.shape.slice(0, -2), { a: ownBatch, b: batch });
  let solution: NDArray;
  if (isTiny) {
    solution = work.empty([count, size, right?.columns ?? size], dtype);
    solveTiny(asBatch(work, a, batch, dtype), right, Matrix.of(solution), verdict);
  } else {
    const columns = copyAsBatch(work, transposed(a), ownBatch, dtype);
    checkFinite(work, Matrix.of(columns), verdict);
    if (right) checkFinite(work, right, verdict, "rightNotFinite");
    const factors = factorLu(work, columns);
    checkRegular(factors, verdict);
    solution = solveWithLu(work, factors, right ?? Matrix.of(identity(work, count, size, size, dtype)));
  }
  await verdict.requireSound();
  return solution;
}

/**
 * The x for which `a x = b`. As in NumPy, b is one vector if it has one axis, and otherwise a stack of matrices. It
 * rejects with a `LinAlgError` if a matrix is singular in its precision, or either argument is not finite.
 */
export async function solve<A extends DType, B extends DType>(
  a: NDArray<A>,
  b: NDArray<B>,
): Promise<NDArray<Inexact<Promoted<A, B>>>> {
  using work = new Workspace("solve");
  const left = requireSquare(work, a);
  const right = requireRightSide(work, left, b);
  const batch = joinBatches(work.operation, left.shape, b.shape);
  const solution = await solveAll(work, left, right, batch, inexactType(promoteTypes(a.dtype, b.dtype)));
  return handOut(work, solution, [...batch, ...b.shape.slice(-2)]);
}

/**
 * The inverse of each matrix. To apply it, `solve` is quicker and more exact. It rejects with a `LinAlgError` for a
 * matrix that is singular in its precision, or not finite.
 */
export async function inv<A extends DType>(a: NDArray<A>): Promise<NDArray<Inexact<A>>> {
  using work = new Workspace("inv");
  const view = requireSquare(work, a);
  return handOut(work, await solveAll(work, view, undefined, view.shape.slice(0, -2), inexactType(a.dtype)), a.shape);
}
