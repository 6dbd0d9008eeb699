/** The free names that kernels have besides `Math`. */
import { isFloat } from "../../dtype.js";
import type { Value } from "../ir.js";
import type { Lowering } from "./lowering.js";
import { Fields, Intrinsic, isScalar, isStatic, isTuple, type Term, Typed } from "./terms.js";
import { kindOf, toOwnValue } from "./typing.js";

const NUMBER_CONSTANTS = Object.fromEntries(
  Object.getOwnPropertyNames(Number)
    .filter((name) => /^[A-Z]/.test(name))
    .map((name) => [name, Number[name as "EPSILON"]]),
);

export function standardGlobals(lowering: Lowering): Record<string, Term> {
  const { ir } = lowering;
  const isBounded = (value: Value): Value => ir.op("lt", ir.op("abs", value), ir.constant(value.type, Infinity));
  const ofFloats = {
    isNaN: (value: Value): Value => ir.op("ne", value, value),
    isFinite: isBounded,
    isInteger: (value: Value): Value => ir.op("and", isBounded(value), ir.op("eq", ir.op("trunc", value), value)),
  };
  /** The methods of `Number` are false for all that is not a number, while the free functions convert it. */
  const test = (name: keyof typeof ofFloats, converts = false): Intrinsic =>
    new Intrinsic((term) => {
      if (isStatic(term)) return Number[name](converts ? Number(term) : term);
      if (!converts && (!isScalar(term) || kindOf(lowering, term) === "bool")) return false;
      const value = toOwnValue(lowering, term);
      return isFloat(value.type) ? new Typed(ofFloats[name](value)) : name !== "isNaN";
    });

  return {
    Infinity: Infinity,
    NaN: Number.NaN,
    undefined: undefined,
    isNaN: test("isNaN", true),
    isFinite: test("isFinite", true),
    Number: new Fields("`Number` (convert with k.float32() or k.int32())", {
      ...NUMBER_CONSTANTS,
      isNaN: test("isNaN"),
      isFinite: test("isFinite"),
      isInteger: test("isInteger"),
    }),
    Array: new Fields("`Array` (make a list with `k.unroll(n).map()`)", { isArray: new Intrinsic(isTuple) }),
  };
}
