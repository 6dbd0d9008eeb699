/** Checks of plain arguments that several image operations share. */
import { type NumberRule, requirePerAxis } from "../array/arguments.js";
import { ArgumentError, describeValue } from "../errors.js";
import type { Shape } from "../shape.js";

export const WHOLE: NumberRule = { expected: "a whole number", holds: Number.isInteger };

/** How many of a window's samples lie before the output along each axis, given SciPy's `origin`. */
export function requireLeads(operation: string, origin: unknown, window: Shape): number[] {
  const shifts = requirePerAxis(operation, "origin", origin ?? 0, window.length, WHOLE);
  const leads = window.map((size, axis) => (size >> 1) + shifts[axis]);
  if (leads.every((lead, axis) => lead >= 0 && lead < window[axis])) return leads;
  const expected = `within the window: ${window.map((size) => `${-(size >> 1)} to ${(size - 1) >> 1}`).join(", ")}`;
  throw new ArgumentError(operation, { argument: "origin", expected, received: describeValue(origin) });
}
