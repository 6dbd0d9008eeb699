/** What the kernels of a product share: `c = factor * a b`, or with `adds`, `c += factor * a b`. */
import type { Float } from "../../compiler/language.js";
import type { Arithmetic, Matrices, Scalar } from "../scalars.js";

/** `signs` multiply the imaginary parts of a and b, which conjugates them without another kernel. */
export type Weights = readonly [factor: Float, signOfA: Float, signOfB: Float];
export type ProductParameters = [a: Matrices, b: Matrices, c: Matrices, weights: Weights, adds: boolean];

function signedParts(k: Arithmetic, value: Scalar, sign: number): number[] {
  return k.partsOf(value).map((part, place) => (place === 0 ? part : sign * part));
}

function storeProduct(
  k: Arithmetic,
  c: Matrices,
  [matrix, row, column]: readonly number[],
  parts: readonly number[],
  [factor]: Weights,
  adds: boolean,
): void {
  const product = k.times(k.fromParts(parts), factor);
  if (adds) c.set(matrix, row, column, k.plus(c.get(matrix, row, column), product));
  else c.set(matrix, row, column, product);
}

export const PRODUCT = { signedParts, storeProduct };
