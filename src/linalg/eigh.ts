import { requireChoice, requireOptions } from "../array/arguments.js";
import type { NDArray } from "../array/ndarray.js";
import { argsort } from "../array/order/sort.js";
import { type Inexact, inexactType, type RealOf, realTypeOf } from "../array/promotion.js";
import { Workspace } from "../array/workspace.js";
import type { DType, FloatType } from "../dtype.js";
import { copyAsBatch, handOut, requireSquare } from "./arguments.js";
import { Matrix } from "./matrix.js";
import { normalize, rescale } from "./normalize.js";
import { completeHermitian, gatherRows } from "./patterns.js";
import { undoReflectors } from "./reflectors/apply.js";
import { divideAndConquer } from "./spectral/divide.js";
import { jacobiEigen, MOST_JACOBI, type Spectrum } from "./spectral/jacobi.js";
import { tridiagonalize } from "./spectral/reduce.js";
import { phasesOf, turnedColumns } from "./spectral/signs.js";
import { eigenvaluesOf } from "./spectral/tridiagonal.js";
import { eigenByVendor } from "./vendor/solver.js";
import { Verdict } from "./verdict.js";

/** The options of `eigh` and `eigvalsh`. */
export interface EighOptions {
  /** The triangle that is read: "L", the default, or "U". */
  uplo?: "L" | "U";
}

/** What `eigh` gives. */
export interface Eigh<D extends DType = DType> {
  /** Ascending. */
  readonly eigenvalues: NDArray<RealOf<D>>;
  /** As columns. */
  readonly eigenvectors: NDArray<D>;
}

interface Found {
  readonly values: NDArray<FloatType>;
  /** `a = vectorsᴴ diag(values) vectors` */
  readonly vectors?: NDArray;
}

/** cuSOLVER leaves some close eigenvalues out of order. */
function inAscendingOrder(work: Workspace, found: Spectrum): Spectrum {
  using order = argsort(found.values);
  using unordered = found.vectors;
  const [values, vectors] = [work.empty(order.shape, found.values.dtype), work.empty(unordered.shape, unordered.dtype)];
  gatherRows.launch([...order.shape, 1], Matrix.of(found.values).T, order, Matrix.of(values).T);
  gatherRows.launch(vectors.shape, Matrix.of(unordered), order, Matrix.of(vectors));
  return { values, vectors };
}

/** It overwrites the matrices, which must be normalised. */
function spectrumOf(work: Workspace, matrices: NDArray, wantsVectors: boolean, verdict: Verdict): Found {
  const a = Matrix.of(matrices);
  if (a.size > 0 && a.rows <= MOST_JACOBI) return jacobiEigen(work, a, verdict);
  const inPlace = { values: work.empty([a.batch, a.rows], realTypeOf(a)), vectors: matrices };
  if (a.size === 0) return inPlace;
  if (eigenByVendor(work, a, Matrix.of(inPlace.values), wantsVectors, verdict)) return inAscendingOrder(work, inPlace);
  const { reflectors, ...tridiagonal } = tridiagonalize(work, a);
  if (!wantsVectors) return { values: eigenvaluesOf(work, tridiagonal, 0) };
  const { values, vectors: reflected } = divideAndConquer(work, tridiagonal, 0, verdict);
  const vectors = reflected.astype(a.dtype);
  reflected.dispose();
  undoReflectors(work, reflectors, Matrix.of(vectors).block(0, 1));
  return { values, vectors };
}

async function decompose(work: Workspace, a: NDArray, options: EighOptions, wantsVectors: boolean): Promise<NDArray[]> {
  const view = requireSquare(work, a);
  requireOptions(work.operation, options, ["uplo"]);
  const uplo = requireChoice(work.operation, "uplo", options.uplo ?? "L", ["L", "U"]);
  const batch = view.shape.slice(0, -2);
  const verdict = new Verdict(work, batch);
  const copy = copyAsBatch(work, view, batch, inexactType(view.dtype));
  const matrix = Matrix.of(copy);
  completeHermitian(uplo === "L" ? matrix : matrix.T);
  const scales = normalize(work, matrix, verdict);
  const { values, vectors } = spectrumOf(work, copy, wantsVectors, verdict);
  rescale(Matrix.of(values), scales);
  const rows = wantsVectors && vectors && Matrix.of(vectors);
  const results = rows ? [values, turnedColumns(work, rows, phasesOf(work, rows))] : [values];
  await verdict.requireSound();
  return results;
}

/**
 * The eigenvalues and eigenvectors of symmetric or Hermitian matrices. The largest entry of each vector is positive. It
 * rejects with a `LinAlgError` if the triangle that is read holds NaN or infinity.
 */
export async function eigh<A extends DType>(a: NDArray<A>, options: EighOptions = {}): Promise<Eigh<Inexact<A>>> {
  using work = new Workspace("eigh");
  const [values, vectors] = await decompose(work, a, options, true);
  return { eigenvalues: handOut(work, values, a.shape.slice(0, -1)), eigenvectors: handOut(work, vectors, a.shape) };
}

/** The eigenvalues of `eigh` alone. */
export async function eigvalsh<A extends DType>(a: NDArray<A>, options: EighOptions = {}): Promise<NDArray<RealOf<A>>> {
  using work = new Workspace("eigvalsh");
  const [values] = await decompose(work, a, options, false);
  return handOut(work, values, a.shape.slice(0, -1));
}
