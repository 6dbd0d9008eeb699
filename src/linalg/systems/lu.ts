/** LU factors with partial pivoting. As in LAPACK, they are kept column by column, and pivots count from 1. */
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { Int, Out } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { columnGains, raiseColumns } from "../balance.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { gatherRows } from "../patterns.js";
import { multiply, SUBTRACT } from "../product/multiply.js";
import type { Matrices, Vectors } from "../scalars.js";
import { teamKernel } from "../team.js";
import { luByVendor } from "../vendor/solver.js";
import { FAULT, noteFault, type Verdict } from "../verdict.js";
import { isSoundPivot } from "./pivots.js";
import { halfOf, LARGEST_BLOCK, solveTriangular } from "./triangular.js";

export interface Factors {
  /** A row for each column of L and U. */
  readonly columns: Matrix;
  /** The row that each row was swapped with in its turn. */
  readonly pivots: NDArray<"int32">;
  /** What each row of the matrix was multiplied by first. */
  readonly gains: NDArray<FloatType>;
}

/** Factors the columns from `begin` to `end`, and swaps rows across the whole matrix. */
const factorPanel = teamKernel(function factorPanel(
  k,
  columns: Matrices,
  [begin, end]: readonly Int[],
  pivots: Vectors<number>,
) {
  const [matrix] = k.task();
  const [size, real] = [columns.shape[1], k.realType(columns.dtype)];
  const better = (a: number[], b: number[]): number[] => {
    const isSecond = b[0] > a[0] || (b[0] === a[0] && b[1] < a[1]);
    return [isSecond ? b[0] : a[0], isSecond ? b[1] : a[1]];
  };
  for (let turn = begin; turn < end; turn++) {
    let best = [k.cast(real, 0), k.cast(real, turn)];
    for (const row of k.spread(turn, size))
      best = better(best, [k.roughSize(columns.get(matrix, turn, row)), k.cast(real, row)]);
    const [pivotSize, pivotRow] = k.merge(real, best, better);
    const other = k.int32(pivotRow);
    if (k.isLeader()) pivots.set(matrix, turn, other + 1);
    for (const column of k.spread(other === turn ? 0 : size)) {
      const displaced = columns.get(matrix, column, turn);
      columns.set(matrix, column, turn, columns.get(matrix, column, other));
      columns.set(matrix, column, other, displaced);
    }
    k.sync();

    const pivot = columns.get(matrix, turn, turn);
    for (const row of k.spread(turn + 1, pivotSize > 0 ? size : 0)) {
      const ratio = k.over(columns.get(matrix, turn, row), pivot);
      columns.set(matrix, turn, row, ratio);
      for (let column = turn + 1; column < end; column++) {
        const removed = k.times(ratio, columns.get(matrix, column, turn));
        columns.set(matrix, column, row, k.minus(columns.get(matrix, column, row), removed));
      }
    }
    k.sync();
  }
});

const checkPivots = matrixKernel(
  function checkPivots(k, columns: Matrices, faults: Out<"int32">) {
    const [matrix, turn] = k.index;
    let subtracted = k.cast(k.realType(columns.dtype), 0);
    for (let earlier = 0; earlier < turn; earlier++) {
      const removed = k.times(columns.get(matrix, earlier, turn), columns.get(matrix, turn, earlier));
      subtracted += k.roughSize(removed);
    }
    const isSound = k.isSoundPivot(columns.dtype, columns.get(matrix, turn, turn), subtracted);
    if (!isSound) k.noteFault(faults, k.FAULT.singular, matrix);
  },
  { constants: { FAULT }, helpers: { isSoundPivot, noteFault } },
);

const traceRows = matrixKernel(function traceRows(k, pivots: Vectors<number>, sources: Vectors<number>) {
  const [matrix, row] = k.index;
  let source = row;
  for (let turn = row; turn >= 0; turn--) {
    // The library promises nothing of the pivots of a matrix that holds NaN.
    const other = Math.min(Math.max(pivots.get(matrix, turn) - 1, 0), pivots.shape[1] - 1);
    source = source === turn ? other : source === other ? turn : source;
  }
  sources.set(matrix, row, source);
});

function factorColumns(work: Workspace, factors: Factors, begin: number, end: number): void {
  const { columns, pivots } = factors;
  if (end - begin <= LARGEST_BLOCK) {
    factorPanel(columns).launch([columns.batch], columns, [begin, end], pivots);
    return;
  }
  const half = halfOf(end - begin);
  const middle = begin + half;
  const a = columns.T;
  factorColumns(work, factors, begin, middle);
  const upper = a.block(begin, middle, half, end - middle);
  solveTriangular(work, a.block(begin, begin, half, half), upper, { isUnit: true });
  const below = a.rows - middle;
  multiply(work, a.block(middle, middle, below, end - middle), a.block(middle, begin, below, half), upper, SUBTRACT);
  factorColumns(work, factors, middle, end);
}

/** Factors in place the matrices whose transposes are given. A singular one gets a pivot of 0. */
export function factorLu(work: Workspace, transposes: NDArray): Factors {
  const [columns, gains] = [Matrix.of(transposes), columnGains(work, transposes)];
  raiseColumns(columns, gains);
  const factors = { columns, gains, pivots: work.empty([columns.batch, columns.rows], "int32") };
  if (!luByVendor(work, columns, factors.pivots)) factorColumns(work, factors, 0, columns.rows);
  return factors;
}

export function checkRegular({ columns }: Factors, verdict: Verdict): void {
  checkPivots.launch([columns.batch, columns.rows], columns, verdict.slots);
}

/** The x for which `a x = b`. The factors are of one matrix for the whole batch of b, or of one for each. */
export function solveWithLu(work: Workspace, { columns, pivots, gains }: Factors, b: Matrix): NDArray {
  using sources = work.empty(pivots.shape, "int32");
  traceRows.launch(pivots.shape, pivots, sources);
  const solution = work.empty(b.shape, b.dtype);
  const x = Matrix.of(solution);
  gatherRows.launch(b.shape, b, sources, x);
  using swappedGains = work.empty(gains.shape, gains.dtype);
  gatherRows.launch([...gains.shape, 1], Matrix.of(gains).T, sources, Matrix.of(swappedGains).T);
  raiseColumns(x.T, swappedGains);
  const a = columns.batch === b.batch ? columns.T : columns.T.pick(0, b.batch, 0);
  solveTriangular(work, a, x, { isUnit: true });
  solveTriangular(work, a, x, { isUpper: true });
  return solution;
}
