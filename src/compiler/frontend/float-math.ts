/** Calls of the float functions that are written in the kernel language. */
import type { FloatType } from "../../dtype.js";
import { FLOAT_FUNCTIONS } from "../standard/float-functions.js";
import { FORMATS } from "../standard/formats.js";
import type { Lowering } from "./lowering.js";
import { standardFunctions } from "./standard.js";
import { type Term, Typed } from "./terms.js";
import { commonKind, join, settle, toValue } from "./typing.js";

export type FloatFunction = keyof typeof FLOAT_FUNCTIONS;

/** Computes in the widest float among the arguments, or in the kernel's default float if there is none. */
export function callFloatFunction(lowering: Lowering, name: FloatFunction, args: readonly Term[]): Term {
  const type = settle(lowering, join(lowering, commonKind(lowering, args), "fraction")) as FloatType;
  const values = args.map((term) => new Typed(toValue(lowering, term, type)));
  const { frame } = lowering;
  // One call may see both floats, as in an unrolled loop, and its variables must not widen from one to the other.
  lowering.frame = { ...frame, path: `${frame.path} ${type}` };
  const result = standardFunctions(lowering, { ...FLOAT_FUNCTIONS, format: FORMATS[type] })[name].call(...values);
  lowering.frame = frame;
  return result;
}
