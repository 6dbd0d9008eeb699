/**
 * The eigenvectors of tridiagonal matrices by divide and conquer. A matrix is padded and torn into leaves of one size, so
 * that all merges of a level are one batch, and nothing depends on the data that the host would have to wait for.
 */
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { Out } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { Matrix, matrixKernel } from "../matrix.js";
import { rescale } from "../normalize.js";
import { multiply } from "../product/multiply.js";
import type { Matrices, Reals } from "../scalars.js";
import type { Verdict } from "../verdict.js";
import { deflate, REAL, sortPoles, WHOLE } from "./deflate.js";
import { jacobiEigen, MOST_JACOBI, type Spectrum } from "./jacobi.js";
import type { Tridiagonal } from "./reduce.js";
import { findExactWeights, findRoots, rankRoots, undoRotations, writeMixtures } from "./secular.js";
import { toUnitSpectrum } from "./tridiagonal.js";

/** The diagonal of the padding, which is above every true eigenvalue. */
const BEYOND = 2;

/** Tearing takes the entry between two leaves off the diagonal of both, which leaves a change of rank one. */
const tearIntoLeaves = matrixKernel(
  function tearIntoLeaves(k, diagonal: Reals, beside: Reals, leaves: Matrices, coupling: Out<FloatType>) {
    const [leaf, row, column] = k.index;
    const side = leaves.shape[1];
    const perMatrix = (leaves.shape[0] / diagonal.shape[0]) | 0;
    const [matrix, first] = [(leaf / perMatrix) | 0, (leaf % perMatrix) * side];
    const after = (place: number): number => (place >= 0 && place < beside.shape[1] ? beside.get(matrix, place) : 0);
    const place = first + Math.min(row, column);
    let entry = Math.abs(row - column) === 1 ? after(place) : 0;
    if (row === column) {
      const torn = (row === 0 ? Math.abs(after(place - 1)) : 0) + (row === side - 1 ? Math.abs(after(place)) : 0);
      entry = (place < diagonal.shape[1] ? diagonal.get(matrix, place) : k.BEYOND) - torn;
      if (row === side - 1) coupling[leaf] = after(place);
    }
    leaves.set(leaf, row, column, entry);
  },
  { constants: { BEYOND } },
);

/** Merges neighbouring halves, and keeps `count` of the eigenvectors from the one at `first` on. */
function mergeHalves(
  work: Workspace,
  halves: Spectrum,
  coupling: NDArray,
  [first, count]: readonly number[],
): Spectrum {
  using oldValues = halves.values;
  using oldVectors = halves.vectors;
  const { dtype } = oldValues;
  const [merges, half] = [oldValues.shape[0] / 2, oldValues.shape[1]];
  const grid = [merges, 2 * half];
  using reals = work.empty([merges, Object.keys(REAL).length, 2 * half], dtype);
  using wholes = work.empty([merges, Object.keys(WHOLE).length, 2 * half], "int32");
  const values = work.empty(grid, dtype);
  const bases = Matrix.of(oldVectors);
  sortPoles.launch(grid, oldValues, bases, coupling, coupling.size / (2 * merges), reals, wholes);
  deflate.launch([merges], reals, wholes);
  findRoots.launch(grid, reals, wholes);
  findExactWeights.launch(grid, reals, wholes);
  rankRoots.launch(grid, reals, wholes, values);

  using mixed = work.empty([merges, count, 2 * half], dtype);
  const mixtures = Matrix.of(mixed);
  writeMixtures.launch(mixed.shape, reals, wholes, first, mixtures);
  undoRotations.launch([merges, count], reals, wholes, mixtures);
  const vectors = work.empty(mixed.shape, dtype);
  for (const side of [0, 1]) {
    const [target, shares] = [Matrix.of(vectors), mixtures].map((whole) => whole.block(0, side * half, count, half));
    multiply(work, target, shares, bases.pick(side, merges, 2));
  }
  return { values, vectors };
}

/**
 * The eigenvalues in ascending order from the one at place `first` on, and their eigenvectors as the rows of a view. It
 * overwrites the matrix, which must be larger than a leaf.
 */
export function divideAndConquer(work: Workspace, tridiagonal: Tridiagonal, first: number, verdict: Verdict): Spectrum {
  const { diagonal, beside } = tridiagonal;
  const [batch, size] = diagonal.shape;
  const levels = Math.ceil(Math.log2(size / MOST_JACOBI));
  const side = ceilDivide(size, 2 ** levels);
  using bounds = toUnitSpectrum(work, tridiagonal);
  using leaves = work.empty([batch * 2 ** levels, side, side], diagonal.dtype);
  using coupling = work.empty([leaves.shape[0]], diagonal.dtype);
  tearIntoLeaves.launch(leaves.shape, diagonal, beside, Matrix.of(leaves), coupling);

  let spectrum = jacobiEigen(work, Matrix.of(leaves), verdict, 2 ** levels);
  for (let level = 1; level <= levels; level++) {
    spectrum = mergeHalves(work, spectrum, coupling, level < levels ? [0, side * 2 ** level] : [first, size - first]);
  }
  using padded = spectrum.vectors;
  const values = spectrum.values.slice(":", [first, size]).copy();
  rescale(Matrix.of(values), bounds);
  return { values, vectors: padded.slice(":", ":", [0, size]) };
}
