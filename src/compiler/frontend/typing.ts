/** Gives terms their types: weak literals, promotion and conversion. */
import { integerRange, isFloat, isSigned } from "../../dtype.js";
import type { ScalarType, Value } from "../ir.js";
import { isInteger, isWide, promote } from "../scalar-types.js";
import type { Lowering } from "./lowering.js";
import { isTuple, type Term, Typed, Weak, type Weakness } from "./terms.js";

export type Kind = ScalarType | Weakness;

const WEAKNESSES: readonly Kind[] = ["whole", "open", "fraction"];

export function isWeak(kind: Kind): kind is Weakness {
  return kind === "whole" || kind === "open" || kind === "fraction";
}

export function isWhole(kind: Kind): boolean {
  return kind === "whole" || (!isWeak(kind) && !isFloat(kind));
}

function fits(value: number | bigint, type: ScalarType): boolean {
  if (value >= 0 && value < 2 ** 31 && type !== "bool") return true;
  const [least, greatest] = integerRange(type);
  return value >= least && value <= greatest;
}

export function kindOf(lowering: Lowering, term: Term): Kind {
  if (term instanceof Typed) return term.value.type;
  if (term instanceof Weak) return term.weakness;
  if (typeof term === "boolean") return "bool";
  if (typeof term === "bigint") return fits(term, "int64") ? "int64" : "uint64";
  if (typeof term !== "number") throw lowering.error(`Expected a number, but ${lowering.identify(term)}.`);
  return Number.isSafeInteger(term) ? "whole" : "fraction";
}

export function join(lowering: Lowering, a: Kind, b: Kind): Kind {
  if (a === b) return a;
  if (a === "bool" || b === "bool") return a === "bool" ? b : a;
  if (!isWeak(a)) return isWeak(b) ? join(lowering, b, a) : promote(a, b);
  if (isWeak(b)) return WEAKNESSES.indexOf(a) > WEAKNESSES.indexOf(b) ? a : b;
  return a === "fraction" && !isFloat(b) ? lowering.float : b;
}

/** The kind in which terms meet. A whole literal that the others' type cannot hold widens it. */
export function commonKind(lowering: Lowering, terms: readonly Term[], start: Kind = "bool"): Kind {
  let kind = terms.reduce<Kind>((joined, term) => join(lowering, joined, kindOf(lowering, term)), start);
  if (!isWhole(kind)) return kind;
  for (const term of terms) {
    if (typeof term !== "number" || fits(term, settle(lowering, kind))) continue;
    kind = join(lowering, kind, fits(term, "uint32") ? "uint32" : fits(term, "int32") ? "int32" : "int64");
  }
  return kind;
}

export function mayBeNegative(lowering: Lowering, term: Term): boolean {
  if (typeof term === "number" || typeof term === "bigint") return term < 0;
  return ["whole", "int32", "int64"].includes(kindOf(lowering, term));
}

/** The kind in which terms are ordered or divided. Unlike a sum, that goes wrong if a negative one wraps. */
export function exactKind(lowering: Lowering, terms: readonly Term[], start: Kind = "whole"): Kind {
  const kind = commonKind(lowering, terms, start);
  return kind === "uint32" && terms.some((term) => mayBeNegative(lowering, term)) ? "int64" : kind;
}

export function settle(lowering: Lowering, kind: Kind): ScalarType {
  if (kind === "whole") return "int32";
  return isWeak(kind) ? lowering.float : kind;
}

function saturate(value: number, type: ScalarType): number | bigint {
  const [least, greatest] = integerRange(type);
  return value < least ? least : value > greatest ? greatest : Math.trunc(value) || 0;
}

/** A term as a value of the given type. */
export function toValue(lowering: Lowering, term: Term, type: ScalarType): Value {
  const { ir } = lowering;
  if (term instanceof Typed) return ir.convert(term.value, type);
  const kind = kindOf(lowering, term);
  if (typeof term === "number" && kind === "fraction" && isInteger(type))
    return ir.constant(type, saturate(term, type));
  const direct = isFloat(type) || (isInteger(type) && kind !== "fraction") || kind === "bool";
  const own = direct ? type : settle(lowering, kind);
  if (term instanceof Weak) return ir.convert(term.as(own), type);
  return ir.convert(ir.constant(own, typeof term === "boolean" ? Number(term) : (term as number | bigint)), type);
}

/** As `toValue`, for one of the things that a variable or a choice may give. A marker such as -1 must not wrap. */
export function toAlternative(lowering: Lowering, term: Term, type: ScalarType): Value {
  if (typeof term === "number" && term < 0 && isInteger(type) && !isSigned(type)) {
    throw lowering.error(
      `This is either ${term} or a ${type}, which cannot be negative. Convert the ${type} with k.int32() or k.int64(), or write k.${type}(${term}) for its bits.`,
    );
  }
  return toValue(lowering, term, type);
}

/** A term as a value of the type that it has when left alone. */
export function toOwnValue(lowering: Lowering, term: Term): Value {
  return toValue(lowering, term, settle(lowering, commonKind(lowering, [term])));
}

export function toCondition(lowering: Lowering, term: Term): Value {
  const { ir } = lowering;
  const value = toOwnValue(lowering, term);
  // NaN is false, as in JavaScript.
  return isFloat(value.type) ? ir.op("lt", ir.constant(value.type, 0), ir.op("abs", value)) : ir.convert(value, "bool");
}

export function toIndex(lowering: Lowering, term: Term): Value {
  if (term instanceof Typed && term.value.type === "int32") return term.value;
  if (isTuple(term)) {
    throw lowering.error(
      `An index must be one integer, but ${lowering.identify(term)}. Unpack it, as in \`const [i] = k.index\` or \`get(...k.index)\`.`,
    );
  }
  const kind = kindOf(lowering, term);
  if (!isWhole(kind) && kind !== "open" && !(term instanceof Typed && term.rounded)) {
    const problem = `An index must be an integer, but ${lowering.identify(term, "a float")}.`;
    throw lowering.error(`${problem} Make one with \`Math.floor(x) | 0\`, which stays an integer when computed with.`);
  }
  const type = isWhole(kind) ? settle(lowering, commonKind(lowering, [term])) : "int32";
  if (!isWide(type) || !lowering.signature.checked) return toValue(lowering, term, "int32");
  // Wrapped into an int32, a wild index could pass its check.
  const { ir } = lowering;
  const [least, greatest] = integerRange("int32").map((limit) => ir.constant(type, limit));
  const capped = ir.op("min", toValue(lowering, term, type), greatest);
  return ir.convert(isSigned(type) ? ir.op("max", capped, least) : capped, "int32");
}

/** Computes in the operands' common type now, or if they are all weak, in whichever type the result comes to meet. */
export function inCommonType(
  lowering: Lowering,
  operands: readonly Term[],
  compute: (...values: Value[]) => Value,
  kind = commonKind(lowering, operands, "whole"),
): Term {
  const as = (type: ScalarType): Value => compute(...operands.map((term) => toValue(lowering, term, type)));
  if (kind === "whole") {
    const signed = (type: ScalarType): ScalarType => (isFloat(type) ? type : isWide(type) ? "int64" : "int32");
    return new Weak(kind, (type) => lowering.ir.convert(as(signed(type)), type));
  }
  return isWeak(kind) ? new Weak(kind, as) : new Typed(as(kind));
}
