/**
 * Reflects a Hermitian matrix to a tridiagonal one, or any square one to a bidiagonal one. Reflections are collected in
 * two panels and subtracted by one product now and then, so in between the matrix stands for `a - othersᴴ owns`. A
 * reflection from the left is one from the right on a twin that holds aᴴ, whose panels change roles.
 */
import type { NDArray } from "../../array/ndarray.js";
import { realTypeOf } from "../../array/promotion.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, Int } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { multiply, SUBTRACT } from "../product/multiply.js";
import { makeReflector, type Reflectors, reflectorsIn } from "../reflectors/reflector.js";
import type { Matrices, Reals, Scalar, Vectors } from "../scalars.js";
import { type Teamwork, teamKernel } from "../team.js";

/** Rows of each panel. Every step reads those that are filled, so more would slow the steps down. */
const PANEL = 32;
/** A pass over the panel takes this many rows at a time, so that their loads overlap. */
const TOGETHER = 4;

/** A real symmetric matrix. The last entry of `beside` is 0. */
export interface Tridiagonal {
  readonly diagonal: NDArray<FloatType>;
  readonly beside: NDArray<FloatType>;
}

const constants = { isHermitian: true, PANEL, TOGETHER };

/** Subtracts from a row of `target`, from column `begin` on, the first `count` rows of a panel times their weights. */
function subtractPanel(
  k: Teamwork & typeof constants,
  [target, panel]: readonly Matrices[],
  [matrix, row, begin, count]: readonly number[],
  weightOf: (line: number) => Scalar,
): void {
  for (let first = 0; first < count; first += k.TOGETHER) {
    const lines = k.unroll(k.TOGETHER).map((step) => Math.min(first + step, count - 1));
    const weights = lines.map((line, step) => k.times(weightOf(line), first + step < count ? 1 : 0));
    for (const column of k.spread(begin, panel.shape[2])) {
      const terms = lines.map((line, step) => k.times(weights[step], panel.get(matrix, line, column)));
      target.set(
        matrix,
        row,
        column,
        terms.reduce((rest, term) => k.minus(rest, term), target.get(matrix, row, column)),
      );
    }
  }
}

/**
 * The last reflector u changes the matrix by an outer product with `tau u aᴴ`. This finishes that vector, which the
 * pass over the matrix left in row `slot` of `owns`, with the panel's share after it in `overlaps`.
 */
function finishReflection(
  k: Teamwork & typeof constants & Bound<{ subtractPanel: typeof subtractPanel }>,
  [owns, others]: readonly Matrices[],
  overlaps: Vectors,
  [matrix, slot, begin]: readonly number[],
): void {
  const end = owns.shape[2];
  const line = k.isHermitian ? slot + 1 : slot;
  k.subtractPanel([owns, owns], [matrix, line, begin, slot], (earlier) =>
    overlaps.get(matrix, k.isHermitian ? earlier ^ 1 : earlier),
  );
  if (k.isHermitian) {
    // Reflecting from both sides counts the part along u twice.
    const [along] = k.sumOver(owns.dtype, [begin, end], 1, (column) => [
      k.times(owns.get(matrix, slot, column), k.conj(owns.get(matrix, line, column))),
    ]);
    const twice = k.realOf(k.times(along, overlaps.get(matrix, k.PANEL)));
    for (const column of k.spread(begin, end)) {
      const u = owns.get(matrix, slot, column);
      const w = k.minus(owns.get(matrix, line, column), k.times(u, twice / 2));
      owns.set(matrix, line, column, w);
      others.set(matrix, slot, column, w);
      others.set(matrix, line, column, u);
    }
  }
  k.sync();
}

/** One team's part of a step: it may finish the last reflection, and may then make the next from `row`. */
const advance = teamKernel(
  function advance(
    k,
    a: Matrices,
    owns: Matrices,
    others: Matrices,
    overlaps: Vectors,
    [row, begin, filled, place]: readonly Int[],
    finishes: boolean,
    begins: boolean,
    taus: Vectors,
    diagonal: Reals,
    beside: Reals,
  ) {
    const [matrix] = k.task();
    const from = k.isHermitian ? row : begin;
    if (finishes) k.finishReflection([owns, others], overlaps, [matrix, filled - (k.isHermitian ? 2 : 1), from]);
    if (begins) {
      k.subtractPanel([a, owns], [matrix, row, from, filled], (line) => k.conj(others.get(matrix, line, row)));
      k.sync();
      if (k.isLeader()) diagonal.set(matrix, place, k.isHermitian ? k.realOf(a.get(matrix, row, row)) : 0);
    }
    if (begins && begin < a.shape[2]) {
      const { tau, head } = k.makeReflector(a, matrix, row, begin);
      for (const column of k.spread(begin, a.shape[2])) {
        owns.set(matrix, filled, column, column === begin ? k.asElement(a.dtype, 1) : a.get(matrix, row, column));
      }
      if (k.isLeader()) {
        taus.set(matrix, row, tau);
        overlaps.set(matrix, k.PANEL, tau);
        beside.set(matrix, place, head);
      }
    }
  },
  { constants, helpers: { subtractPanel, finishReflection, makeReflector } },
);

/** The pass over the matrix: tau times the overlap of u with each later row, and with each earlier row of its panel. */
const projectRows = teamKernel(
  function projectRows(
    k,
    a: Matrices,
    owns: Matrices,
    [firstRow, begin, slot, line]: readonly Int[],
    target: Matrices,
    overlaps: Vectors,
  ) {
    const [matrix, turn] = k.task();
    const row = firstRow + turn - slot;
    const overlapWith = (source: Matrices, at: number): Scalar =>
      k.sumOver(a.dtype, [begin, a.shape[2]], 1, (column) => [
        k.times(owns.get(matrix, slot, column), k.conj(source.get(matrix, at, column))),
      ])[0];
    const sum = turn < slot ? overlapWith(owns, turn) : overlapWith(a, row);
    if (!k.isLeader()) return;
    const value = k.times(sum, overlaps.get(matrix, k.PANEL));
    if (turn < slot) overlaps.set(matrix, turn, value);
    else target.set(matrix, line, row, value);
  },
  { constants },
);

const conjugateTranspose = matrixKernel(function conjugateTranspose(k, a: Matrices, twin: Matrices) {
  const [matrix, row, column] = k.index;
  twin.set(matrix, row, column, k.conj(a.get(matrix, column, row)));
});

interface Side {
  readonly a: Matrix;
  readonly owns: Matrix;
  readonly others: Matrix;
  readonly taus: NDArray;
}

/** Takes the sides in turn. `stepAt` tells for each place of the tridiagonal matrix which row is reflected, from where. */
function reduce(
  work: Workspace,
  sides: readonly Side[],
  stepAt: (place: number) => readonly [row: number, begin: number],
): Tridiagonal {
  const { batch, rows: size, dtype } = sides[0].a;
  const isHermitian = sides.length === 1;
  const [places, linesPerStep] = isHermitian ? [size, 2] : [2 * size, 1];
  const [diagonal, beside] = [0, 1].map(() => work.zeros([batch, places], realTypeOf({ dtype })));
  using overlaps = work.empty([batch, PANEL + 1], dtype);
  const [step, project] = [advance(sides[0].a, { isHermitian }), projectRows(sides[0].a)];

  let filled = 0;
  for (let place = 0; place < places; place++) {
    const { a, owns, others, taus } = sides[place % sides.length];
    const [row, begin] = stepAt(place);
    const take = (finishes: boolean, begins: boolean): void =>
      step.launch(
        [batch],
        a,
        owns,
        others,
        overlaps,
        [row, begin, filled, place],
        finishes,
        begins,
        taus,
        diagonal,
        beside,
      );
    if (filled === PANEL) {
      take(true, false);
      for (const side of sides)
        multiply(work, side.a.block(row, row), side.others.block(0, row).H, side.owns.block(0, row), SUBTRACT);
      filled = 0;
    }
    take(filled > 0, true);
    if (begin === size) break;
    const [target, line] = isHermitian ? [owns, filled + 1] : [others, filled];
    project.launch([batch, filled + size - row - 1], a, owns, [row + 1, begin, filled, line], target, overlaps);
    filled += linesPerStep;
  }
  return { diagonal, beside };
}

function newPanel(work: Workspace, { batch, columns, dtype }: Matrix): Matrix {
  return Matrix.of(work.empty([batch, Math.min(PANEL, 2 * columns), columns], dtype));
}

/** Reflectors that start one column after the diagonal, and so leave the first column alone. */
function shifted({ a, taus }: Side): Reflectors {
  return reflectorsIn(a.block(0, 1, a.rows - 1), taus);
}

/** Overwrites a, which must be normalised, with its reflectors. */
export function tridiagonalize(work: Workspace, a: Matrix): Tridiagonal & { reflectors: Reflectors } {
  const side = { a, owns: newPanel(work, a), others: newPanel(work, a), taus: work.empty([a.batch, a.rows], a.dtype) };
  return { ...reduce(work, [side], (place) => [place, place + 1]), reflectors: shifted(side) };
}

/**
 * Likewise. The two diagonals of the bidiagonal matrix come interleaved beside a diagonal of zeros: that matrix has the
 * singular values and their negatives as eigenvalues, and the right and left vectors interleaved as eigenvectors.
 */
export function bidiagonalize(work: Workspace, a: Matrix): Tridiagonal & { left: Reflectors; right: Reflectors } {
  const twin = Matrix.of(work.empty(a.shape, a.dtype));
  conjugateTranspose.launch(a.shape, a, twin);
  const panels = [newPanel(work, a), newPanel(work, a)];
  const [left, right] = [twin, a].map((own, side) => ({
    a: own,
    owns: panels[side],
    others: panels[1 - side],
    taus: work.empty([a.batch, a.rows], a.dtype),
  }));
  const tridiagonal = reduce(work, [left, right], (place) => [place >> 1, (place + 1) >> 1]);
  return { ...tridiagonal, left: reflectorsIn(twin, left.taus), right: shifted(right) };
}
