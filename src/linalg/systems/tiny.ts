/** Systems of up to four unknowns, each solved by one thread in its registers, checks and all. */
import type { Bound, Out } from "../../compiler/language.js";
import { ceilDivide } from "../../shape.js";
import { GAINS } from "../balance.js";
import { type Matrix, matrixKernel } from "../matrix.js";
import type { Arithmetic, Matrices, Scalar } from "../scalars.js";
import { FAULT, noteFault, type Verdict } from "../verdict.js";
import { isSoundPivot } from "./pivots.js";

export const MOST_TINY = 4;

/** So many matrices of the widest type fit in the least shared memory. */
const GROUP = 64;

const constants = { size: 1, FAULT };

function allFinite(k: Arithmetic, values: readonly Scalar[]): boolean {
  return values.every((value) => k.partsOf(value).every((part) => Number.isFinite(part)));
}

/** Gaussian elimination, with the same choice and test of pivots as for large matrices. It gives the solver for a right side. */
function eliminate(
  k: Arithmetic &
    typeof constants &
    Bound<
      typeof GAINS & { allFinite: typeof allFinite; isSoundPivot: typeof isSoundPivot; noteFault: typeof noteFault }
    >,
  a: Matrices,
  matrix: number,
  faults: Out<"int32">,
): (side: readonly Scalar[]) => Scalar[] {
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
  if (!isSound || !isRegular) k.noteFault(faults, isSound ? k.FAULT.singular : k.FAULT.notFinite, matrix);

  return (side: readonly Scalar[]): Scalar[] => {
    const values = side.map((value, row) => k.times(value, gains[row]));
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
    return values;
  };
}

function unitVector(k: Arithmetic & typeof constants, a: Matrices, one: number): Scalar[] {
  return k.unroll(k.size).map((row) => k.asElement(a.dtype, row === one ? 1 : 0));
}

const options = { constants, helpers: { ...GAINS, allFinite, eliminate, isSoundPivot, noteFault, unitVector } };

const solveTinySystems = matrixKernel(function solveTinySystems(
  k,
  a: Matrices,
  b: Matrices,
  x: Matrices,
  faults: Out<"int32">,
) {
  const [matrix] = k.index;
  const solveFor = k.eliminate(a, matrix, faults);
  for (let column = 0; column < b.shape[2]; column++) {
    const side = k.unroll(k.size).map((row) => b.get(matrix, row, column));
    if (!k.allFinite(side)) k.noteFault(faults, k.FAULT.rightNotFinite, matrix);
    for (const [row, value] of solveFor(side).entries()) x.set(matrix, row, column, value);
  }
}, options);

const invertTiny = matrixKernel(function invertTiny(k, a: Matrices, x: Matrices, faults: Out<"int32">) {
  const [matrix] = k.index;
  const solveFor = k.eliminate(a, matrix, faults);
  for (const column of k.unroll(k.size))
    for (const [row, value] of solveFor(k.unitVector(a, column)).entries()) x.set(matrix, row, column, value);
}, options);

/** The inverses pass through shared memory, so that neighbouring threads store neighbouring elements. */
const invertTinyInGroups = matrixKernel(
  function invertTinyInGroups(k, a: Matrices, x: Matrices, faults: Out<"int32">) {
    const [first, each] = [k.group[0] * k.groupSize, k.size * k.size];
    const staged = k.shared(a.dtype, k.groupSize * each) as unknown as Scalar[];
    const solveFor = k.eliminate(a, Math.min(first + k.thread, a.shape[0] - 1), faults);
    for (const column of k.unroll(k.size)) {
      for (const [row, value] of solveFor(k.unitVector(a, column)).entries())
        staged[k.thread * each + row * k.size + column] = value;
    }
    k.barrier();
    for (const turn of k.unroll(each)) {
      const place = turn * k.groupSize + k.thread;
      const matrix = first + ((place / each) | 0);
      if (matrix < a.shape[0]) x.set(matrix, ((place % each) / k.size) | 0, place % k.size, staged[place]);
    }
  },
  { ...options, groupSize: GROUP },
);

/** Without b, x is the inverse. */
export function solveTiny(a: Matrix, b: Matrix | undefined, x: Matrix, { slots }: Verdict): void {
  const size = { size: a.rows };
  if (b) solveTinySystems.with(size).launch([a.batch], a, b, x, slots);
  else if (a.storage.engine.backend.capabilities.wideGroups)
    invertTinyInGroups.with(size).launch([ceilDivide(a.batch, GROUP)], a, x, slots);
  else invertTiny.with(size).launch([a.batch], a, x, slots);
}
