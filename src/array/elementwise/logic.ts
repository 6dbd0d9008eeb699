/** Truth values. All that is not zero is true, NaN too. */
import type { Thread } from "../../compiler/language.js";
import { type Complex, isComplex } from "../../dtype.js";
import type { NDArray } from "../ndarray.js";
import { View } from "../view.js";
import { Workspace } from "../workspace.js";
import type { Operand } from "./align.js";
import { libraryMap } from "./map.js";
import type { Binary, ElementwiseOptions, Unary } from "./signatures.js";
import { type Elements, TWO_OPERANDS, Ufunc, unary } from "./ufunc.js";

const isNonzero = /* @__PURE__ */ libraryMap("isNonzero", (_: Thread, a: Complex) => a.re !== 0 || a.im !== 0);

/** A new bool array that is true where a complex view is not zero. */
export function flagNonzero(work: Workspace, view: View): NDArray<"bool"> {
  const flags = work.empty(view.shape, "bool");
  isNonzero().run(flags.viewFor(work.operation), [view]);
  return flags;
}

/** An operand that a kernel can cast to bool. */
export function truthOf(work: Workspace, operand: Operand): Operand {
  if (!(operand instanceof View))
    return typeof operand === "object" ? operand.re !== 0 || operand.im !== 0 : Number(operand) !== 0;
  return isComplex(operand.dtype) ? flagNonzero(work, operand).viewFor(work.operation) : operand;
}

function connective(name: string, bool: (k: Elements, a: boolean, b: boolean) => boolean): Binary<"bool"> {
  const ufunc = new Ufunc(name, TWO_OPERANDS, { rule: "bool", flags: 2, bool });
  return ((a: unknown, b: unknown, options?: ElementwiseOptions): NDArray => {
    using work = new Workspace(name);
    const operands = ufunc.operands(work, [a, b], options).map((operand) => truthOf(work, operand));
    return ufunc.run(work, operands, ufunc.typeFor(operands, options), options?.out);
  }) as Binary<"bool">;
}

function predicate(
  name: string,
  real: (k: Elements, a: number) => boolean,
  complex: (k: Elements, a: Complex) => boolean,
): Unary<"bool"> {
  return unary(name, { rule: "bool", real, complex });
}

/** Whether both are not zero. */
export const logicalAnd = /* @__PURE__ */ connective("logicalAnd", (_, a, b) => a && b);
/** Whether at least one is not zero. */
export const logicalOr = /* @__PURE__ */ connective("logicalOr", (_, a, b) => a || b);
/** Whether exactly one is not zero. */
export const logicalXor = /* @__PURE__ */ connective("logicalXor", (_, a, b) => a !== b);

/** Whether it is zero. */
export const logicalNot = /* @__PURE__ */ predicate(
  "logicalNot",
  (_, a) => a === 0,
  (_, a) => a.re === 0 && a.im === 0,
);

/** Whether it is NaN, or a part of a complex number is. */
export const isnan = /* @__PURE__ */ predicate(
  "isnan",
  (k, a) => k.isNaN(a),
  (k, a) => k.isNaN(a.re) || k.isNaN(a.im),
);

/** Whether it is infinite, or a part of a complex number is. */
export const isinf = /* @__PURE__ */ predicate(
  "isinf",
  (_, a) => Math.abs(a) === Infinity,
  (_, a) => Math.abs(a.re) === Infinity || Math.abs(a.im) === Infinity,
);

/** Whether it is neither NaN nor infinite. */
export const isfinite = /* @__PURE__ */ predicate(
  "isfinite",
  (_, a) => Math.abs(a) < Infinity,
  (_, a) => Math.abs(a.re) < Infinity && Math.abs(a.im) < Infinity,
);
