import type { BorderMode } from "../array/border.js";
import type { Thread } from "../compiler/language.js";

export { type BorderMode, borderIndex } from "../array/border.js";

export interface Border {
  readonly mode: BorderMode;
  readonly cval: number;
}

export const BORDER_MODES: readonly BorderMode[] = ["nearest", "reflect", "mirror", "wrap", "constant"];

/** Kernel helper: `sample`, or `cval` if the mode is constant and `position` is outside the axis. */
export function orFill(
  k: Thread & { mode: BorderMode },
  sample: number,
  position: number,
  length: number,
  cval: number,
): number {
  return k.mode === "constant" && (position < 0 || position >= length) ? cval : sample;
}

/**
 * A symmetric filter, given from its centre outwards, that reaches no further than `borderIndex` does. Taps that
 * always land on the same sample are merged, so a filter far longer than the axis costs no more than the axis.
 * An odd filter has the opposite weights before its centre.
 */
export function foldWeights(weights: Float64Array, length: number, mode: BorderMode, isOdd = false): Float64Array {
  const reach = mode === "mirror" || mode === "nearest" ? length - 1 : length;
  if (weights.length <= reach + 1) return weights;
  const folded = new Float64Array(reach + 1);
  const isPeriodic = mode !== "nearest" && mode !== "constant" && reach > 0;
  for (const [distance, weight] of weights.entries()) {
    const phase = distance % (2 * reach);
    const target = isPeriodic ? Math.min(phase, 2 * reach - phase) : Math.min(distance, reach);
    // Both sides of the filter fall on the centre.
    if (target === 0 && distance > 0) folded[0] += isOdd ? 0 : 2 * weight;
    else folded[target] += isOdd && isPeriodic && phase > reach ? -weight : weight;
  }
  return folded;
}
