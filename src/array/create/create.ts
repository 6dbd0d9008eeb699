/** What the functions that make new arrays share. */
import { type DType, partType } from "../../dtype.js";
import type { Shape } from "../../shape.js";
import { type NumberRule, requireShape } from "../arguments.js";
import type { Device } from "../device.js";
import type { NDArray } from "../ndarray.js";
import type { View } from "../view.js";
import { Workspace } from "../workspace.js";

/** The options of the functions that make a new array. */
export interface CreateOptions<D extends DType = DType> {
  /** Default float32. */
  dtype?: D;
}

/** A new array that `write` has filled, unless it is empty. If that fails, nothing is left behind. */
export function create(
  operation: string,
  device: Device,
  shape: Shape,
  dtype: DType,
  write: (target: View) => void,
): NDArray {
  using work = new Workspace(operation, device);
  const array = work.empty(requireShape(operation, shape), dtype);
  if (array.size > 0) write(array.viewFor(operation));
  return work.result(array);
}

export function finiteIn(dtype: DType): NumberRule {
  return {
    expected: `a finite number for ${dtype}`,
    holds: (value) => Number.isFinite(partType(dtype) === "float64" ? value : Math.fround(value)),
  };
}
