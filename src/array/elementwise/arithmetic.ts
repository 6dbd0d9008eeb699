import { type Complex, type DType, isInexact } from "../../dtype.js";
import { ArgumentError } from "../../errors.js";
import { View } from "../view.js";
import type { Operand } from "./align.js";
import { COMPLEX_MATH, type Complexes, complexPower, complexProduct, complexQuotient } from "./complex-math.js";
import { binary, type Elements, unary } from "./ufunc.js";

/** `a + b`. Integers wrap around. */
export const add = /* @__PURE__ */ binary("add", {
  rule: "same",
  real: (_: Elements, a: number, b: number) => a + b,
  complex: (_: Elements, a: Complex, b: Complex) => ({ re: a.re + b.re, im: a.im + b.im }),
});

/** `a - b`. Integers wrap around, unsigned ones below 0 too. */
export const subtract = /* @__PURE__ */ binary("subtract", {
  rule: "same",
  real: (_: Elements, a: number, b: number) => a - b,
  bool: "Use logicalXor(), or convert it with astype().",
  complex: (_: Elements, a: Complex, b: Complex) => ({ re: a.re - b.re, im: a.im - b.im }),
});

/** `a * b`, element by element. Integers wrap around. */
export const multiply = /* @__PURE__ */ binary("multiply", {
  rule: "same",
  real: (_: Elements, a: number, b: number) => a * b,
  complex: complexProduct,
});

/** `a / b`. Integers give float32. */
export const divide = /* @__PURE__ */ binary("divide", {
  rule: "inexact",
  real: (_: Elements, a: number, b: number) => a / b,
  complex: complexQuotient,
});

/**
 * `a ** b`. An integer to a negative power is an `ArgumentError` if that is a number, and truncated if it comes from an
 * array.
 */
export const power = /* @__PURE__ */ binary("power", {
  rule: "numeric",
  real: floatPower,
  integer: integerPower,
  complex: complexPower,
  helpers: COMPLEX_MATH,
  check: refuseNegativePower,
});

function floatPower(_: Elements, base: number, exponent: number): number {
  // The commonest power need not cost a logarithm.
  if (exponent === 2) return base * base;
  // JavaScript gives NaN for 1 to the power of NaN and for ±1 to an infinite one, where NumPy gives 1.
  return base === 1 || (base === -1 && Math.abs(exponent) === Infinity) ? 1 : base ** exponent;
}

function integerPower(k: Elements, base: number, exponent: number): number {
  if (exponent < 0) return Math.abs(base) !== 1 ? 0 : exponent & 1 ? base : 1;
  let product = k.cast(k.dtype, 1) as number;
  let factor = base;
  for (let rest = exponent; rest > 0; rest >>= 1) {
    if (rest & 1) product *= factor;
    factor *= factor;
  }
  return product;
}

function refuseNegativePower([, exponent]: readonly Operand[], dtype: DType): void {
  if (isInexact(dtype) || exponent instanceof View || Number(exponent) >= 0) return;
  throw new ArgumentError("power", {
    argument: "b",
    expected: "0 or more for an integer base",
    received: String(exponent),
    remedy: 'Pass { dtype: "float32" }.',
  });
}

/** `-a`. Unsigned integers wrap around. */
export const negative = /* @__PURE__ */ unary("negative", {
  rule: "same",
  real: (_: Elements, a: number) => -a,
  bool: "Use logicalNot(), or convert it with astype().",
  complex: (_: Elements, a: Complex) => ({ re: -a.re, im: -a.im }),
});

/** The magnitude, which is real for a complex number. */
export const abs = /* @__PURE__ */ unary("abs", {
  rule: "part",
  real: (_: Elements, a: number) => Math.abs(a),
  complex: (_: Elements, a: Complex) => Math.hypot(a.re, a.im),
});

/** -1, 0 or 1, and NaN for NaN. */
export const sign = /* @__PURE__ */ unary("sign", {
  rule: "same",
  // NumPy's sign of -0 is 0.
  real: (_: Elements, a: number) => (a === 0 ? 0 : Math.sign(a)),
  bool: "Convert it with astype().",
});

/** `a * a`. Integers wrap around. */
export const square = /* @__PURE__ */ unary("square", {
  rule: "numeric",
  real: (_: Elements, a: number) => a * a,
  complex: (k: Complexes, a: Complex) => k.complexProduct(a, a),
  helpers: { complexProduct },
});

/** `1 / a`. As in NumPy, integers stay integers, so most give 0. */
export const reciprocal = /* @__PURE__ */ unary("reciprocal", {
  rule: "numeric",
  real: (_: Elements, a: number) => 1 / a,
  integer: (_: Elements, a: number) => Math.trunc(1 / a),
  complex: (k: Complexes, a: Complex) => k.complexQuotient({ re: k.float(1), im: k.float(0) }, a),
  helpers: { complexQuotient },
});

/** The lesser of the two, or NaN if either is. */
export const minimum = /* @__PURE__ */ binary("minimum", {
  rule: "same",
  real: (_: Elements, a: number, b: number) => Math.min(a, b),
});

/** The greater of the two, or NaN if either is. */
export const maximum = /* @__PURE__ */ binary("maximum", {
  rule: "same",
  real: (_: Elements, a: number, b: number) => Math.max(a, b),
});
