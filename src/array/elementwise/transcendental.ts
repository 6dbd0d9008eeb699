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

export const sqrt = /* @__PURE__ */ ofOne("sqrt", (_, a) => Math.sqrt(a), complexSqrt);
export const cbrt = /* @__PURE__ */ ofOne("cbrt", (_, a) => Math.cbrt(a));
export const exp = /* @__PURE__ */ ofOne("exp", (_, a) => Math.exp(a), complexExp);
export const expm1 = /* @__PURE__ */ ofOne("expm1", (_, a) => Math.expm1(a));
export const log = /* @__PURE__ */ ofOne("log", (_, a) => Math.log(a), complexLog);
export const log2 = /* @__PURE__ */ ofOne("log2", (_, a) => Math.log2(a));
export const log10 = /* @__PURE__ */ ofOne("log10", (_, a) => Math.log10(a));
export const log1p = /* @__PURE__ */ ofOne("log1p", (_, a) => Math.log1p(a));

export const sin = /* @__PURE__ */ ofOne("sin", (_, a) => Math.sin(a), complexSin);
export const cos = /* @__PURE__ */ ofOne("cos", (_, a) => Math.cos(a), complexCos);
export const tan = /* @__PURE__ */ ofOne("tan", (_, a) => Math.tan(a));
export const arcsin = /* @__PURE__ */ ofOne("arcsin", (_, a) => Math.asin(a));
export const arccos = /* @__PURE__ */ ofOne("arccos", (_, a) => Math.acos(a));
export const arctan = /* @__PURE__ */ ofOne("arctan", (_, a) => Math.atan(a));

export const sinh = /* @__PURE__ */ ofOne("sinh", (_, a) => Math.sinh(a), complexSinh);
export const cosh = /* @__PURE__ */ ofOne("cosh", (_, a) => Math.cosh(a), complexCosh);
export const tanh = /* @__PURE__ */ ofOne("tanh", (_, a) => Math.tanh(a));
export const arcsinh = /* @__PURE__ */ ofOne("arcsinh", (_, a) => Math.asinh(a));
export const arccosh = /* @__PURE__ */ ofOne("arccosh", (_, a) => Math.acosh(a));
export const arctanh = /* @__PURE__ */ ofOne("arctanh", (_, a) => Math.atanh(a));

/** The angle of the point whose y is `a` and whose x is `b`. */
export const arctan2 = /* @__PURE__ */ ofTwo("arctan2", (_, a, b) => Math.atan2(a, b));
export const hypot = /* @__PURE__ */ ofTwo("hypot", (_, a, b) => Math.hypot(a, b));
