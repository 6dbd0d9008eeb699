/** The maximum of a box, axis by axis, after van Herk (1992) and Gil and Werman (1993). */

import { copyElements } from "../../array/elementwise/map.js";
import type { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import { linesAlong } from "../../shape.js";
import type { BorderMode } from "../border.js";
import { filterRows, fitsRowTiles } from "./box-rows.js";
import { filterInRuns } from "./box-runs.js";
import { filterInSweeps } from "./box-sweeps.js";
import type { Reading } from "./keys.js";
import type { AxisWindow, Window } from "./window.js";

/** The shortest window and the quickest mode that give the same maxima. */
function planAxis(source: View, box: Window, axis: number, given: BorderMode): AxisWindow & { mode: BorderMode } {
  const reaches = [box.before[axis], box.shape[axis] - 1 - box.before[axis]];
  // What a mirror shows to a centred window is in that window anyway.
  const lopsidedness = Math.abs(reaches[0] - reaches[1]);
  const seesNothingNew = given === "reflect" ? lopsidedness <= 1 : given === "mirror" && lopsidedness === 0;
  const mode = seesNothingNew ? "nearest" : given;
  // A window that gets this far has met every sample. It may then meet any of them again, in any order.
  const last = source.shape[axis] - 1;
  const mostReach = mode === "constant" ? last + 1 : mode === "nearest" || mode === "wrap" ? last : 2 * last;
  const [before, after] = reaches.map((reach) => Math.min(reach, mostReach));
  return { lines: linesAlong(source.shape, axis), size: before + 1 + after, before, mode };
}

function filterAxis(work: Workspace, source: View, target: View, window: AxisWindow, reading: Reading): void {
  const [outer, length, inner] = window.lines;
  if (inner === 1 && fitsRowTiles(source.dtype, window)) filterRows(source, target, window, reading);
  else if (inner === 1 && outer > 1) {
    // The rows become columns, and the target holds them meanwhile.
    using filtered = work.empty([length, outer], source.dtype);
    const [columns, maxima] = [target.with([length, outer]), filtered.viewFor(work.operation)];
    copyElements(columns, source.with([outer, length]).transposed([1, 0]));
    filterAxis(work, columns, maxima, { ...window, lines: [1, length, outer] }, reading);
    copyElements(target.with([outer, length]), maxima.transposed([1, 0]));
  } else if (work.device.capabilities.wideGroups) filterInRuns(work, source, target, window, reading);
  else filterInSweeps(source, target, window, reading);
}

/** `source` and `target` are plain volumes that do not overlap. */
export function boxMaxima(work: Workspace, source: View, target: View, box: Window, reading: Reading): void {
  const passes = [2, 1, 0].map((axis) => planAxis(source, box, axis, reading.mode)).filter(({ size }) => size > 1);
  if (passes.length === 0) copyElements(target, source);
  using spare = passes.length > 1 ? work.empty(source.shape, source.dtype) : undefined;
  let from = source;
  for (const [place, pass] of passes.entries()) {
    const to = spare && (passes.length - place) % 2 === 0 ? spare.viewFor(work.operation) : target;
    filterAxis(work, from, to, pass, { ...reading, mode: pass.mode });
    from = to;
  }
}
