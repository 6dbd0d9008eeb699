import type { Bound, Thread } from "../compiler/language.js";

/** How an array goes on past its edge, as in SciPy. For `a b c d`: */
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

/** Kernel helper: as `borderIndex`, but right at any distance from the axis. */
export function distantBorderIndex(
  k: Thread & { mode: BorderMode } & Bound<{ borderIndex: typeof borderIndex }>,
  position: number,
  length: number,
): number {
  const isNear = position > -length && position - length < length - 1;
  if (k.mode === "nearest" || k.mode === "constant" || isNear) return k.borderIndex(position, length);
  const period = k.mode === "wrap" ? length : k.mode === "reflect" ? 2 * length : 2 * length - 2;
  const phase = position % period;
  return k.borderIndex(phase < 0 ? phase + period : phase, length);
}
