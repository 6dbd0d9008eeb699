import type { Floats } from "./float-functions.js";

/** eighths π/4 + factor (head + tail), for up to 4 eighths of a turn and a factor that multiplies exactly. */
export function angleFrom(k: Floats, eighths: number, factor: number, head: number, tail: number): number {
  const [eighth, eighthLow] = k.splitConstant(Math.PI / 4, 3.061616997868383e-17, k.format().fractionBits - 1);
  const [sum, lost] = k.exactSum(k.float(eighths) * eighth, factor * head);
  return sum + k.add(lost, k.fma(eighths, eighthLow, factor * tail));
}

/** asin |x| as head + tail. If it is steep there, that is half of acos |x| instead. */
export function reduceArcsine(k: Floats, x: number): [isSteep: boolean, head: number, tail: number] {
  const size = Math.abs(x);
  const isSteep = size > 0.5;
  const z = isSteep ? 0.5 * (1 - size) : x * x;
  const root = Math.sqrt(z);
  // WebGPU leaves the root of a negative number open.
  const head = size > 1 ? NaN : isSteep ? root : size;
  // Chebyshev fits of (asin s - s) / s³ for s² ≤ 0.25.
  const fit = k.byWidth(
    [0.033690847, 0.017149238, 0.031100662, 0.044599403, 0.07500094, 0.16666666],
    [
      0.028757851367421566, -0.014851887071247204, 0.01740087944269402, 0.005457506718640358, 0.01032281435018578,
      0.011479177415184906, 0.013971212973552933, 0.017352392720869973, 0.02237217294214989, 0.030381944138531247,
      0.04464285714635543, 0.07499999999998433, 0.16666666666666669,
    ],
  );
  return [isSteep, head, head * z * k.polynomial(z, fit)];
}

export function asin(k: Floats, x: number): number {
  const [isSteep, head, tail] = k.reduceArcsine(x);
  return k.timesSignOf(k.angleFrom(isSteep ? 2 : 0, isSteep ? -2 : 1, head, tail), x);
}

export function acos(k: Floats, x: number): number {
  const [isSteep, head, tail] = k.reduceArcsine(x);
  const steepEighths = x < 0 ? 4 : 0;
  return k.angleFrom(isSteep ? steepEighths : 2, k.timesSignOf(isSteep ? 2 : -1, x), head, tail);
}

export function atan2(k: Floats, y: number, x: number): number {
  const isSteep = Math.abs(y) > Math.abs(x);
  const sizes = isSteep ? [Math.abs(x), Math.abs(y)] : [Math.abs(y), Math.abs(x)];
  // Scaling keeps their sum finite and their difference normal.
  const factor = k.float(sizes[1] > 1e20 ? 0.25 : 2 ** 30);
  const [small, large] = sizes.map((size) => size * factor);
  // Near the diagonal, the angle is measured from there.
  const isDiagonal = 2 * small > large || small === Infinity;
  const [above, below] = isDiagonal ? [small - large, small + large] : [small, large];
  const ratio = above / below;
  const t = small === large ? 0 : ratio;
  const z = t * t;
  // Chebyshev fits of (atan t - t) / t³ for t² ≤ 0.25.
  const fit = k.byWidth(
    [0.04225686, -0.08235506, 0.110068806, -0.142798, 0.19999875, -0.33333334],
    [
      -0.009215792047089858, 0.025006503566489507, -0.03806653672057366, 0.04628024868570153, -0.05240099507994713,
      0.05879578429582425, -0.06666435677235948, 0.07692294712540285, -0.09090908620322523, 0.11111111100917376,
      -0.14285714285599188, 0.19999999999999488, -0.3333333333333333,
    ],
  );

  const inOctant = k.float(isDiagonal);
  const inQuadrant = isSteep ? 2 - inOctant : inOctant;
  const isLeft = k.hasSignBit(x);
  const eighths = isLeft ? 4 - inQuadrant : inQuadrant;
  return k.timesSignOf(k.angleFrom(eighths, isSteep === isLeft ? 1 : -1, t, t * z * k.polynomial(z, fit)), y);
}

export function atan(k: Floats, x: number): number {
  return k.atan2(x, k.float(1));
}
