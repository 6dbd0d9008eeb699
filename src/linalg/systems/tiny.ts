/** Systems of up to four unknowns, each solved by one thread in its registers, checks and all. */
import type { Bound, Out } from "../../compiler/language.js";
import { GAINS } from "../balance.js";
import { type Matrix, matrixKernel } from "../matrix.js";
import type { Arithmetic, Matrices, Scalar } from "../scalars.js";
import { FAULT, noteFault, type Verdict } from "../verdict.js";
import { isSoundPivot } from "./pivots.js";

export const MOST_TINY = 4;

const constants = { size: 1, isInverse: false, FAULT };

function allFinite(k: Arithmetic, values: readonly Scalar[]): boolean {
  return values.every((value) => k.partsOf(value).every((part) => Number.isFinite(part)));
}

/** Gaussian elimination, with the same choice and test of pivots as for large matrices. */
function eliminate(
  k: Arithmetic &
    typeof constants &
    Bound<typeof GAINS & { allFinite: typeof allFinite; isSoundPivot: typeof isSoundPivot }>,
  a: Matrices,
  matrix: number,
) {
  const lines = k.unroll(k.size);
  const given = lines.map((row) => lines.map((column) => a.get(matrix, row, column)));
  const isSound = given.every((row) => k.allFinite(row));
  const sizes = given.map((row) => Math.max(...row.map((entry) => k.roughSize(entry))));
  const gains = sizes.map((size) => k.gainFor(a.dtype, size, Math.max(...sizes)));
  const rows = given.map((row, place) => row.map((entry) => k.times(entry, gains[place])));
  // Registers cannot be indexed, so the pivot rises to its place by swaps that may each be skipped.
  const swaps = lines.map(() => lines.map(() => false));
  let isRegular = true;
  for (const turn of lines) {
    for (const row of lines.slice(turn + 1)) {
      swaps[turn][row] = k.roughSize(rows[row][turn]) > k.roughSize(rows[turn][turn]);
      for (const column of lines) {
        const [upper, lower] = [rows[turn][column], rows[row][column]];
        rows[turn][column] = swaps[turn][row] ? lower : upper;
        rows[row][column] = swaps[turn][row] ? upper : lower;
      }
    }
    const subtracted = lines
      .slice(0, turn)
      .reduce((sum, earlier) => sum + k.roughSize(k.times(rows[turn][earlier], rows[earlier][turn])), 0);
    if (!k.isSoundPivot(a.dtype, rows[turn][turn], subtracted)) isRegular = false;
    for (const row of lines.slice(turn + 1)) {
      rows[row][turn] = k.over(rows[row][turn], rows[turn][turn]);
      for (const column of lines.slice(turn + 1)) {
        rows[row][column] = k.minus(rows[row][column], k.times(rows[row][turn], rows[turn][column]));
      }
    }
  }
  return { rows, gains, swaps, isSound, isRegular };
}

const solveTinySystems = matrixKernel(
  function solveTinySystems(k, a: Matrices, b: Matrices, x: Matrices, faults: Out<"int32">) {
    const [matrix] = k.index;
    const lines = k.unroll(k.size);
    const { rows, gains, swaps, isSound, isRegular } = k.eliminate(a, matrix);
    const solveColumn = (column: number, given: readonly Scalar[]): void => {
      const values = given.map((value, row) => k.times(value, gains[row]));
      for (const turn of lines) {
        for (const row of lines.slice(turn + 1)) {
          const [upper, lower] = [values[turn], values[row]];
          values[turn] = swaps[turn][row] ? lower : upper;
          values[row] = swaps[turn][row] ? upper : lower;
        }
      }
      const remainder = (row: number, known: readonly number[]): Scalar =>
        known.reduce((rest: Scalar, place) => k.minus(rest, k.times(rows[row][place], values[place])), values[row]);
      for (const row of lines) values[row] = remainder(row, lines.slice(0, row));
      for (const row of lines.map((turn) => k.size - 1 - turn)) {
        values[row] = k.over(remainder(row, lines.slice(row + 1)), rows[row][row]);
      }
      for (const row of lines) x.set(matrix, row, column, values[row]);
    };

    if (k.isInverse) {
      for (const column of lines)
        solveColumn(
          column,
          lines.map((row) => k.asElement(a.dtype, row === column ? 1 : 0)),
        );
    } else {
      for (let column = 0; column < b.shape[2]; column++) {
        const given = lines.map((row) => b.get(matrix, row, column));
        if (!k.allFinite(given)) k.noteFault(faults, k.FAULT.rightNotFinite, matrix);
        solveColumn(column, given);
      }
    }
    if (!isSound || !isRegular) k.noteFault(faults, isSound ? k.FAULT.singular : k.FAULT.notFinite, matrix);
  },
  { constants, helpers: { ...GAINS, allFinite, eliminate, isSoundPivot, noteFault } },
);

/** Without b, x is the inverse. */
export function solveTiny(a: Matrix, b: Matrix | undefined, x: Matrix, verdict: Verdict): void {
  solveTinySystems.with({ size: a.rows, isInverse: !b }).launch([a.batch], a, b ?? a, x, verdict.slots);
}
