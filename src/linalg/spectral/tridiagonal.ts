/** What the solvers for tridiagonal matrices share, and bisection, which finds eigenvalues alone. */
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { Int, Out } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { rescale } from "../normalize.js";
import type { Matrices, Reals } from "../scalars.js";
import { teamKernel } from "../team.js";
import type { Tridiagonal } from "./reduce.js";

const shrinkToUnit = teamKernel(function shrinkToUnit(k, diagonal: Matrices, beside: Matrices, bounds: Out<FloatType>) {
  const [matrix] = k.task();
  const sizeAt = (entries: Matrices, place: number): number => k.roughSize(entries.get(matrix, 0, place));
  let own = k.cast(bounds.dtype, 0);
  for (const place of k.spread(diagonal.shape[2])) {
    own = Math.max(own, sizeAt(diagonal, place) + sizeAt(beside, place) + (place > 0 ? sizeAt(beside, place - 1) : 0));
  }
  const [bound] = k.merge(bounds.dtype, [own], (a, b) => [Math.max(a[0], b[0])]);
  for (const place of k.spread(bound > 0 ? diagonal.shape[2] : 0)) {
    for (const entries of [diagonal, beside])
      entries.set(matrix, 0, place, k.over(entries.get(matrix, 0, place), bound));
  }
  if (k.isLeader()) bounds[matrix] = bound;
});

/** The signs of the pivots of `T - x I` count the eigenvalues below x. */
const bisect = matrixKernel(function bisect(k, diagonal: Reals, beside: Reals, first: Int, values: Reals) {
  const [matrix, place] = k.index;
  const epsilon = k.epsilon(values.dtype);
  let [middle, half] = [k.cast(values.dtype, 0), k.cast(values.dtype, 1)];
  // A few more halvings than there are digits serve eigenvalues that are well below the greatest.
  for (let left = 8 - Math.log2(epsilon); left > 0; left--) {
    let [below, carried] = [0, k.cast(values.dtype, 0)];
    for (let row = 0; row < diagonal.shape[1]; row++) {
      const exact = diagonal.get(matrix, row) - middle - carried;
      const pivot = Math.abs(exact) < epsilon * epsilon ? -epsilon * epsilon : exact;
      below += k.int32(pivot < 0);
      carried = (beside.get(matrix, row) * beside.get(matrix, row)) / pivot;
    }
    half /= 2;
    middle += below > first + place ? -half : half;
  }
  values.set(matrix, place, middle);
});

/** Scales each matrix in place so that its eigenvalues lie from -1 to 1, and gives what undoes that. */
export function toUnitSpectrum(work: Workspace, { diagonal, beside }: Tridiagonal): NDArray<FloatType> {
  const bounds = work.empty([diagonal.shape[0]], diagonal.dtype);
  const entries = Matrix.of(diagonal);
  shrinkToUnit(entries).launch(bounds.shape, entries, Matrix.of(beside), bounds);
  return bounds;
}

/** The eigenvalues in ascending order, from the one at place `first` on. It overwrites the matrix. */
export function eigenvaluesOf(work: Workspace, tridiagonal: Tridiagonal, first: number): NDArray<FloatType> {
  const { diagonal, beside } = tridiagonal;
  using bounds = toUnitSpectrum(work, tridiagonal);
  const values = work.empty([diagonal.shape[0], diagonal.shape[1] - first], diagonal.dtype);
  bisect.launch(values.shape, diagonal, beside, first, values);
  rescale(Matrix.of(values), bounds);
  return values;
}
