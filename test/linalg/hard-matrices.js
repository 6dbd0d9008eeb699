// Matrices on which factorisations are known to go wrong.

import { isDouble } from "../support/features.js";
import { adjoint, diagonal, identity, noise, product, scaled, sum, tabulate } from "./host-matrices.js";

/** Multiplies from the left by a few random reflections, which keeps the singular values. */
function mixed(a, dtype, seed) {
  return [0, 1, 2].reduce((sofar, turn) => {
    const u = noise(a.rows, 1, dtype, seed + turn);
    const factor = -2 / product(adjoint(u), u).re[0];
    return sum(
      sofar,
      product(
        scaled(u, () => factor),
        adjoint(u),
        sofar,
      ),
    );
  }, a);
}

/** With `isHermitian` the values are eigenvalues, and otherwise singular values. */
export function withValues(rows, columns, dtype, valueAt, isHermitian = false) {
  const half = mixed(diagonal(columns, rows, valueAt), dtype, 10);
  return mixed(adjoint(half), dtype, isHermitian ? 10 : 20);
}

/** Matrices of one shape by name: all, or those in `names`. */
export function hardMatrices(rows, columns, dtype, isHermitian = false, names = undefined) {
  const [last, digits, far] = [
    Math.max(Math.min(rows, columns) - 1, 1),
    ...(isDouble(dtype) ? [18, 1e290] : [9, 1e30]),
  ];
  const random = () => {
    const whole = noise(rows, columns, dtype);
    return isHermitian ? sum(whole, adjoint(whole)) : whole;
  };
  const valued = (valueAt) => withValues(rows, columns, dtype, valueAt, isHermitian);
  const band = (onDiagonal, beside) =>
    tabulate(rows, columns, (i, j) => (i === j ? onDiagonal(i) : Math.abs(i - j) === 1 ? beside(Math.min(i, j)) : 0));
  const makers = {
    random,
    "of half the rank": () => valued((place) => (place % 2) * (1 + place)),
    "ill-conditioned": () => valued((place) => 10 ** ((-digits * place) / last)),
    clustered: () => valued((place) => (place % 3 === 0 ? -1 : 1) + place * 10 ** (2 - digits)),
    graded: () => scaled(random(), (i, j) => 10 ** (-digits * (i / rows + j / columns))),
    zeros: () => scaled(random(), () => 0),
    ones: () => tabulate(rows, columns, () => 1),
    identity: () => diagonal(rows, columns, () => 1),
    Hilbert: () => tabulate(rows, columns, (i, j) => 1 / (1 + i + j)),
    "glued Wilkinson": () =>
      band(
        (place) => Math.abs((place % 21) - 10),
        (place) => (place % 21 === 20 ? 10 ** (-digits / 2) : 1),
      ),
    huge: () => scaled(random(), () => far),
    tiny: () => scaled(random(), () => 1 / far),
  };
  return Object.fromEntries((names ?? Object.keys(makers)).map((name) => [name, makers[name]()]));
}

export function definite(size, dtype, seed) {
  const root = noise(size, 3, dtype, seed);
  return sum(product(root, adjoint(root)), identity(size));
}
