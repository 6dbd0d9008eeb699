import type { DType } from "../../dtype.js";
import type { Arithmetic, Scalar } from "../scalars.js";

/** Kernel helper. A pivot that is no larger than the rounding of all that was subtracted from it has no correct digit. */
export function isSoundPivot(k: Arithmetic, dtype: DType, pivot: Scalar, subtracted: number): boolean {
  return k.roughSize(pivot) > 4 * k.epsilon(dtype) * subtracted;
}
