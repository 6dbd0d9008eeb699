/** Roots, exponentials, logarithms and trigonometry. Integers are taken as float32. */
import type { Complex } from "../../dtype.js";
import {
  COMPLEX_MATH,
  type Complexes,
  complexCosh,
  complexExp,
  complexLog,
  complexSinh,
  complexSqrt,
} from "./complex-math.js";
import type { Binary, Unary } from "./signatures.js";
import { binary, type Elements, unary } from "./ufunc.js";

function ofOne(
  name: string,
  real: (k: Elements, a: number) => number,
  complex?: (k: Complexes, a: Complex) => Complex,
): Unary<"inexact"> {
  return unary(name, { rule: "inexact", real, complex, helpers: COMPLEX_MATH });
}

function ofTwo(name: string, real: (k: Elements, a: number, b: number) => number): Binary<"inexact"> {
  return binary(name, { rule: "inexact", real });
}

function complexSin(k: Complexes, a: Complex): Complex {
  const { re, im } = k.complexSinh({ re: -a.im, im: a.re });
  return { re: im, im: -re };
}

function complexCos(k: Complexes, a: Complex): Complex {
  return k.complexCosh({ re: -a.im, im: a.re });
}

/** The square root. A negative real number gives NaN. */
export const sqrt = /* @__PURE__ */ ofOne("sqrt", (_, a) => Math.sqrt(a), complexSqrt);
/** The cube root, also of negative numbers. */
export const cbrt = /* @__PURE__ */ ofOne("cbrt", (_, a) => Math.cbrt(a));
/** e to the power of `a`. */
export const exp = /* @__PURE__ */ ofOne("exp", (_, a) => Math.exp(a), complexExp);
/** `exp(a) - 1`, accurate near 0. */
export const expm1 = /* @__PURE__ */ ofOne("expm1", (_, a) => Math.expm1(a));
/** The natural logarithm. */
export const log = /* @__PURE__ */ ofOne("log", (_, a) => Math.log(a), complexLog);
/** The logarithm to base 2. */
export const log2 = /* @__PURE__ */ ofOne("log2", (_, a) => Math.log2(a));
/** The logarithm to base 10. */
export const log10 = /* @__PURE__ */ ofOne("log10", (_, a) => Math.log10(a));
/** `log(1 + a)`, accurate near 0. */
export const log1p = /* @__PURE__ */ ofOne("log1p", (_, a) => Math.log1p(a));

/** The sine of an angle in radians. */
export const sin = /* @__PURE__ */ ofOne("sin", (_, a) => Math.sin(a), complexSin);
/** The cosine of an angle in radians. */
export const cos = /* @__PURE__ */ ofOne("cos", (_, a) => Math.cos(a), complexCos);
/** The tangent of an angle in radians. */
export const tan = /* @__PURE__ */ ofOne("tan", (_, a) => Math.tan(a));
/** The inverse of `sin`, from -π/2 to π/2. */
export const arcsin = /* @__PURE__ */ ofOne("arcsin", (_, a) => Math.asin(a));
/** The inverse of `cos`, from 0 to π. */
export const arccos = /* @__PURE__ */ ofOne("arccos", (_, a) => Math.acos(a));
/** The inverse of `tan`, from -π/2 to π/2. */
export const arctan = /* @__PURE__ */ ofOne("arctan", (_, a) => Math.atan(a));

/** The hyperbolic sine. */
export const sinh = /* @__PURE__ */ ofOne("sinh", (_, a) => Math.sinh(a), complexSinh);
/** The hyperbolic cosine. */
export const cosh = /* @__PURE__ */ ofOne("cosh", (_, a) => Math.cosh(a), complexCosh);
/** The hyperbolic tangent. */
export const tanh = /* @__PURE__ */ ofOne("tanh", (_, a) => Math.tanh(a));
/** The inverse of `sinh`. */
export const arcsinh = /* @__PURE__ */ ofOne("arcsinh", (_, a) => Math.asinh(a));
/** The inverse of `cosh`. It is NaN below 1. */
export const arccosh = /* @__PURE__ */ ofOne("arccosh", (_, a) => Math.acosh(a));
/** The inverse of `tanh`. It is NaN outside -1 to 1. */
export const arctanh = /* @__PURE__ */ ofOne("arctanh", (_, a) => Math.atanh(a));

/** The angle of the point whose y is `a` and whose x is `b`. */
export const arctan2 = /* @__PURE__ */ ofTwo("arctan2", (_, a, b) => Math.atan2(a, b));
/** `sqrt(a * a + b * b)`, without overflow on the way. */
export const hypot = /* @__PURE__ */ ofTwo("hypot", (_, a, b) => Math.hypot(a, b));
