import { requireNumber, wholeFrom } from "../array/arguments.js";
import { ArgumentError } from "../errors.js";

/** Steps along z, y and x. */
export type Offsets = readonly (readonly number[])[];

/** The steps, in C order, to the neighbours that differ along at most `connectivity` of the last `ndim` axes. */
export function neighbourOffsets(ndim: number, connectivity: number): Offsets {
  const along = (axis: number): number[] => (axis < 3 - ndim ? [0] : [-1, 0, 1]);
  const all = along(0).flatMap((z) => along(1).flatMap((y) => along(2).map((x) => [z, y, x])));
  return all.filter((offset) => offset.some(Boolean) && offset.filter(Boolean).length <= connectivity);
}

/** Those to the neighbours that come after a voxel in C order: 13 in a volume, 4 in a plane, 1 on a line. */
export function forwardOffsets(ndim: number): Offsets {
  const offsets = neighbourOffsets(ndim, ndim);
  return offsets.slice(offsets.length / 2);
}

/** Other libraries count the neighbours instead. */
export function requireConnectivity(operation: string, value: unknown, ndim: number): number {
  const rule = wholeFrom(1, ndim);
  const translations: Record<number, number> = { 4: 1, 8: 2, 6: 1, 18: 2, 26: 3 };
  if (typeof value !== "number" || !(value in translations))
    return requireNumber(operation, "connectivity", value, rule);
  const remedy = `For ${value} neighbours in ${value === 4 || value === 8 ? "2D" : "3D"}, pass ${translations[value]}.`;
  throw new ArgumentError(operation, {
    argument: "connectivity",
    expected: rule.expected,
    received: String(value),
    remedy,
  });
}
