import type { Thread } from "../compiler/language.js";

/** Kernel helper: the indices of the element that has this place in C order. */
export function unravelIndex(k: Thread, flat: number, shape: readonly number[]): number[] {
  let rest = k.int32(flat);
  const backwards = shape.map((_, back) => {
    const axis = shape.length - 1 - back;
    const whole = rest;
    if (axis === 0) return whole;
    rest = (whole / shape[axis]) | 0;
    return whole - rest * shape[axis];
  });
  return shape.map((_, axis) => backwards[shape.length - 1 - axis]);
}
