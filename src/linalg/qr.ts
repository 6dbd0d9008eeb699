import { requireChoice, requireOptions } from "../array/arguments.js";
import type { NDArray } from "../array/ndarray.js";
import { type Inexact, inexactType } from "../array/promotion.js";
import { Workspace } from "../array/workspace.js";
import type { DType } from "../dtype.js";
import { copyAsBatch, handOut, requireMatrices, transposed } from "./arguments.js";
import { raiseColumns } from "./balance.js";
import { Matrix } from "./matrix.js";
import { normalizeRows } from "./normalize.js";
import { factorLq, lowerFactor, orthonormalRows } from "./reflectors/lq.js";
import { Verdict } from "./verdict.js";

const MODES = ["reduced", "complete", "r"] as const;

/** The options of `qr`. */
export interface QrOptions<Mode = (typeof MODES)[number]> {
  /** "reduced", the default, gives as many columns of q as the shorter side. "complete" makes q square. "r" gives r alone. */
  mode?: Mode;
}

/** What `qr` gives. */
export interface Qr<D extends DType = DType> {
  /** Its columns are orthonormal. */
  readonly q: NDArray<D>;
  /** Upper triangular. */
  readonly r: NDArray<D>;
}

/**
 * `a = q r`, where the columns of q are orthonormal, and r is upper triangular with a real diagonal that is not
 * negative. NaN or infinity rejects with a `LinAlgError`.
 */
export function qr<A extends DType>(
  a: NDArray<A>,
  options?: QrOptions<"reduced" | "complete">,
): Promise<Qr<Inexact<A>>>;
export function qr<A extends DType>(a: NDArray<A>, options: { mode: "r" }): Promise<NDArray<Inexact<A>>>;
export function qr<A extends DType>(a: NDArray<A>, options: QrOptions): Promise<Qr<Inexact<A>> | NDArray<Inexact<A>>>;
export async function qr(a: NDArray, options: QrOptions = {}): Promise<Qr | NDArray> {
  using work = new Workspace("qr");
  const view = requireMatrices(work, "a", a, 2);
  requireOptions(work.operation, options, ["mode"]);
  const mode = requireChoice(work.operation, "mode", options.mode ?? "reduced", MODES);
  const [batch, [height, width]] = [view.shape.slice(0, -2), view.shape.slice(-2)];
  const inner = mode === "complete" ? height : Math.min(height, width);

  const verdict = new Verdict(work, batch);
  const columns = Matrix.of(copyAsBatch(work, transposed(view), batch, inexactType(view.dtype)));
  const scales = normalizeRows(work, columns, verdict);
  const reflectors = factorLq(work, columns);
  const r = work.empty([columns.batch, inner, width], columns.dtype);
  lowerFactor(columns, Matrix.of(r).T, true);
  raiseColumns(Matrix.of(r), scales);
  const q = mode === "r" ? undefined : orthonormalRows(work, reflectors, inner).transpose(0, 2, 1).copy();
  await verdict.requireSound();
  const upper = handOut(work, r, [...batch, inner, width]);
  return q ? { q: handOut(work, q, [...batch, height, inner]), r: upper } : upper;
}
