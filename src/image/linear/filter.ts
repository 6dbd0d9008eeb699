/** The options and results that all linear filters have in common. */
import { ANY_NUMBER, requireChoice, requireNumber } from "../../array/arguments.js";
import { copyElements } from "../../array/elementwise/map.js";
import type { NDArray } from "../../array/ndarray.js";
import type { Workspace } from "../../array/workspace.js";
import type { DType, FloatType } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { BORDER_MODES, type Border, type BorderMode } from "../border.js";

/** What a linear filter gives for an image of this dtype. */
export type Filtered<D extends DType> = D extends "float64" ? "float64" : "float32";

export interface FilterOptions<D extends DType = DType> {
  /** How the image goes on past its edge. */
  mode?: BorderMode;
  /** What lies past the edge in constant mode. Default 0. */
  cval?: number;
  /** Receives the result. It may be the image itself. */
  out?: NDArray<Filtered<D>>;
}

export function filteredType({ dtype }: NDArray): FloatType {
  return dtype === "float64" ? "float64" : "float32";
}

export function requireBorder(operation: string, { mode, cval }: FilterOptions, defaultMode: BorderMode): Border {
  return {
    mode: requireChoice(operation, "mode", mode ?? defaultMode, BORDER_MODES),
    cval: requireNumber(operation, "cval", cval ?? 0, ANY_NUMBER),
  };
}

/** Has `write` fill a plain array, which may be the image itself, and hands that out or copies it to the caller's `out`. */
export function writeFiltered<D extends DType>(
  work: Workspace,
  image: NDArray<D>,
  out: NDArray | undefined,
  write: (target: NDArray<FloatType>) => void,
): NDArray<Filtered<D>> {
  const { operation } = work;
  const dtype = filteredType(image);
  const given = out === undefined ? dtype : work.view("out", out).dtype;
  if (given !== dtype) {
    const expected = `${dtype} for a ${image.dtype} image`;
    throw new ArgumentError(operation, { argument: "out", expected, received: given });
  }
  const result = work.output(out, image.shape, dtype);
  const view = result.viewFor(operation);
  const target = view.isWhole ? result : work.empty(image.shape, dtype);
  if (image.size > 0) write(target);
  if (target !== result) copyElements(view, target.viewFor(operation));
  return work.result(result as NDArray<Filtered<D>>);
}
