import { requireBoolean, requireOptions } from "../array/arguments.js";
import type { NDArray } from "../array/ndarray.js";
import type { Inexact, RealOf } from "../array/promotion.js";
import { Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { handOut, requireMatrices } from "./arguments.js";
import { Matrix } from "./matrix.js";
import { phasesOf, turnedColumns, turnRows } from "./spectral/signs.js";
import { decomposeSingular } from "./spectral/singular.js";
import { Verdict } from "./verdict.js";

/** The options of `svd`. */
export interface SvdOptions {
  /** Whether u and vh are square. Default true. Otherwise they have only as many vectors as there are values. */
  fullMatrices?: boolean;
  /** With false, the result is the values alone. Default true. */
  computeUv?: boolean;
}

/** What `svd` gives. */
export interface Svd<D extends DType = DType> {
  /** The left singular vectors, as columns. */
  readonly u: NDArray<D>;
  /** The singular values, descending. Small ones are exact only relative to the largest. */
  readonly s: NDArray<RealOf<D>>;
  /** The right singular vectors, conjugated, as rows. */
  readonly vh: NDArray<D>;
}

/** A right vector takes the sign of its left one, and follows the rule itself if it has none. */
function settleSigns(work: Workspace, left: Matrix, right: Matrix): NDArray {
  const paired = Math.min(left.rows, right.rows);
  const phases = phasesOf(work, left);
  turnRows(right.block(0, 0, paired), phases);
  const unpaired = right.block(paired, 0);
  turnRows(unpaired, phasesOf(work, unpaired));
  return turnedColumns(work, left, phases);
}

async function decompose(work: Workspace, a: NDArray, options: SvdOptions): Promise<Svd | NDArray> {
  const { operation } = work;
  const view = requireMatrices(work, "a", a, 2);
  requireOptions(operation, options, ["fullMatrices", "computeUv"]);
  const isFull = requireBoolean(operation, "fullMatrices", options.fullMatrices ?? true);
  const wantsVectors = requireBoolean(operation, "computeUv", options.computeUv ?? true);
  const batch = view.shape.slice(0, -2);
  const verdict = new Verdict(work, batch);
  const { values, left, right } = decomposeSingular(
    work,
    view,
    wantsVectors ? (isFull ? "full" : "thin") : "none",
    verdict,
  );
  const u = left && right && settleSigns(work, Matrix.of(left), Matrix.of(right));
  await verdict.requireSound();
  const unbatched = <D extends DType>(array: NDArray): NDArray<D> =>
    handOut(work, array, [...batch, ...array.shape.slice(1)]);
  return u && right ? { u: unbatched(u), s: unbatched(values), vh: unbatched(right) } : unbatched(values);
}

/**
 * `a = u diag(s) vh`, where u and vh are orthonormal. The largest entry of each column of u is positive. NaN or
 * infinity rejects with a `LinAlgError`.
 */
export function svd<A extends DType>(
  a: NDArray<A>,
  options?: SvdOptions & { computeUv?: true },
): Promise<Svd<Inexact<A>>>;
export function svd<A extends DType>(
  a: NDArray<A>,
  options: SvdOptions & { computeUv: false },
): Promise<NDArray<RealOf<A>>>;
export function svd<A extends DType>(a: NDArray<A>, options: SvdOptions): Promise<Svd<Inexact<A>> | NDArray<RealOf<A>>>;
export async function svd(a: NDArray, options: SvdOptions = {}): Promise<Svd | NDArray> {
  using work = new Workspace("svd");
  return await decompose(work, a, options);
}

/** The singular values alone, which take a fraction of the time. */
export async function svdvals<A extends DType>(a: NDArray<A>): Promise<NDArray<RealOf<A>>> {
  using work = new Workspace("svdvals");
  return (await decompose(work, a, { computeUv: false })) as NDArray<RealOf<A>>;
}
