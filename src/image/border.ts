import type { Thread } from "../compiler/language.js";

/** How an image goes on past its edge, as in SciPy. For `a b c d`: */
export type BorderMode =
  /** `a a | a b c d | d d` */
  | "nearest"
  /** `b a | a b c d | d c` */
  | "reflect"
  /** `c b | a b c d | c b` */
  | "mirror"
  /** `c d | a b c d | a b` */
  | "wrap"
  /** `cval` on both sides */
  | "constant";

export const BORDER_MODES: readonly BorderMode[] = ["nearest", "reflect", "mirror", "wrap", "constant"];

/**
 * Kernel helper: the sample that stands for `position`. It is right up to one axis length past either end, and in
 * range beyond that. In constant mode the caller replaces what it loads from outside.
 */
export function borderIndex(k: Thread & { mode: BorderMode }, position: number, length: number): number {
  const last = length - 1;
  let index = position;
  if (k.mode === "reflect")
    index = position < 0 ? -1 - position : position > last ? last + length - position : position;
  if (k.mode === "mirror") index = position < 0 ? -position : position > last ? 2 * last - position : position;
  if (k.mode === "wrap") index = position < 0 ? position + length : position > last ? position - length : position;
  return Math.min(Math.max(index, 0), last);
}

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
 */
export function foldWeights(weights: Float64Array, length: number, mode: BorderMode): Float64Array {
  const reach = mode === "mirror" || mode === "nearest" ? length - 1 : length;
  if (weights.length <= reach + 1) return weights;
  const folded = new Float64Array(reach + 1);
  const isPeriodic = mode !== "nearest" && mode !== "constant" && reach > 0;
  for (const [distance, weight] of weights.entries()) {
    const phase = distance % (2 * reach);
    const target = isPeriodic ? Math.min(phase, 2 * reach - phase) : Math.min(distance, reach);
    // Both sides of the filter fall on the centre.
    folded[target] += target === 0 && distance > 0 ? 2 * weight : weight;
  }
  return folded;
}
