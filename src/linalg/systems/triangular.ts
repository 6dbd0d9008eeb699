/** Triangular systems, halved until nearly all of the work is products. */
import type { Workspace } from "../../array/workspace.js";
import type { Float } from "../../compiler/language.js";
import { roundUp } from "../../shape.js";
import { type Matrix, matrixKernel } from "../matrix.js";
import { PRODUCT } from "../product/common.js";
import { multiply, SUBTRACT } from "../product/multiply.js";
import type { Matrices } from "../scalars.js";
import { substituteByVendor } from "../vendor/blas.js";

/** Sides up to this length are worked through directly, and longer ones are halved. */
export const LARGEST_BLOCK = 16;

export interface Triangle {
  readonly isUpper?: boolean;
  /** Whether the diagonal counts as ones, whatever is stored there. */
  readonly isUnit?: boolean;
}

/** A thread for each column of b. */
const substitute = matrixKernel(
  function substitute(k, a: Matrices, b: Matrices, sign: Float, isUpper: boolean, isUnit: boolean) {
    const [matrix, column] = k.index;
    const size = a.shape[1];
    const lineAt = (turn: number): number => (isUpper ? size - 1 - turn : turn);
    const entry = (row: number, place: number) => k.fromParts(k.signedParts(a.get(matrix, row, place), sign));
    for (let turn = 0; turn < size; turn++) {
      const row = lineAt(turn);
      let rest = b.get(matrix, row, column);
      for (let earlier = 0; earlier < turn; earlier++) {
        rest = k.minus(rest, k.times(entry(row, lineAt(earlier)), b.get(matrix, lineAt(earlier), column)));
      }
      b.set(matrix, row, column, isUnit ? rest : k.over(rest, entry(row, row)));
    }
  },
  { helpers: PRODUCT },
);

/** Where a recursive factorisation cuts a side that is longer than a block. */
export function halfOf(side: number): number {
  return roundUp(side >> 1, LARGEST_BLOCK);
}

/** Overwrites b with the x for which `a x = b`. Only one triangle of a is read. */
export function solveTriangular(work: Workspace, a: Matrix, b: Matrix, triangle: Triangle): void {
  const { isUpper = false, isUnit = false } = triangle;
  if (substituteByVendor(work, a, b, isUpper, isUnit)) return;
  if (a.rows <= LARGEST_BLOCK) {
    substitute.launch([b.batch, b.columns], a, b, a.isConjugated ? -1 : 1, isUpper, isUnit);
    return;
  }
  const half = halfOf(a.rows);
  const parts = [
    { at: 0, size: half },
    { at: half, size: a.rows - half },
  ];
  const [first, second] = isUpper ? parts.reverse() : parts;
  const [solved, rest] = [first, second].map(({ at, size }) => b.block(at, 0, size));
  solveTriangular(work, a.block(first.at, first.at, first.size, first.size), solved, triangle);
  multiply(work, rest, a.block(second.at, first.at, second.size, first.size), solved, SUBTRACT);
  solveTriangular(work, a.block(second.at, second.at, second.size, second.size), rest, triangle);
}
