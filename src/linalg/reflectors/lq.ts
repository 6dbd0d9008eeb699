/** `a = L Q`, which is the QR factorisation of the matrix whose columns are the rows of a. */
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { identity } from "../patterns.js";
import type { Matrices } from "../scalars.js";
import { teamKernel } from "../team.js";
import { lqByVendor } from "../vendor/solver.js";
import { applyBlock, blockSize, someOf, undoReflectors } from "./apply.js";
import { makeReflector, type Reflectors, reflectorsIn } from "./reflector.js";

/** The rows that one team factors, and how many of them share a pass and a merge. */
const PANEL = 16;
const TOGETHER = 4;

const factorPanel = teamKernel(
  function factorPanel(k, a: Matrices, taus: Matrices) {
    const [matrix] = k.task();
    const [, rows, columns] = a.shape;
    const together = k.unroll(k.isGroup ? k.TOGETHER : 1);
    for (let turn = 0; turn < taus.shape[2]; turn++) {
      const { tau } = k.makeReflector(a, matrix, turn, turn);
      if (k.isLeader()) taus.set(matrix, 0, turn, tau);
      for (let first = turn + 1; first < rows; first += together.length) {
        const own = together.map((step) => Math.min(first + step, rows - 1));
        const heads = own.map((row) => a.get(matrix, row, turn));
        const overlaps = k.sumOver(a.dtype, [turn + 1, columns], own.length, (column) => {
          const entry = k.conj(a.get(matrix, turn, column));
          return own.map((row) => k.times(a.get(matrix, row, column), entry));
        });
        const weights = overlaps.map((sum, step) => k.times(k.plus(sum, heads[step]), k.conj(tau)));
        // All are loaded before any is stored, so a row that stands in twice is changed once.
        for (const column of k.spread(turn + 1, columns)) {
          const entry = a.get(matrix, turn, column);
          const changed = own.map((row, step) => k.minus(a.get(matrix, row, column), k.times(weights[step], entry)));
          for (const [step, row] of own.entries()) a.set(matrix, row, column, changed[step]);
        }
        if (k.isLeader())
          for (const [step, row] of own.entries()) a.set(matrix, row, turn, k.minus(heads[step], weights[step]));
      }
      k.sync();
    }
  },
  { constants: { TOGETHER }, helpers: { makeReflector } },
);

const flipRows = matrixKernel(function flipRows(k, packed: Matrices, q: Matrices) {
  const [matrix, row, column] = k.index;
  const sign = k.realOf(packed.get(matrix, row, row)) < 0 ? -1 : 1;
  q.set(matrix, row, column, k.times(q.get(matrix, row, column), sign));
});

const copyLower = matrixKernel(function copyLower(k, packed: Matrices, flips: boolean, lower: Matrices) {
  const [matrix, row, column] = k.index;
  const at = Math.min(row, column);
  const sign = flips && k.realOf(packed.get(matrix, at, at)) < 0 ? -1 : 1;
  lower.set(
    matrix,
    row,
    column,
    column <= row ? k.times(packed.get(matrix, row, at), sign) : k.asElement(lower.dtype, 0),
  );
});

/** Blocks within blocks: wide ones make the large products efficient, and narrow ones keep a team's share small. */
function factorRows(work: Workspace, a: Matrix, reflectors: Reflectors, size: number): void {
  const count = reflectors.rows.rows;
  if (a.rows <= PANEL) {
    factorPanel(a).launch([a.batch], a, reflectors.taus);
    return;
  }
  for (let first = 0; first < count; first += size) {
    const block = someOf(reflectors, first, Math.min(size, count - first));
    factorRows(work, block.rows, block, PANEL);
    applyBlock(work, block, a.block(first + block.rows.rows, first), false);
  }
}

/** Overwrites a, which must be normalised and contiguous, with L and the reflectors. */
export function factorLq(work: Workspace, a: Matrix): Reflectors {
  const count = Math.min(a.rows, a.columns);
  const reflectors = reflectorsIn(a.block(0, 0, count), work.empty([a.batch, count], a.dtype));
  if (a.size > 0 && !lqByVendor(work, a, reflectors.taus)) factorRows(work, a, reflectors, blockSize(a));
  return reflectors;
}

/** Fills `lower` with L. With `flips` its diagonal is not negative, which goes with `orthonormalRows`. */
export function lowerFactor(packed: Matrix, lower: Matrix, flips: boolean): void {
  copyLower.launch(lower.shape, packed, flips, lower);
}

/** The first rows of Q, with the signs that leave the diagonal of L positive. */
export function orthonormalRows(work: Workspace, reflectors: Reflectors, count: number): NDArray {
  const { rows } = reflectors;
  const array = identity(work, rows.batch, count, rows.columns, rows.dtype);
  const q = Matrix.of(array);
  undoReflectors(work, reflectors, q, { isIdentity: true });
  flipRows.launch(rows.shape, rows, q);
  return array;
}
