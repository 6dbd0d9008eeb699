/** Turning a term into an element of some dtype. */
import { type DType, isComplex, isSigned, itemSize, partType, type RealType } from "../../dtype.js";
import type { Value } from "../ir.js";
import { registerType } from "../scalar-types.js";
import type { Lowering } from "./lowering.js";
import { describeTerm, Fields, isScalar, type Term, Typed } from "./terms.js";
import { commonKind, settle, toOwnValue, toValue } from "./typing.js";

export function complexTerm(re: Term, im: Term): Fields {
  return new Fields("a complex number (use its `re` and `im`)", { re, im });
}

export function isComplexTerm(term: Term): term is Fields {
  return term instanceof Fields && "re" in term.entries && "im" in term.entries;
}

/** What goes into memory for one element: a real number, or the two parts of a complex one. */
export function storedParts(dtype: DType, term: Term): Term[] {
  if (!isComplex(dtype)) return [term];
  return isComplexTerm(term) ? [term.entries.re as Term, term.entries.im as Term] : [term, 0];
}

/** Narrow integers keep their spare bits, which a store drops. */
export function toRegister(lowering: Lowering, dtype: RealType, term: Term): Value {
  // As in NumPy, all that is not zero is true, NaN too.
  if (dtype === "bool") return lowering.ir.convert(toOwnValue(lowering, term), "bool");
  return toValue(lowering, term, registerType(dtype));
}

/** What an element of this dtype holds after `term` is stored in it. */
export function cast(lowering: Lowering, dtype: RealType, term: Term): Value {
  const { ir } = lowering;
  const value = toRegister(lowering, dtype, term);
  if (value.type === dtype) return value;
  const spare = ir.int(32 - 8 * itemSize(dtype));
  if (isSigned(dtype)) return ir.op("shr", ir.op("shl", value, spare), spare);
  return ir.op("and", value, ir.int(2 ** (8 * itemSize(dtype)) - 1));
}

/** The dtype of an array that is to hold a function's results. */
export function elementType(lowering: Lowering, term: Term): DType {
  if (isComplexTerm(term)) {
    const parts = settle(lowering, commonKind(lowering, storedParts("complex64", term), "fraction"));
    return parts === "float64" ? "complex128" : "complex64";
  }
  if (isScalar(term)) return settle(lowering, commonKind(lowering, [term]));
  throw lowering.error(`It must return a number, a boolean or { re, im }, but returns ${describeTerm(term)}.`);
}

/** As `cast`, for complex dtypes too. */
export function castElement(lowering: Lowering, dtype: DType, term: Term): Term {
  const [re, im] = storedParts(dtype, term).map((part) => new Typed(cast(lowering, partType(dtype), part)));
  return im ? complexTerm(re, im) : re;
}
