/** Kernels that only move or set entries: triangles, the identity, and rows in another order. */
import type { NDArray } from "../array/ndarray.js";
import type { Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { Matrix, matrixKernel } from "./matrix.js";
import type { Matrices, Vectors } from "./scalars.js";

const mirrorLower = matrixKernel(function mirrorLower(k, a: Matrices) {
  const [matrix, row, column] = k.index;
  if (column > row) a.set(matrix, row, column, k.conj(a.get(matrix, column, row)));
  if (column === row) a.set(matrix, row, row, k.realOf(a.get(matrix, row, row)));
});

const writeIdentity = matrixKernel(function writeIdentity(k, a: Matrices) {
  const [matrix, row, column] = k.index;
  a.set(matrix, row, column, row === column ? 1 : 0);
});

/** Makes each matrix Hermitian from its lower triangle. */
export function completeHermitian(a: Matrix): void {
  mirrorLower.launch(a.shape, a);
}

export function identity(work: Workspace, batch: number, rows: number, columns: number, dtype: DType): NDArray {
  const array = work.empty([batch, rows, columns], dtype);
  writeIdentity.launch(array.shape, Matrix.of(array));
  return array;
}

/** One list of sources may serve the whole batch. */
export const gatherRows = matrixKernel(function gatherRows(k, b: Matrices, sources: Vectors<number>, x: Matrices) {
  const [matrix, row, column] = k.index;
  x.set(matrix, row, column, b.get(matrix, sources.get(matrix % sources.shape[0], row), column));
});

const clearLower = matrixKernel(function clearLower(k, a: Matrices) {
  const [matrix, row, column] = k.index;
  if (column < row) a.set(matrix, row, column, 0);
});

export function clearBelowDiagonal(a: Matrix): void {
  clearLower.launch(a.shape, a);
}
