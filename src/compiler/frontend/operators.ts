/** JavaScript's operators on terms. */
import { isFloat, isSigned } from "../../dtype.js";
import type { Builder } from "../builder.js";
import type { PureOp, ScalarType, Value } from "../ir.js";
import { bitWidth, isInteger, isWide } from "../scalar-types.js";
import { callFloatFunction } from "./float-math.js";
import type { Lowering } from "./lowering.js";
import { isStatic, type Static, type Term, Typed, Weak } from "./terms.js";
import {
  commonKind,
  exactKind,
  inCommonType,
  isWeak,
  isWhole,
  kindOf,
  mayBeNegative,
  settle,
  toCondition,
  toOwnValue,
  toValue,
} from "./typing.js";

const STATIC_OPERATORS: Record<string, (a: number, b: number) => Static> = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "**": (a, b) => a ** b,
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<<": (a, b) => a << b,
  ">>": (a, b) => a >> b,
  ">>>": (a, b) => a >>> b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "===": (a, b) => a === b,
  "!==": (a, b) => a !== b,
  // biome-ignore lint/suspicious/noDoubleEquals: this evaluates the kernel's own `==`
  "==": (a, b) => a == b,
  // biome-ignore lint/suspicious/noDoubleEquals: this evaluates the kernel's own `!=`
  "!=": (a, b) => a != b,
};

const ARITHMETIC: Record<string, PureOp> = { "+": "add", "-": "sub", "*": "mul" };
const BITWISE: Record<string, PureOp> = { "&": "and", "|": "or", "^": "xor" };
const COMPARISONS: Record<string, PureOp> = { "<": "lt", "<=": "le", "===": "eq", "==": "eq", "!==": "ne", "!=": "ne" };

/** Constant powers up to these are products. Each factor of a float rounds, so more would be less accurate than `pow`. */
const MOST_INTEGER_FACTORS = 64;
const MOST_FLOAT_FACTORS = 4;

/** JavaScript throws on some uses of bigints that have a meaning in a kernel. */
function canFold(operator: string, a: Term, b: Term): boolean {
  if (!isStatic(a) || !isStatic(b)) return false;
  if (operator in COMPARISONS || (typeof a !== "bigint" && typeof b !== "bigint")) return true;
  return typeof a === typeof b && operator !== ">>>" && (b as bigint) > 0n;
}

export function binary(lowering: Lowering, operator: string, a: Term, b: Term): Term {
  const { ir } = lowering;
  if (!(operator in STATIC_OPERATORS)) throw lowering.error(`Kernels do not have the \`${operator}\` operator.`);
  if (canFold(operator, a, b)) return STATIC_OPERATORS[operator](a as number, b as number);
  if (operator in ARITHMETIC) return inCommonType(lowering, [a, b], (x, y) => ir.op(ARITHMETIC[operator], x, y));
  if (operator in COMPARISONS) return compare(lowering, COMPARISONS[operator], a, b);
  if (operator === ">" || operator === ">=") return compare(lowering, operator === ">" ? "lt" : "le", b, a);
  if (operator === "/") return divide(lowering, a, b);
  if (operator === "%") return remainder(lowering, a, b);
  if (operator === "**") return power(lowering, a, b);
  if (operator in BITWISE) {
    const meetsInteger = [a, b].some((term) => term instanceof Typed && isInteger(term.value.type));
    const operands = [a, b].map((term) =>
      meetsInteger && kindOf(lowering, term) === "open" ? term : toBits(lowering, term),
    );
    const type = settle(lowering, commonKind(lowering, operands, "whole"));
    return new Typed(ir.op(BITWISE[operator], ...operands.map((term) => toValue(lowering, term, type))));
  }
  return shift(lowering, operator, a, b);
}

export function unary(lowering: Lowering, operator: string, operand: Term): Term {
  const { ir } = lowering;
  if (operator === "!") return isStatic(operand) ? !operand : new Typed(ir.op("not", toCondition(lowering, operand)));
  if (operator === "~")
    return isStatic(operand) ? ~(operand as number) : new Typed(ir.op("not", toBitsValue(lowering, operand)));
  if (operator === "+")
    return isStatic(operand) ? Number(operand) : inCommonType(lowering, [operand], (value) => value);
  if (operator !== "-") throw lowering.error(`Kernels do not have the \`${operator}\` operator.`);
  return isStatic(operand) ? -(operand as number) : inCommonType(lowering, [operand], (value) => ir.op("neg", value));
}

function compare(lowering: Lowering, op: PureOp, a: Term, b: Term): Term {
  // A helper may ask whether an optional argument was given.
  if ((op === "eq" || op === "ne") && [a, b].some((term) => term === undefined || term === null)) return op === "ne";
  const { ir } = lowering;
  const type = settle(lowering, exactKind(lowering, [a, b]));
  const result = ir.op(op, toValue(lowering, a, type), toValue(lowering, b, type));
  const signed = type === "uint64" ? [a, b].find((term) => mayBeNegative(lowering, term)) : undefined;
  if (signed === undefined) return new Typed(result);
  // No type holds both, but a negative operand settles the matter by itself.
  const isNegative = ir.op("lt", toValue(lowering, signed, "int64"), ir.constant("int64", 0));
  const whenNegative = op === "ne" || (op !== "eq" && signed === a);
  return new Typed(ir.op("select", isNegative, ir.constant("bool", Number(whenNegative)), result));
}

function divide(lowering: Lowering, a: Term, b: Term): Term {
  const kind = commonKind(lowering, [a, b], "whole");
  const as = (type: ScalarType): Value => lowering.ir.op("div", toValue(lowering, a, type), toValue(lowering, b, type));
  if (!isWeak(kind) && isFloat(kind)) return new Typed(as(kind));
  return new Weak("fraction", as, kind === "fraction" ? undefined : [a, b]);
}

/** Truncating division. As in NumPy, dividing by zero gives zero, with a remainder of zero. */
function divideIntegers(ir: Builder, op: "div" | "rem", a: Value, b: Value): Value {
  const constant = (number: number): Value => ir.constant(a.type, number);
  const isZero = ir.op("eq", b, constant(0));
  const isMinusOne = isSigned(a.type) ? ir.op("eq", b, constant(-1)) : ir.constant("bool", 0);
  const result = ir.op(op, a, ir.op("select", ir.op("or", isZero, isMinusOne), constant(1), b));
  return op === "rem"
    ? result
    : ir.op("select", isZero, constant(0), ir.op("select", isMinusOne, ir.op("neg", a), result));
}

function remainder(lowering: Lowering, a: Term, b: Term): Term {
  const kind = exactKind(lowering, [a, b], "int32");
  if (!isWhole(kind)) return callFloatFunction(lowering, "remainder", [a, b]);
  const type = settle(lowering, kind);
  return new Typed(divideIntegers(lowering.ir, "rem", toValue(lowering, a, type), toValue(lowering, b, type)));
}

/** Rounds `a / b` without passing integers through floats, which would lose those above 2^24. */
export function roundRatio(lowering: Lowering, rounding: "floor" | "ceil" | "trunc", ratio: readonly Term[]): Term {
  const { ir } = lowering;
  const round = (a: Value, b: Value): Value => {
    if (isFloat(a.type)) return ir.op(rounding, ir.op("div", a, b));
    const quotient = divideIntegers(ir, "div", a, b);
    if (rounding === "trunc") return quotient;
    const zero = ir.constant(a.type, 0);
    const inexact = ir.op("and", ir.op("ne", ir.op("mul", quotient, b), a), ir.op("ne", b, zero));
    const negative = ir.op("lt", ir.op("xor", a, b), zero);
    const adjust = ir.op("and", inexact, rounding === "floor" ? negative : ir.op("not", negative));
    return ir.op(rounding === "floor" ? "sub" : "add", quotient, ir.convert(adjust, a.type));
  };
  return inCommonType(lowering, ratio, round, exactKind(lowering, ratio));
}

function power(lowering: Lowering, base: Term, exponent: Term): Term {
  const kind = kindOf(lowering, base);
  const mostFactors = isWhole(kind) || kind === "open" ? MOST_INTEGER_FACTORS : MOST_FLOAT_FACTORS;
  if (typeof exponent !== "number" || !Number.isInteger(exponent) || exponent < 0 || exponent > mostFactors) {
    return callFloatFunction(lowering, "pow", [base, exponent]);
  }
  return Array.from({ length: exponent }).reduce<Term>((product) => binary(lowering, "*", product, base), 1);
}

/** An operand of a bitwise operator: floats are truncated to int32. */
function toBits(lowering: Lowering, term: Term): Term {
  const whole = term instanceof Weak && term.ratio ? roundRatio(lowering, "trunc", term.ratio) : term;
  return isWhole(kindOf(lowering, whole)) ? whole : new Typed(toValue(lowering, whole, "int32"));
}

export function toBitsValue(lowering: Lowering, term: Term): Value {
  const value = toOwnValue(lowering, toBits(lowering, term));
  return isInteger(value.type) ? value : lowering.ir.convert(value, "int32");
}

function shift(lowering: Lowering, operator: string, a: Term, b: Term): Term {
  const { ir } = lowering;
  const bits = toBitsValue(lowering, a);
  const type = operator === ">>>" ? (isWide(bits.type) ? "uint64" : "uint32") : bits.type;
  const count = ir.op("and", ir.convert(toBitsValue(lowering, b), type), ir.constant(type, bitWidth(type) - 1));
  const shifted = ir.op(operator === "<<" ? "shl" : "shr", ir.convert(bits, type), count);
  // With its top bit clear it fits its own type, so `((low + high) >>> 1) - 1` can go below 0 as in JavaScript.
  return new Typed(count.op === "constant" && count.value > 0 ? ir.convert(shifted, bits.type) : shifted);
}
