/** What the rank filters share on the way to their kernels. */
import { ANY_NUMBER, NOT_NAN, requireChoice, requireNumber } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { writeResult } from "../../array/output.js";
import { View } from "../../array/view.js";
import type { Workspace } from "../../array/workspace.js";
import { type DType, integerRange, isFloat } from "../../dtype.js";
import { padTo3D } from "../../shape.js";
import { BORDER_MODES, type BorderMode } from "../border.js";
import type { Reading } from "./keys.js";
import type { WindowOptions } from "./window.js";

export interface RankFilterOptions<D extends DType = DType, Mode = BorderMode> extends WindowOptions {
  /** Default "reflect". */
  mode?: Mode;
  /** What lies past the edge in constant mode. For integers it is truncated and clipped to their range. Default 0. */
  cval?: number;
  /** Receives the result. It may be the image itself. */
  out?: NDArray<D>;
}

export const RANK_OPTIONS = ["size", "footprint", "mode", "cval", "out"];

export function requireReading(
  operation: string,
  dtype: DType,
  options: { mode?: string; cval?: number },
  isReversed: boolean,
): Reading {
  const mode = requireChoice(operation, "mode", options.mode ?? "reflect", BORDER_MODES);
  const cval = requireNumber(operation, "cval", options.cval ?? 0, isFloat(dtype) ? ANY_NUMBER : NOT_NAN);
  if (isFloat(dtype)) return { mode, cval, isReversed };
  const [least, greatest] = integerRange(dtype);
  // A launch takes a bigint for a number, and the ends of the 64-bit ranges need one.
  const whole = cval <= least ? least : cval >= greatest ? greatest : Math.trunc(cval);
  return { mode, cval: whole as number, isReversed };
}

/** Gives `filter` the image and the result as plain volumes that do not overlap, with bytes for bools. */
export function filterVolume<D extends DType>(
  work: Workspace,
  image: NDArray<D>,
  out: NDArray | undefined,
  filter: (source: View, target: View) => void,
): NDArray<D> {
  const source = image.viewFor(work.operation);
  const { shape, dtype } = source;
  const asVolume = ({ storage }: View): View =>
    new View(storage, dtype === "bool" ? "uint8" : dtype, padTo3D(shape, 1));
  return writeResult(work, { out, shape, dtype, inputs: [source], needsPlain: true }, (target) =>
    filter(asVolume(source), asVolume(target)),
  );
}
