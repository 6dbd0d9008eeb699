import { binary, type Elements, unary } from "./ufunc.js";

/** `a & b`, of integers or bool. */
export const bitwiseAnd = /* @__PURE__ */ binary("bitwiseAnd", {
  rule: "same",
  integer: (_: Elements, a: number, b: number) => a & b,
});

/** `a | b`, of integers or bool. */
export const bitwiseOr = /* @__PURE__ */ binary("bitwiseOr", {
  rule: "same",
  integer: (_: Elements, a: number, b: number) => a | b,
});

/** `a ^ b`, of integers or bool. */
export const bitwiseXor = /* @__PURE__ */ binary("bitwiseXor", {
  rule: "same",
  integer: (_: Elements, a: number, b: number) => a ^ b,
});

/** `~a` of integers, and the opposite of bool. */
export const invert = /* @__PURE__ */ unary("invert", {
  rule: "same",
  integer: (_: Elements, a: number) => ~a,
  bool: (_: Elements, a: boolean) => !a,
});

/** `a << b`, of integers. A count that is negative or past the width shifts every bit out. */
export const leftShift = /* @__PURE__ */ binary("leftShift", {
  rule: "numeric",
  integer: (k: Elements, a: number, b: number) => (b >= 0 && b < k.bits ? a << b : 0),
});

/** `a >> b`, of integers. A count that is negative or past the width leaves only the sign: 0 or -1. */
export const rightShift = /* @__PURE__ */ binary("rightShift", {
  rule: "numeric",
  integer: (k: Elements, a: number, b: number) => (b >= 0 && b < k.bits ? a >> b : (a >> (k.bits - 1)) >> 1),
});
