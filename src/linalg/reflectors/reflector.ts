/**
 * Householder reflectors, which here act on rows, since those are contiguous. `x (I - conj(tau) uᴴ u)` is a real number
 * followed by zeros. u starts with a 1 and its rest takes the place of those zeros, so a row is laid out as a column is
 * in LAPACK.
 */
import type { NDArray } from "../../array/ndarray.js";
import { Matrix } from "../matrix.js";
import type { Matrices, Scalar } from "../scalars.js";
import type { Teamwork } from "../team.js";

export interface Reflectors {
  /** Row i holds a reflector that starts in column i. */
  readonly rows: Matrix;
  /** A batch of single rows. */
  readonly taus: Matrix;
}

export function reflectorsIn(rows: Matrix, taus: NDArray): Reflectors {
  const { storage, dtype, shape } = taus.viewFor("linalg");
  return { rows, taus: new Matrix(storage, dtype, [rows.batch, 1, rows.rows], [shape[1], 0, 1], 0) };
}

/**
 * Kernel helper for a whole team: turns a row from `begin` on into its reflector, and gives tau and the real number,
 * which also stands in column `begin`. The matrix must have been normalised.
 */
export function makeReflector(
  k: Teamwork,
  a: Matrices,
  matrix: number,
  row: number,
  begin: number,
): { tau: Scalar; head: number } {
  const real = k.realType(a.dtype);
  const first = a.get(matrix, row, begin);
  const squareAt = (column: number): number[] => [k.squaredSize(a.get(matrix, row, column))];
  const squared = k.sumOver(real, [begin, a.shape[2]], 1, squareAt)[0] as number;
  // Smaller squares have lost digits to underflow, and such a row is far below the rounding of the rest.
  const isNothing = squared < (real === "float32" ? 1e-30 : 1e-290);
  const head = isNothing ? 0 : k.realOf(first) < 0 ? Math.sqrt(squared) : -Math.sqrt(squared);
  const [zero, one] = [0, 1].map((value) => k.asElement(a.dtype, value));
  const factor = isNothing ? zero : k.over(one, k.minus(first, head));
  for (const column of k.spread(begin + 1, a.shape[2]))
    a.set(matrix, row, column, k.times(a.get(matrix, row, column), factor));
  if (k.isLeader()) a.set(matrix, row, begin, head);
  k.sync();
  return { tau: isNothing ? zero : k.minus(one, k.over(first, head)), head };
}
