/** Applies reflectors a block at a time, as `I - Vᴴ T V`, which is three products. */
import type { Workspace } from "../../array/workspace.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { multiply, SUBTRACT } from "../product/multiply.js";
import type { Matrices } from "../scalars.js";
import type { Reflectors } from "./reflector.js";

/** Rows up to this long take their reflectors one by one, in a single launch. */
const LONGEST_DIRECT = 32;

export function blockSize({ storage, columns }: Matrix): number {
  return storage.engine.backend.capabilities.wideGroups && columns > 1024 ? 128 : 48;
}

const unpack = matrixKernel(function unpack(k, packed: Matrices, vectors: Matrices) {
  const [matrix, row, column] = k.index;
  const fixed = k.asElement(vectors.dtype, column === row ? 1 : 0);
  vectors.set(matrix, row, column, column > row ? packed.get(matrix, row, column) : fixed);
});

/** A thread makes a row of T, which is stored as a column so that neighbouring threads stay side by side. */
const formTriangle = matrixKernel(function formTriangle(k, overlaps: Matrices, taus: Matrices, transposed: Matrices) {
  const [matrix, row] = k.index;
  for (let column = 0; column < overlaps.shape[1]; column++) {
    let sum = k.asElement(taus.dtype, column === row ? 1 : 0);
    for (let earlier = 0; earlier < column; earlier++) {
      sum = k.minus(sum, k.times(transposed.get(matrix, earlier, row), overlaps.get(matrix, earlier, column)));
    }
    transposed.set(matrix, column, row, k.times(sum, k.conj(taus.get(matrix, 0, column))));
  }
});

const undoOneByOne = matrixKernel(function undoOneByOne(k, packed: Matrices, taus: Matrices, x: Matrices) {
  const [matrix, row] = k.index;
  for (let turn = packed.shape[1] - 1; turn >= 0; turn--) {
    let overlap = x.get(matrix, row, turn);
    for (let column = turn + 1; column < x.shape[2]; column++) {
      overlap = k.plus(overlap, k.times(x.get(matrix, row, column), k.conj(packed.get(matrix, turn, column))));
    }
    const weight = k.times(overlap, taus.get(matrix, 0, turn));
    x.set(matrix, row, turn, k.minus(x.get(matrix, row, turn), weight));
    for (let column = turn + 1; column < x.shape[2]; column++) {
      x.set(
        matrix,
        row,
        column,
        k.minus(x.get(matrix, row, column), k.times(weight, packed.get(matrix, turn, column))),
      );
    }
  }
});

export function someOf({ rows, taus }: Reflectors, first: number, count: number): Reflectors {
  return { rows: rows.block(first, first, count), taus: taus.block(0, first, 1, count) };
}

/** Multiplies the rows of x by the reflectors in their order, or with `undoes` by the inverse of that. */
export function applyBlock(work: Workspace, { rows, taus }: Reflectors, x: Matrix, undoes: boolean): void {
  if (x.size === 0) return;
  using scratch = work.device.scope();
  const [vectors, overlaps, triangle, weighted, shadows] = [
    [rows.rows, rows.columns],
    [rows.rows, rows.rows],
    [rows.rows, rows.rows],
    [rows.rows, rows.columns],
    [x.rows, rows.rows],
  ].map((sides) => Matrix.of(scratch.allocate(work.operation, [rows.batch, ...sides], rows.dtype)));
  unpack.launch(rows.shape, rows, vectors);
  multiply(work, overlaps, vectors, vectors.H);
  formTriangle.launch([rows.batch, rows.rows], overlaps, taus, triangle);
  multiply(work, weighted, undoes ? triangle.T.H : triangle.T, vectors);
  multiply(work, shadows, x, vectors.H);
  multiply(work, x, shadows, weighted, SUBTRACT);
}

/**
 * Takes the rows of x from the reflected basis back to the original one. If x starts as the identity, say so: then its
 * leading rows have nothing that the later reflectors would change.
 */
export function undoReflectors(work: Workspace, reflectors: Reflectors, x: Matrix, { isIdentity = false } = {}): void {
  const { rows, taus } = reflectors;
  if (x.columns <= LONGEST_DIRECT) {
    undoOneByOne.launch([x.batch, x.rows], rows, taus, x);
    return;
  }
  const size = blockSize(rows);
  for (let first = size * Math.floor((rows.rows - 1) / size); first >= 0; first -= size) {
    const block = someOf(reflectors, first, Math.min(size, rows.rows - first));
    applyBlock(work, block, x.block(isIdentity ? first : 0, first), true);
  }
}
