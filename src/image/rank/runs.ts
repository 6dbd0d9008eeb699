/** A footprint as its runs along x, listed by length. The device makes the list, since the footprint may lie there. */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Int, Out } from "../../compiler/language.js";
import type { Padded } from "./padded.js";
import type { Window } from "./window.js";

export interface Runs {
  /** Where each run begins, from the window's first corner. Those of one length are in any order. */
  readonly offsets: NDArray<"int32">;
  /** Items 2n and 2n + 1 are where the runs of length n begin and end in `offsets`. Item 0 counts all runs. */
  readonly bounds: NDArray<"int32">;
}

const listRuns = libraryKernel(function listRuns(
  k,
  flags: In<"bool", 3>,
  offsets: Out<"int32">,
  bounds: Out<"int32">,
  [planePitch, rowPitch]: readonly Int[],
  longest: Int,
) {
  const [z, y, x] = k.index;
  if (!flags.get(z, y, x) || (x % longest > 0 && flags.get(z, y, x - 1))) return;
  let end = x + 1;
  while (end % longest > 0 && end < flags.shape[2] && flags.get(z, y, end)) end++;
  offsets[k.atomicAdd(bounds, 2 * (end - x) + 1, 1)] = z * planePitch + y * rowPitch + x;
  k.atomicAdd(bounds, 0, 1);
});

/** Runs are cut at every multiple of `longest`. */
export function runsOf(work: Workspace, { shape, flags }: Window, { pitches }: Padded, longest: number): Runs {
  const [depth, height, width] = shape;
  const starts = [0, 0];
  let room = 0;
  for (let length = 1; length <= longest; length++) {
    starts.push(room, room);
    room += depth * height * Math.floor(width / length);
  }
  const [offsets, bounds] = [work.empty([room], "int32"), work.upload(starts, "int32")];
  using cells =
    flags instanceof Uint8Array ? work.upload(flags, "bool", shape) : work.empty(shape, "bool").assign(flags ?? 1);
  listRuns.launch(shape, cells, offsets, bounds, pitches, longest);
  return { offsets, bounds };
}
