/** Kernel helpers for complex numbers. Branch cuts and signed zeros are those of C. */
import type { Bound } from "../../compiler/language.js";
import type { Complex } from "../../dtype.js";
import type { Elements } from "./ufunc.js";

export interface Complexes extends Elements, Bound<typeof COMPLEX_MATH> {}

export function complexProduct(_: Elements, a: Complex, b: Complex): Complex {
  return { re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re };
}

/** Smith's method (1962), which squares nothing. */
export function complexQuotient(k: Elements, a: Complex, b: Complex): Complex {
  const largest = Math.max(Math.abs(a.re), Math.abs(a.im), Math.abs(b.re), Math.abs(b.im));
  const scale = k.float(largest >= 2 ** k.format().bias ? 0.5 : 1);
  // Multiplying both by -i brings the divisor's larger part to the front.
  const isSteep = Math.abs(b.re) < Math.abs(b.im);
  const [[re, im], [large, small]] = [a, b].map((z) => [
    (isSteep ? z.im : z.re) * scale,
    (isSteep ? -z.re : z.im) * scale,
  ]);
  if (large === 0 && small === 0) return { re: a.re / Math.abs(b.re), im: a.im / Math.abs(b.im) };
  const ratio = small / large;
  const divisor = large + small * ratio;
  return { re: (re + im * ratio) / divisor, im: (im - re * ratio) / divisor };
}

/** A power of 2 whose square brings the modulus clear of both overflow and the subnormals. */
function safeScale(k: Elements, { re, im }: Complex): number {
  const largest = Math.max(Math.abs(re), Math.abs(im));
  return k.float(largest > 2 ** (k.format().bias - 2) ? 0.5 : largest < 2 ** (30 - k.format().bias) ? 2 ** 30 : 1);
}

export function complexSqrt(k: Complexes, z: Complex): Complex {
  const { re, im } = z;
  if (Math.abs(im) === Infinity) return { re: Math.abs(im), im };
  if (re === 0 && im === 0) return { re: Math.abs(re), im };
  const scale = k.safeScale(z);
  const [x, y] = [re * (scale * scale), im * (scale * scale)];
  const large = Math.sqrt((Math.abs(x) + Math.hypot(x, y)) * 0.5) / scale;
  const small = Math.abs(im) / (2 * large);
  return { re: re < 0 ? small : large, im: k.timesSignOf(re < 0 ? large : small, im) };
}

export function complexExp(k: Complexes, { re, im }: Complex): Complex {
  // The modulus may overflow where the parts do not, so a large one is applied in two halves.
  const isLarge = re > 80;
  const first = Math.exp(isLarge ? re * 0.5 : re);
  const second = isLarge ? first : 1;
  const [x, y] = [Math.cos(im), Math.sin(im)].map((part) => k.timesOrZero(k.timesOrZero(part, first), second));
  return { re: x, im: y };
}

export function complexLog(k: Complexes, z: Complex): Complex {
  const [x, y] = [Math.abs(z.re), Math.abs(z.im)];
  const [large, small] = [Math.max(x, y), Math.min(x, y)];
  const im = Math.atan2(z.im, z.re);
  // Near the unit circle, the modulus would round away what its logarithm is made of.
  if (large > 0.5 && large < 2) return { re: 0.5 * Math.log1p((large - 1) * (large + 1) + small * small), im };
  const scale = k.safeScale(z);
  return { re: Math.log(Math.hypot(x * scale, y * scale)) - Math.log(scale), im };
}

export function complexPower(k: Complexes, base: Complex, exponent: Complex): Complex {
  const one = { re: k.float(1), im: k.float(0) };
  if (exponent.re === 0 && exponent.im === 0) return one;
  if (base.re === 0 && base.im === 0) {
    const part = k.float(exponent.re > 0 ? 0 : NaN);
    return { re: part, im: part };
  }
  const isSmallWhole = exponent.im === 0 && Math.floor(exponent.re) === exponent.re && Math.abs(exponent.re) < 100;
  if (!isSmallWhole) return k.complexExp(k.complexProduct(exponent, k.complexLog(base)));

  // Products keep small powers exact, as in NumPy.
  const count = k.int32(Math.abs(exponent.re));
  let { re, im } = base;
  for (let bit = 30 - Math.clz32(count); bit >= 0; bit--) {
    ({ re, im } = k.complexProduct({ re, im }, { re, im }));
    if ((count >> bit) & 1) ({ re, im } = k.complexProduct({ re, im }, base));
  }
  return exponent.re < 0 ? k.complexQuotient(one, { re, im }) : { re, im };
}

export function complexSinh(k: Complexes, { re, im }: Complex): Complex {
  return { re: k.timesOrZero(Math.sinh(re), Math.cos(im)), im: k.timesOrZero(Math.cosh(re), Math.sin(im)) };
}

export function complexCosh(k: Complexes, { re, im }: Complex): Complex {
  return { re: Math.cosh(re) * Math.cos(im), im: k.timesOrZero(Math.sinh(re), Math.sin(im)) };
}

/** A product in which zero beats infinity and NaN, so that a real argument has a real result. */
function timesOrZero(k: Elements, a: number, b: number): number {
  return a === 0 ? k.timesSignOf(a, b) : b === 0 ? k.timesSignOf(b, a) : a * b;
}

export const COMPLEX_MATH = {
  complexCosh,
  complexExp,
  complexLog,
  complexProduct,
  complexQuotient,
  complexSinh,
  safeScale,
  timesOrZero,
};
