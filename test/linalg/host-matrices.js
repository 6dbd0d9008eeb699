// Complex matrices in double precision on the host, which judge what a device found.
import assert from "node:assert/strict";
import { randomFraction } from "../support/generators.js";
import { PART_TYPES, TYPED_ARRAYS } from "../support/host-arrays.js";

const PROBES = 4;

/** `valueAt` gives a number, or its two parts. */
export function tabulate(rows, columns, valueAt) {
  const [re, im] = [0, 1].map(() => new Float64Array(rows * columns));
  for (let at = 0; at < re.length; at++) {
    const value = valueAt(Math.floor(at / columns), at % columns);
    re[at] = typeof value === "number" ? value : value[0];
    im[at] = typeof value === "number" ? 0 : value[1];
  }
  return { rows, columns, re, im };
}

export const entry = ({ columns, re, im }, row, column) => [re[row * columns + column], im[row * columns + column]];
export const adjoint = (a) =>
  tabulate(a.columns, a.rows, (i, j) => [a.re[j * a.columns + i], -a.im[j * a.columns + i]]);
export const diagonal = (rows, columns, valueAt) => tabulate(rows, columns, (i, j) => (i === j ? valueAt(i) : 0));
export const identity = (size) => diagonal(size, size, () => 1);
export function scaled(a, factorAt) {
  const { re: factors } = tabulate(a.rows, a.columns, factorAt);
  return { ...a, re: a.re.map((x, at) => x * factors[at]), im: a.im.map((x, at) => x * factors[at]) };
}
export const sum = (a, b) => ({ ...a, re: a.re.map((x, at) => x + b.re[at]), im: a.im.map((x, at) => x + b.im[at]) });

export function noise(rows, columns, dtype, seed = 1) {
  const draw = (i, j, part) => randomFraction(i * columns + j, 2 * seed + part) - 0.5;
  return tabulate(rows, columns, (i, j) => [draw(i, j, 0), dtype in PART_TYPES ? draw(i, j, 1) : 0]);
}

function multiply(a, b) {
  assert.equal(a.columns, b.rows);
  const c = tabulate(a.rows, b.columns, () => 0);
  for (let i = 0; i < a.rows; i++) {
    for (let step = 0; step < a.columns; step++) {
      const [re, im] = [a.re[i * a.columns + step], a.im[i * a.columns + step]];
      for (let j = 0, from = step * b.columns, to = i * b.columns; j < b.columns; j++) {
        c.re[to + j] += re * b.re[from + j] - im * b.im[from + j];
        c.im[to + j] += re * b.im[from + j] + im * b.re[from + j];
      }
    }
  }
  return c;
}

export const product = (...factors) => factors.reduceRight((rest, factor) => multiply(factor, rest));

/** A batch of matrices of one shape, as a host array. */
export function stacked(matrices, dtype) {
  const [{ rows, columns }, parts] = [matrices[0], dtype in PART_TYPES ? 2 : 1];
  const data = new TYPED_ARRAYS[PART_TYPES[dtype] ?? dtype](matrices.length * rows * columns * parts);
  for (const [one, { re, im }] of matrices.entries()) {
    for (let at = 0; at < re.length; at++) {
      data[(one * re.length + at) * parts] = re[at];
      if (parts === 2) data[(one * re.length + at) * 2 + 1] = im[at];
    }
  }
  return { data, shape: [matrices.length, rows, columns], dtype };
}

/** The matrices of a device array of three axes. With two, each row is one. */
export async function matricesIn(array) {
  const [batch, rows, columns] = array.ndim === 3 ? array.shape : array.shape.toSpliced(1, 0, 1);
  const data = await array.read();
  const valueAt = (at) => (array.dtype in PART_TYPES ? [data[2 * at], data[2 * at + 1]] : data[at]);
  return Array.from({ length: batch }, (_, one) =>
    tabulate(rows, columns, (i, j) => valueAt((one * rows + i) * columns + j)),
  );
}

const normOf = ({ re, im }) => re.reduce((sofar, x, at) => Math.hypot(sofar, x, im[at]), 0);

/** NaN counts as the largest. */
export const largestIn = ({ re, im }) => re.reduce((most, x, at) => Math.max(most, Math.hypot(x, im[at])), 0);

/**
 * Two products are equal within `tolerance` of the second's norm, or with `scale` in every entry. They are compared on a
 * few vectors of random signs, which show any wrong entry and cost no more than a pass over each factor.
 */
export function assertProductsAgree(actual, expected, tolerance, subject, scale) {
  const signs = tabulate(expected.at(-1).columns, PROBES, (i, j) => (randomFraction(i, 90 + j) < 0.5 ? -1 : 1));
  const [found, wanted] = [actual, expected].map((factors) => product(...factors, signs));
  assert.equal(found.rows, wanted.rows);
  const difference = sum(
    found,
    scaled(wanted, () => -1),
  );
  const size = scale ?? Math.max(normOf(wanted), expected.length === 1 ? normOf(expected[0]) : 0);
  const error = scale === undefined ? normOf(difference) : largestIn(difference);
  assert.ok(error <= tolerance * size, `${subject} is off by ${error / size}`);
}

export function assertOrthonormal(columns, tolerance, subject) {
  const ones = diagonal(columns.columns, columns.columns, () => 1);
  assertProductsAgree([adjoint(columns), columns], [ones], tolerance, `the orthogonality of ${subject}`, 1);
}
