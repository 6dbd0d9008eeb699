/**
 * The float functions of `Math`, in the kernel language. They use only operations that every target has, and do not
 * depend on a fused `fma`, an exact quotient or the order of a plain sum. Their usual paths have no branches, so that
 * the CPU runs them in lanes.
 */
import type { Bound, Thread, VectorFunctions } from "../language.js";
import * as bits from "./bits.js";
import * as exponentials from "./exponentials.js";
import type { Format } from "./formats.js";
import * as hyperbolics from "./hyperbolics.js";
import * as inverseTrigonometry from "./inverse-trigonometry.js";
import * as logarithms from "./logarithms.js";
import * as pairs from "./pairs.js";
import * as powers from "./powers.js";
import * as quadrants from "./quadrants.js";
import * as rounding from "./rounding.js";
import * as trigonometry from "./trigonometry.js";

export const FLOAT_FUNCTIONS = {
  ...bits,
  ...exponentials,
  ...hyperbolics,
  ...inverseTrigonometry,
  ...logarithms,
  ...pairs,
  ...powers,
  ...quadrants,
  ...rounding,
  ...trigonometry,
};

/** The `k` of these functions. */
export interface Floats extends Omit<Thread, keyof VectorFunctions>, Omit<Bound<typeof FLOAT_FUNCTIONS>, "byWidth"> {
  format(): Format;
  byWidth<T>(forFloat32: T, forFloat64: T): T;
}
