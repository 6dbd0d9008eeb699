/** The one rule for signs: the largest entry of a vector is real and positive. */
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import { Matrix, matrixKernel } from "../matrix.js";
import type { Matrices, Vectors } from "../scalars.js";
import { teamKernel } from "../team.js";

/** Of entries whose squares are this close to the largest, the first counts, so that rounding does not choose. */
const NEARLY = 0.98;

const findPhases = teamKernel(
  function findPhases(k, rows: Matrices, phases: Vectors) {
    const [matrix, row] = k.task();
    const [real, length] = [k.realType(rows.dtype), rows.shape[2]];
    const sizeAt = (column: number): number => k.squaredSize(rows.get(matrix, row, column));
    let own = k.cast(real, 0);
    for (const column of k.spread(length)) own = Math.max(own, sizeAt(column));
    const [largest] = k.merge(real, [own], (a, b) => [Math.max(a[0], b[0])]);
    let first = length - 1;
    for (const column of k.spread(length))
      first = Math.min(first, sizeAt(column) >= k.NEARLY * largest ? column : length);
    const [chosen] = k.merge("int32", [first], (a, b) => [Math.min(a[0], b[0])]);
    const entry = rows.get(matrix, row, chosen);
    const sign = typeof entry === "number" ? (entry < 0 ? -1 : 1) : k.over(k.conj(entry), Math.sqrt(sizeAt(chosen)));
    if (k.isLeader()) phases.set(matrix, row, sign);
  },
  { constants: { NEARLY } },
);

const turn = matrixKernel(function turn(k, rows: Matrices, phases: Vectors) {
  const [matrix, row, column] = k.index;
  rows.set(matrix, row, column, k.times(rows.get(matrix, row, column), phases.get(matrix, row)));
});

const turnIntoColumns = matrixKernel(function turnIntoColumns(k, rows: Matrices, phases: Vectors, columns: Matrices) {
  const [matrix, place, vector] = k.index;
  columns.set(matrix, place, vector, k.conj(k.times(rows.get(matrix, vector, place), phases.get(matrix, vector))));
});

/** What each row must be multiplied by to follow the rule. */
export function phasesOf(work: Workspace, rows: Matrix): NDArray {
  const phases = work.empty([rows.batch, rows.rows], rows.dtype);
  findPhases(rows).launch(phases.shape, rows, phases);
  return phases;
}

export function turnRows(rows: Matrix, phases: NDArray): void {
  turn.launch(rows.shape, rows, phases);
}

/** The conjugate transpose of the turned rows. */
export function turnedColumns(work: Workspace, rows: Matrix, phases: NDArray): NDArray {
  const columns = work.empty([rows.batch, rows.columns, rows.rows], rows.dtype);
  turnIntoColumns.launch(columns.shape, rows, phases, Matrix.of(columns));
  return columns;
}
