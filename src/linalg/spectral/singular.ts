/** The singular value decomposition, by the method that suits the shape. All of it is queued at once. */
import { copyElements } from "../../array/elementwise/map.js";
import type { NDArray } from "../../array/ndarray.js";
import { inexactType, realTypeOf } from "../../array/promotion.js";
import type { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import type { FloatType } from "../../dtype.js";
import { copyAsBatch, transposed } from "../arguments.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { normalize, rescale } from "../normalize.js";
import { identity } from "../patterns.js";
import { undoReflectors } from "../reflectors/apply.js";
import { factorLq, lowerFactor, orthonormalRows } from "../reflectors/lq.js";
import type { Matrices, Reals } from "../scalars.js";
import type { Verdict } from "../verdict.js";
import { divideAndConquer } from "./divide.js";
import { jacobiSingular, MOST_JACOBI } from "./jacobi.js";
import { bidiagonalize } from "./reduce.js";
import { eigenvaluesOf } from "./tridiagonal.js";

/** Which singular vectors are made: none, one for each value, or square factors. */
type WantedVectors = "none" | "thin" | "full";

/** `a = leftᴴ diag(values) right`, with the values descending. */
export interface Singular {
  readonly values: NDArray<FloatType>;
  readonly left?: NDArray;
  readonly right?: NDArray;
}

const listDescending = matrixKernel(function listDescending(k, ascending: Reals, values: Reals) {
  const [matrix, place] = k.index;
  values.set(matrix, place, Math.abs(Math.max(ascending.get(matrix, values.shape[1] - 1 - place), 0)));
});

const conjugate = matrixKernel(function conjugate(k, a: Matrices) {
  const [matrix, row, column] = k.index;
  a.set(matrix, row, column, k.conj(a.get(matrix, row, column)));
});

function descending(work: Workspace, ascending: NDArray<FloatType>): NDArray<FloatType> {
  const values = work.empty(ascending.shape, ascending.dtype);
  listDescending.launch(values.shape, ascending, values);
  return values;
}

/**
 * The vectors of values near 0 are mostly rounding error, or nothing at all. Making each orthogonal to those of larger
 * values mends them, and changes the product only by rounding. It disposes of `rows`.
 */
function orthonormalized(work: Workspace, rows: NDArray): NDArray {
  using packed = rows;
  return orthonormalRows(work, factorLq(work, Matrix.of(packed)), packed.shape[1]);
}

function ofSquare(work: Workspace, a: Matrix, wantsVectors: boolean, verdict: Verdict): Singular {
  if (a.rows <= MOST_JACOBI) {
    const { values, left, right } = jacobiSingular(work, a, verdict);
    return wantsVectors ? { values, left, right: orthonormalized(work, right) } : { values };
  }
  const { left: fromLeft, right: fromRight, ...tridiagonal } = bidiagonalize(work, a);
  if (!wantsVectors) return { values: descending(work, eigenvaluesOf(work, tridiagonal, a.rows)) };
  const { values, vectors } = divideAndConquer(work, tridiagonal, a.rows, verdict);
  const halves = ["::2", "1::2"].map((places) => {
    using half = vectors.slice(":", "::-1", places);
    return half.copy();
  });
  vectors.dispose();
  const [right, left] = halves.map((half) => {
    using mended = orthonormalized(work, half);
    return mended.astype(a.dtype);
  });
  undoReflectors(work, fromLeft, Matrix.of(left));
  undoReflectors(work, fromRight, Matrix.of(right).block(0, 1));
  return { values: descending(work, values), left, right };
}

/** A wide matrix is first reflected to a square one. */
function ofWide(work: Workspace, a: Matrix, vectors: WantedVectors, verdict: Verdict): Singular {
  const { batch, rows, columns, dtype } = a;
  const rightRows = vectors === "full" ? columns : rows;
  if (a.size === 0) {
    const values = work.empty([batch, rows], realTypeOf(a));
    return vectors === "none"
      ? { values }
      : {
          values,
          left: identity(work, batch, rows, rows, dtype),
          right: identity(work, batch, rightRows, columns, dtype),
        };
  }
  if (rows === columns) return ofSquare(work, a, vectors !== "none", verdict);
  const reflectors = factorLq(work, a);
  using lower = work.empty([batch, rows, rows], dtype);
  lowerFactor(a, Matrix.of(lower), false);
  const found = ofSquare(work, Matrix.of(lower), vectors !== "none", verdict);
  if (!found.right) return found;
  const right = identity(work, batch, rightRows, columns, dtype);
  copyElements(Matrix.of(right).block(0, 0, rows, rows), found.right.viewFor(work.operation));
  found.right.dispose();
  undoReflectors(work, reflectors, Matrix.of(right));
  return { ...found, right };
}

/** The leading axes of the view become one. The values of a matrix that is not finite are NaN. */
export function decomposeSingular(work: Workspace, view: View, vectors: WantedVectors, verdict: Verdict): Singular {
  const [height, width] = view.shape.slice(-2);
  const isTall = height > width;
  using copy = copyAsBatch(work, isTall ? transposed(view) : view, view.shape.slice(0, -2), inexactType(view.dtype));
  const wide = Matrix.of(copy);
  if (isTall) conjugate.launch(wide.shape, wide);
  using scales = normalize(work, wide, verdict);
  const { values, left, right } = ofWide(work, wide, vectors, verdict);
  rescale(Matrix.of(values), scales);
  return isTall ? { values, left: right, right: left } : { values, left, right };
}
