/** Products with too little reuse for tiles: of tiny matrices, of a matrix and a vector, and of integers. */
import { matrixKernel } from "../matrix.js";
import type { Matrices, Scalar } from "../scalars.js";
import { teamKernel } from "../team.js";
import { PRODUCT, type ProductParameters } from "./common.js";

export const multiplyByElement = matrixKernel(
  function multiplyByElement(k, ...[a, b, c, weights, adds]: ProductParameters) {
    const [matrix, row, column] = k.index;
    let sum = k.partsOf(k.asElement(c.dtype, 0));
    for (let step = 0; step < a.shape[2]; step++) {
      const left = k.signedParts(a.get(matrix, row, step), weights[1]);
      sum = k.addProduct(sum, left, k.signedParts(b.get(matrix, step, column), weights[2]));
    }
    k.storeProduct(c, k.index, sum, weights, adds);
  },
  { helpers: PRODUCT },
);

/** A team for each element, which suits long rows of a and columns of b that lie side by side in memory. */
export const multiplyByTeam = teamKernel(
  function multiplyByTeam(k, ...[a, bTransposed, c, weights, adds]: ProductParameters) {
    const [matrix, row, column] = k.task();
    const signed = (value: Scalar, sign: number): Scalar => k.fromParts(k.signedParts(value, sign));
    const [total] = k.sumOver(c.dtype, [0, a.shape[2]], 1, (step) => {
      const left = signed(a.get(matrix, row, step), weights[1]);
      return [k.times(left, signed(bTransposed.get(matrix, column, step), weights[2]))];
    });
    if (k.isLeader()) k.storeProduct(c, [matrix, row, column], k.partsOf(total), weights, adds);
  },
  { helpers: PRODUCT },
);

/** Sums wrap as the dtype does, and of booleans they tell whether any product is true. */
export const multiplyIntegers = matrixKernel(function multiplyIntegers(k, a: Matrices, b: Matrices, c: Matrices) {
  const [matrix, row, column] = k.index;
  let sum = k.cast(c.dtype, 0) + 0;
  for (let step = 0; step < a.shape[2]; step++) {
    sum += (a.get(matrix, row, step) as number) * (b.get(matrix, step, column) as number);
  }
  c.set(matrix, row, column, sum);
});
