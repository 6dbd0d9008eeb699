import { isFloat } from "../dtype.js";
import type { Builder } from "./builder.js";
import type { Constant, PureOp, ScalarType, Value } from "./ir.js";
import { isInteger } from "./scalar-types.js";

type Fold = (a: bigint, b: bigint) => bigint | boolean;

const INTEGER_FOLDS: Partial<Record<PureOp, Fold>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  rem: (a, b) => a % b,
  min: (a, b) => (b < a ? b : a),
  max: (a, b) => (a < b ? b : a),
  neg: (a) => -a,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shl: (a, b) => a << b,
  shr: (a, b) => a >> b,
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  convert: (a) => a,
};

const COMMUTATIVE = new Set<PureOp>(["add", "mul", "and", "or", "xor", "eq", "ne"]);
const UNCHANGED_BY_ZERO = new Set<PureOp>(["add", "sub", "or", "xor", "shl", "shr"]);

function isConstant(value: Value | undefined): value is Constant {
  return value?.op === "constant";
}

function equals(value: Value | undefined, expected: bigint): boolean {
  return value?.op === "constant" && value.value === expected;
}

function hasOffset(value: Value): boolean {
  return value.op === "add" && isConstant(value.args[1]);
}

/** A cheaper value that equals the operation, if there is one. Float arithmetic is left exactly as written. */
export function simplify(ir: Builder, op: PureOp, type: ScalarType, args: readonly Value[]): Value | undefined {
  const a = args[0];
  const b = args[1];
  if (op === "select") return simplifySelect(ir, a, b, args[2]);
  if ((op === "convert" || op === "bitcast") && a.type === type) return a;
  if (isFloat(a.type)) return undefined;

  const fold = INTEGER_FOLDS[op];
  if (fold && isConstant(a) && (b === undefined || isConstant(b))) {
    return ir.constant(type, BigInt(fold(a.value as bigint, b?.value as bigint)));
  }
  if (COMMUTATIVE.has(op) && a.op === "constant") return ir.op(op, b, a);
  if (a.type === "bool") return simplifyLogic(ir, op, a, b);
  if (equals(b, 0n) && UNCHANGED_BY_ZERO.has(op)) return a;
  if (equals(b, 0n) && (op === "mul" || op === "and")) return b;
  if (equals(b, 1n) && (op === "mul" || op === "div")) return a;
  return type === "int32" ? hoistOffset(ir, op, a, b) : undefined;
}

function simplifyLogic(ir: Builder, op: PureOp, a: Value, b: Value): Value | undefined {
  if (op === "not" && isConstant(a)) return ir.constant("bool", a.value ? 0 : 1);
  if (op === "not" && a.op === "not") return a.args[0];
  if (op === "and" && isConstant(b)) return b.value ? a : b;
  if (op === "or" && isConstant(b)) return b.value ? b : a;
  return undefined;
}

function simplifySelect(ir: Builder, condition: Value, whenTrue: Value, whenFalse: Value): Value | undefined {
  if (whenTrue === whenFalse) return whenTrue;
  if (isConstant(condition)) return condition.value ? whenTrue : whenFalse;
  if (condition.op === "not") return ir.op("select", condition.args[0], whenFalse, whenTrue);
  if (whenTrue.type === "bool") {
    // PTX cannot select between predicates.
    if (equals(whenTrue, 1n)) return ir.op("or", condition, whenFalse);
    return ir.op("or", ir.op("and", condition, whenTrue), ir.op("and", ir.op("not", condition), whenFalse));
  }
  if (condition.op === "lt" || (condition.op === "le" && isInteger(whenTrue.type))) {
    const [low, high] = condition.args;
    if (whenTrue === low && whenFalse === high) return ir.op("min", high, low);
    if (whenTrue === high && whenFalse === low) return ir.op("max", low, high);
  }
  return undefined;
}

/** Moves constant terms to the outside of index arithmetic, so that unrolled accesses share one address. */
function hoistOffset(ir: Builder, op: PureOp, a: Value, b: Value): Value | undefined {
  if (op === "sub" && isConstant(b)) return ir.op("add", a, ir.op("neg", b));
  if (op === "mul" && hasOffset(a) && isConstant(b)) {
    return ir.op("add", ir.op("mul", a.args[0], b), ir.op("mul", a.args[1], b));
  }
  if (op !== "add" && op !== "sub") return undefined;
  if (hasOffset(a)) {
    const [base, offset] = a.args;
    return isConstant(b) ? ir.op("add", base, ir.op("add", offset, b)) : ir.op("add", ir.op(op, base, b), offset);
  }
  return hasOffset(b) ? ir.op(op, ir.op(op, a, b.args[0]), b.args[1]) : undefined;
}
