import { requireBoolean, requireOptions } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { type Inexact, inexactType } from "../../array/promotion.js";
import { Workspace } from "../../array/workspace.js";
import type { Out } from "../../compiler/language.js";
import type { DType } from "../../dtype.js";
import { copyAsBatch, handOut, requireSquare } from "../arguments.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { checkFinite } from "../normalize.js";
import { clearBelowDiagonal, completeHermitian } from "../patterns.js";
import { multiply, SUBTRACT } from "../product/multiply.js";
import type { Matrices } from "../scalars.js";
import { choleskyByVendor } from "../vendor/solver.js";
import { FAULT, noteFault, Verdict } from "../verdict.js";
import { halfOf, LARGEST_BLOCK, solveTriangular } from "./triangular.js";

/** The options of `cholesky`. */
export interface CholeskyOptions {
  /** Whether the upper triangle is read, and the upper factor given. Default false. */
  upper?: boolean;
}

const factorBlock = matrixKernel(
  function factorBlock(k, a: Matrices, faults: Out<"int32">) {
    const [matrix] = k.index;
    for (let row = 0; row < a.shape[1]; row++) {
      for (let column = 0; column <= row; column++) {
        let rest = a.get(matrix, row, column);
        for (let earlier = 0; earlier < column; earlier++) {
          rest = k.minus(rest, k.times(a.get(matrix, row, earlier), k.conj(a.get(matrix, column, earlier))));
        }
        if (column < row) a.set(matrix, row, column, k.over(rest, k.realOf(a.get(matrix, column, column))));
        else if (k.realOf(rest) > 0) a.set(matrix, row, row, Math.sqrt(k.realOf(rest)));
        else k.noteFault(faults, k.FAULT.indefinite, matrix);
      }
    }
  },
  { constants: { FAULT }, helpers: { noteFault } },
);

/** Overwrites the lower triangle with its factor, and the upper one with rubbish. */
function factorLower(work: Workspace, a: Matrix, verdict: Verdict): void {
  if (a.rows <= LARGEST_BLOCK) {
    factorBlock.launch([a.batch], a, verdict.slots);
    return;
  }
  const half = halfOf(a.rows);
  const [first, below, rest] = [a.block(0, 0, half, half), a.block(half, 0, a.rows - half, half), a.block(half, half)];
  factorLower(work, first, verdict);
  solveTriangular(work, first.conjugate, below.T, {});
  multiply(work, rest, below, below.H, SUBTRACT);
  factorLower(work, rest, verdict);
}

/**
 * The lower triangular L for which `a = L Lᴴ`, with a positive diagonal. Only the lower triangle of a is read. It
 * rejects with a `LinAlgError` for a matrix that is not positive definite, or not finite.
 */
export async function cholesky<A extends DType>(
  a: NDArray<A>,
  options: CholeskyOptions = {},
): Promise<NDArray<Inexact<A>>> {
  using work = new Workspace("cholesky");
  const view = requireSquare(work, a);
  requireOptions(work.operation, options, ["upper"]);
  const isUpper = requireBoolean(work.operation, "upper", options.upper ?? false);
  const batch = view.shape.slice(0, -2);
  const verdict = new Verdict(work, batch);
  const factor = copyAsBatch(work, view, batch, inexactType(view.dtype));
  const whole = Matrix.of(factor);
  // The transpose of the upper factor is the lower factor of the transpose.
  const lower = isUpper ? whole.T : whole;
  completeHermitian(lower);
  checkFinite(work, whole, verdict);
  if (!choleskyByVendor(work, whole, isUpper, verdict)) factorLower(work, lower, verdict);
  clearBelowDiagonal(lower.T);
  await verdict.requireSound();
  return handOut(work, factor, a.shape);
}
