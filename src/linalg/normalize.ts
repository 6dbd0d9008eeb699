/** Checks that matrices are finite, and scales them by powers of two to where no square overflows. */
import type { NDArray } from "../array/ndarray.js";
import { realTypeOf } from "../array/promotion.js";
import type { Workspace } from "../array/workspace.js";
import type { In, Int, Out } from "../compiler/language.js";
import type { DType, FloatType } from "../dtype.js";
import { ceilDivide } from "../shape.js";
import { Matrix, matrixKernel } from "./matrix.js";
import type { Arithmetic, Matrices } from "./scalars.js";
import { FAULT, type Fault, noteFault, Verdict } from "./verdict.js";

const ROWS_PER_THREAD = 64;

/** The bits of a float's fraction, and the exponent field of infinity and NaN. */
export function formatOf(k: Arithmetic, dtype: DType): { word: DType; fraction: number; notFinite: number } {
  const isDouble = k.realType(dtype) === "float64";
  return isDouble ? { word: "int64", fraction: 52, notFinite: 2047 } : { word: "int32", fraction: 23, notFinite: 255 };
}

const findExponents = matrixKernel(
  function findExponents(k, a: Matrices, exponents: Out<"int32">, slot: Int, faults: Out<"int32">) {
    const [matrix, band, column] = k.index;
    const { word, fraction, notFinite } = k.formatOf(a.dtype);
    let greatest = 0;
    for (let row = band * k.ROWS_PER_THREAD; row < Math.min((band + 1) * k.ROWS_PER_THREAD, a.shape[1]); row++) {
      for (const part of k.partsOf(a.get(matrix, row, column))) {
        greatest = Math.max(greatest, k.int32(k.bitcast(word, part) >> fraction) & notFinite);
      }
    }
    if (greatest > exponents[matrix]) k.atomicMax(exponents, matrix, greatest);
    if (greatest === notFinite) k.noteFault(faults, slot, matrix);
  },
  { constants: { ROWS_PER_THREAD }, helpers: { formatOf, noteFault } },
);

const listScales = matrixKernel(
  function listScales(k, exponents: In<"int32">, scales: Out<FloatType>) {
    const [matrix] = k.index;
    const { word, fraction, notFinite } = k.formatOf(scales.dtype);
    // Both the power and its reciprocal must be normal numbers.
    const exponent = Math.min(Math.max(exponents[matrix], 1), notFinite - 2);
    scales[matrix] =
      exponents[matrix] === notFinite ? NaN : k.bitcast(scales.dtype, k.cast(word, exponent) << fraction);
  },
  { helpers: { formatOf } },
);

const divideByScales = matrixKernel(function divideByScales(k, a: Matrices, scales: In<FloatType>) {
  const [matrix, row, column] = k.index;
  const scaled = k.times(a.get(matrix, row, column), 1 / scales[matrix]);
  a.set(matrix, row, column, k.isNaN(scales[matrix]) ? k.asElement(a.dtype, 0) : scaled);
});

const multiplyByScales = matrixKernel(function multiplyByScales(k, a: Matrices, scales: In<FloatType>) {
  const [matrix, row, column] = k.index;
  a.set(matrix, row, column, k.times(a.get(matrix, row, column), scales[matrix]));
});

/** Notes matrices that are not finite, and gives the greatest exponent field of each. */
export function checkFinite(
  work: Workspace,
  a: Matrix,
  verdict: Verdict,
  fault: Fault = "notFinite",
): NDArray<"int32"> {
  const exponents = work.zeros([a.batch], "int32");
  findExponents.launch(
    [a.batch, ceilDivide(a.rows, ROWS_PER_THREAD), a.columns],
    a,
    exponents,
    FAULT[fault],
    verdict.slots,
  );
  return exponents;
}

/**
 * Divides each matrix by a power of two near its greatest element, so that no square overflows, and gives those scales.
 * A matrix that is not finite becomes zeros, on which every iteration ends, and its scale is NaN.
 */
export function normalize(work: Workspace, a: Matrix, verdict: Verdict): NDArray<FloatType> {
  using exponents = checkFinite(work, a, verdict);
  const scales = work.empty([a.batch], realTypeOf(a));
  listScales.launch(scales.shape, exponents, scales);
  divideByScales.launch(a.shape, a, scales);
  return scales;
}

/** As `normalize`, with a scale for each row of a contiguous batch, so that no row is lost beside a far larger one. */
export function normalizeRows(work: Workspace, a: Matrix, verdict: Verdict): NDArray<FloatType> {
  checkFinite(work, a, verdict).dispose();
  const count = a.batch * a.rows;
  // This verdict would count rows where the caller's counts matrices, so it is never asked.
  const ofRows = new Verdict(work, [count]);
  return normalize(work, Matrix.of(a.with([count, a.columns])), ofRows).reshape([a.batch, a.rows]);
}

export function rescale(a: Matrix, scales: NDArray<FloatType>): void {
  multiplyByScales.launch(a.shape, a, scales);
}
