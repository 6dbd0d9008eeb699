/**
 * Raises each row, or each column, by a power of two to the level of the largest. That rounds nothing, and keeps the units
 * of an equation or an unknown from deciding which pivot is taken or which singular value counts as 0.
 */
import { abs } from "../array/elementwise/arithmetic.js";
import type { NDArray } from "../array/ndarray.js";
import { realTypeOf } from "../array/promotion.js";
import { max } from "../array/reduce/extremes.js";
import type { Workspace } from "../array/workspace.js";
import type { Bound, In } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { type Matrix, matrixKernel } from "./matrix.js";
import { formatOf } from "./normalize.js";
import type { Arithmetic, Matrices, Reals } from "./scalars.js";

/** Kernel helper: the power of two that brings `size` near `largest`, short of overflow. */
function gainFor(
  k: Arithmetic & Bound<{ formatOf: typeof formatOf }>,
  dtype: DType,
  size: number,
  largest: number,
): number {
  const { word, fraction, notFinite } = k.formatOf(dtype);
  const exponentOf = (value: number): number => k.int32(k.bitcast(word, value) >> fraction) & notFinite;
  const bias = notFinite >> 1;
  const doublings = size === 0 ? 0 : Math.min(Math.max(exponentOf(largest) - exponentOf(size), 0), bias - 16);
  return k.bitcast(k.realType(dtype), k.cast(word, bias + doublings) << fraction);
}

export const GAINS = { formatOf, gainFor };

const listGains = matrixKernel(
  function listGains(k, sizes: Reals, largest: In<FloatType>) {
    const [matrix, line] = k.index;
    sizes.set(matrix, line, k.gainFor(sizes.dtype, sizes.get(matrix, line), largest[matrix]));
  },
  { helpers: GAINS },
);

const multiplyColumns = matrixKernel(function multiplyColumns(k, a: Matrices, gains: Reals) {
  const [matrix, row, column] = k.index;
  a.set(matrix, row, column, k.times(a.get(matrix, row, column), gains.get(matrix % gains.shape[0], column)));
});

/** A row of gains for each matrix of an array of three axes, with one for each of its columns. */
export function columnGains(work: Workspace, matrices: NDArray): NDArray<FloatType> {
  if (matrices.size === 0) return work.zeros(matrices.shape.toSpliced(1, 1), realTypeOf(matrices)).assign(1);
  using magnitudes = abs(matrices);
  const sizes = max(magnitudes, { axis: 1 }) as NDArray<FloatType>;
  using largest = max(sizes, { axis: 1 });
  listGains.launch(sizes.shape, sizes, largest);
  return sizes;
}

/** One row of gains may serve the whole batch. */
export function raiseColumns(a: Matrix, gains: NDArray<FloatType>): void {
  multiplyColumns.launch(a.shape, a, gains);
}
