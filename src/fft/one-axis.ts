/** Complex and real transforms along one axis, of arrays of shape [outer, samples, inner]. */
import type { View } from "../array/view.js";
import type { Workspace } from "../array/workspace.js";
import type { ComplexType } from "../dtype.js";
import { runBluestein } from "./bluestein.js";
import { hasButterflies } from "./factors.js";
import { type Packing, repackLines } from "./kernels/packings.js";
import { type LineTransform, runPasses, takesOnePass } from "./passes.js";
import { rootTable } from "./tables.js";

/** `length` is that of the signal, to which the source is cut or padded. */
export type AxisTransform = Pick<LineTransform, "dtype" | "length" | "sign" | "scale">;

function run(work: Workspace, source: View, target: View, transform: LineTransform): void {
  (hasButterflies(transform.length) ? runPasses : runBluestein)(work, source, target, transform);
}

function repack(work: Workspace, source: View, target: View, packing: Packing, length: number): void {
  const [from, to] = [source, target] as View<ComplexType>[];
  repackLines.with({ packing }).launch([to.size], from, to, rootTable(work, 2 * length, to.dtype), length);
}

/** The source may be real, or the target itself. */
export function transformComplex(work: Workspace, source: View, target: View, transform: AxisTransform): void {
  run(work, source, target, { ...transform, sourceCount: Math.min(source.shape[1], transform.length) });
}

export function transformFromReal(work: Workspace, source: View, target: View, transform: AxisTransform): void {
  if (transform.length % 2 === 1) {
    transformComplex(work, source, target, transform);
    return;
  }
  const { dtype } = transform;
  const [outer, stored, inner] = source.shape;
  const length = transform.length / 2;
  const sourceCount = Math.min(stored, transform.length);
  const ofPairs = { ...transform, length, scale: transform.scale / 2, sourceCount, reads: "pairs" } as const;
  if (takesOnePass(work, dtype, length, inner)) {
    run(work, source, target, { ...ofPairs, writes: "untangled" });
    return;
  }
  using tangled = work.empty([outer, length, inner], dtype);
  run(work, source, tangled.viewFor(work.operation), ofPairs);
  repack(work, tangled.viewFor(work.operation), target, "untangled", length);
}

export function transformToReal(work: Workspace, source: View, target: View, transform: AxisTransform): void {
  const { dtype } = transform;
  const [outer, stored, inner] = source.shape;
  const isEven = transform.length % 2 === 0;
  const length = isEven ? transform.length / 2 : transform.length;
  const [reads, writes]: Packing[] = isEven ? ["tangled", "pairs"] : ["mirrored", "plain"];
  if (takesOnePass(work, dtype, length, inner)) {
    run(work, source, target, { ...transform, length, sourceCount: stored, reads, writes });
    return;
  }
  using repacked = work.empty([outer, length, inner], dtype);
  repack(work, source, repacked.viewFor(work.operation), reads, length);
  run(work, repacked.viewFor(work.operation), target, { ...transform, length, sourceCount: length, writes });
}
