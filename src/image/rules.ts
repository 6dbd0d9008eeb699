/** Checks of plain arguments that several image operations share. */
import { ANY_NUMBER, type NumberRule, requirePerAxis, wholeFrom } from "../array/arguments.js";
import { type DType, integerRange, isFloat } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import type { Shape } from "../shape.js";

export const WHOLE: NumberRule = { expected: "a whole number", holds: Number.isInteger };

/** The numbers that an element can be set to. The 64-bit ranges are cut, since their ends round to numbers outside. */
export function elementOf(dtype: DType): NumberRule {
  if (isFloat(dtype)) return ANY_NUMBER;
  const [least, greatest] = integerRange(dtype).map(Number);
  return wholeFrom(Math.max(least, -(2 ** 53)), Math.min(greatest, 2 ** 53));
}

/** How many of a window's samples lie before the output along each axis, given SciPy's `origin`. */
export function requireLeads(operation: string, origin: unknown, window: Shape): number[] {
  const shifts = requirePerAxis(operation, "origin", origin ?? 0, window.length, WHOLE);
  const leads = window.map((size, axis) => (size >> 1) + shifts[axis]);
  if (leads.every((lead, axis) => lead >= 0 && lead < window[axis])) return leads;
  const expected = `within the window: ${window.map((size) => `${-(size >> 1)} to ${(size - 1) >> 1}`).join(", ")}`;
  throw new ArgumentError(operation, { argument: "origin", expected, received: describeValue(origin) });
}
