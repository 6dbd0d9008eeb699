import type { Floats } from "./float-functions.js";

/** The sine and cosine of what is left of |x| after whole quarter turns, and the number of those. */
export function reducedSineAndCosine(k: Floats, x: number): [sine: number, cosine: number, quadrant: number] {
  const [quadrant, r, low] = k.reduceAngle(Math.abs(x));
  const z = r * r;
  // Chebyshev fits of (sin r - r) / r³ and of (cos r - 1 + r²/2) / r⁴, for r² ≤ 0.62.
  const sineFit = k.byWidth(
    [-0.00019586606, 0.008332742, -0.16666664],
    [
      1.5917412836707387e-10, -2.5051121875169608e-8, 2.755731605459391e-6, -0.0001984126983666588,
      0.008333333333330887, -0.16666666666666666,
    ],
  );
  const cosineFit = k.byWidth(
    [2.4546654e-5, -0.0013888297, 0.041666664],
    [
      -1.138218421447753e-11, 2.0876140031390975e-9, -2.755731724172776e-7, 2.48015872987077e-5, -0.0013888888888887359,
      0.041666666666666664,
    ],
  );
  const sineTail = k.fma(z, k.fma(r, k.polynomial(z, sineFit), -0.5 * low), low);
  const cosineTail = k.fma(z * z, k.polynomial(z, cosineFit), -r * low);
  return [r + sineTail, 1 + k.fma(z, -0.5, cosineTail), quadrant];
}

/** The sine of |x| plus some quarter turns. */
export function shiftedSine(k: Floats, x: number, quarterTurns: number): number {
  const [sine, cosine, quadrant] = k.reducedSineAndCosine(x);
  const size = (quadrant + quarterTurns) & 1 ? cosine : sine;
  return (quadrant + quarterTurns) & 2 ? -size : size;
}

export function sin(k: Floats, x: number): number {
  return k.timesSignOf(k.shiftedSine(x, 0), x);
}

export function cos(k: Floats, x: number): number {
  return k.shiftedSine(x, 1);
}

export function tan(k: Floats, x: number): number {
  const [sine, cosine, quadrant] = k.reducedSineAndCosine(x);
  const [above, below] = quadrant & 1 ? [-cosine, sine] : [sine, cosine];
  return k.timesSignOf(above / below, x);
}
