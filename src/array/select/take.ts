import type { In, Out } from "../../compiler/language.js";
import type { AnyFunction } from "../../compiler/signature.js";
import type { DType } from "../../dtype.js";
import { sizeOf } from "../../shape.js";
import { requireAxis, requireOptions } from "../arguments.js";
import { Launcher } from "../launch.js";
import type { NDArray } from "../ndarray.js";
import { writeResult } from "../output.js";
import { unravelIndex } from "../unravel.js";
import type { View } from "../view.js";
import { ANY_ARRAY, Workspace } from "../workspace.js";
import {
  type IndexMode,
  type IndexThread,
  type Indices,
  indicesOnDevice,
  perMode,
  requireMode,
  resolveIndex,
} from "./indices.js";

/** The options of `take`. */
export interface TakeOptions<Out extends DType = DType> {
  /** The axis to take slices along. Left out, the indices count all elements in C order. */
  axis?: number | null;
  /**
   * What becomes of an index outside `a`. With "raise", the default, one from the host is an `ArgumentError`, and one
   * on the device rejects the reads that depend on the result.
   */
  mode?: IndexMode;
  /** Receives the result. */
  out?: NDArray<Out>;
}

type TakeThread = IndexThread & { unravelIndex(flat: number, shape: readonly number[]): number[] };

/** `leading` and `trailing` are the lengths before and after the axis. With neither, all of `a` is one axis. */
function takeElements(
  k: TakeThread,
  a: In,
  indices: In,
  target: Out,
  leading: number[],
  trailing: number[],
  width: number,
): void {
  const [row, at, column = 0] = k.index;
  const isFlat = leading.length + trailing.length === 0;
  const index = k.resolveIndex(indices[at], isFlat ? a.length : a.shape[leading.length]);
  const [before, after] = [k.unravelIndex(row, leading), k.unravelIndex(column, trailing)];
  const element = isFlat ? a[index] : a.get(...before, index, ...after);
  target[(row * indices.length + at) * (trailing.length > 0 ? width : 1) + column] = element;
}

const launcherFor = perMode(
  (mode) =>
    new Launcher({
      name: "take",
      source: takeElements as AnyFunction,
      members: { mode, resolveIndex, unravelIndex },
      argumentNames: ["a", "indices", "out"],
      checked: mode === "raise",
      unit: "threads",
    }),
);

/** The axis to select along, and its length. Undefined stands for the flattened array. */
export function selectedAxis({ operation }: Workspace, source: View, given: unknown): [number | undefined, number] {
  if (given === undefined || given === null) return [undefined, source.size];
  const axis = requireAxis(operation, given, source.shape.length);
  return [axis, source.shape[axis]];
}

export function takeAlong<Out extends DType>(
  work: Workspace,
  source: View,
  indices: View,
  axis: number | undefined,
  mode: IndexMode,
  out?: NDArray,
): NDArray<Out> {
  const [leading, trailing] =
    axis === undefined ? [[], []] : [source.shape.slice(0, axis), source.shape.slice(axis + 1)];
  const shape = [...leading, ...indices.shape, ...trailing];
  const width = sizeOf(trailing);
  const grid = [sizeOf(leading), indices.size, ...(trailing.length > 0 ? [width] : [])];
  return writeResult(work, { out, shape, dtype: source.dtype, inputs: [source, indices] }, (target) =>
    launcherFor(mode).launch(grid, [source, indices, target, leading, trailing, width]),
  );
}

/** The elements, or the slices along an axis, at these indices. Negative ones count from the end. */
export function take<A extends DType, Out extends DType = A>(
  a: NDArray<A>,
  indices: Indices,
  options: TakeOptions<Out> = {},
): NDArray<NoInfer<Out>> {
  using work = new Workspace("take");
  const source = work.view("a", a, ANY_ARRAY);
  requireOptions("take", options, ["axis", "mode", "out"]);
  const [axis, length] = selectedAxis(work, source, options.axis);
  const mode = requireMode(work, options.mode);
  return takeAlong(work, source, indicesOnDevice(work, indices, length, mode), axis, mode, options.out);
}
