/** The indices of `take` and `put`. */
import type { Thread } from "../../compiler/language.js";
import { dtypeOf, isInexact } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { requireChoice } from "../arguments.js";
import { NDArray } from "../ndarray.js";
import { onDevice } from "../on-device.js";
import type { View } from "../view.js";
import type { Workspace } from "../workspace.js";

const MODES = ["raise", "wrap", "clip"] as const;

/** What becomes of an index outside the array: an error, its remainder, or the nearer end. */
export type IndexMode = (typeof MODES)[number];
type NestedIndices = number | bigint | readonly NestedIndices[];
/** Whole numbers: one, lists of them, a typed array, or a device array of integers. */
export type Indices = NDArray | NestedIndices | ArrayLike<number | bigint>;
export type IndexThread = Thread & { mode: IndexMode; resolveIndex(index: number, length: number): number };

export function requireMode({ operation }: Workspace, mode: unknown): IndexMode {
  return requireChoice(operation, "mode", mode ?? "raise", MODES);
}

/** One thing for each mode, made when it is first asked for. */
export function perMode<Made>(make: (mode: IndexMode) => Made): (mode: IndexMode) => Made {
  const made: Partial<Record<IndexMode, Made>> = {};
  return (mode) => (made[mode] ??= make(mode));
}

/** Kernel helper. With "raise" a bad index stays as it is, for the bounds check to report. */
export function resolveIndex(k: IndexThread, index: number, length: number): number {
  if (k.mode === "raise") return index + k.int64(index < 0 && index >= -length ? length : 0);
  if (k.mode === "clip") return index >= length ? length - 1 : index < 0 ? 0 : k.int32(index);
  const rest = k.int32(index % length);
  return rest < 0 ? rest + length : rest;
}

/** Indices into an axis of this length, on the device. Those from the host are checked at once. */
export function indicesOnDevice(work: Workspace, indices: Indices, length: number, mode: IndexMode): View {
  const refusal = (expected: string, received: string, remedy: string): ArgumentError =>
    new ArgumentError(work.operation, { argument: "indices", expected, received, remedy });
  const notWhole = (received: string): ArgumentError =>
    refusal("whole numbers", received, 'Convert floats with astype("int32"), and a mask with flatnonzero().');

  const upload = (): NDArray => {
    for (const index of dtypeOf(indices) ? (indices as Iterable<unknown>) : [indices as unknown].flat(Infinity)) {
      if (typeof index !== "bigint" && !Number.isSafeInteger(index)) throw notWhole(describeValue(index));
      if (mode !== "raise" || (Number(index) >= -length && Number(index) < length)) continue;
      const remedy = 'To bring such indices into range, set `mode` to "wrap" or "clip".';
      throw refusal(`within an axis of length ${length}`, String(index), remedy);
    }
    return onDevice(work, "indices", indices, "int64");
  };
  const view = work.view("indices", indices instanceof NDArray ? indices : upload(), { complex: true });
  if (isInexact(view.dtype) || view.dtype === "bool") throw notWhole(`an array of ${view.dtype}`);
  if (length === 0 && view.size > 0)
    throw refusal("empty, like the axis of `a`", `a list of ${view.size}`, "Check the size of `a` first.");
  return view;
}
