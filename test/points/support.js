import assert from "node:assert/strict";
import { loadCases } from "../support/fixtures.js";
import { randomFraction } from "../support/generators.js";
import { filled, rowsOf, TYPED_ARRAYS } from "../support/host-arrays.js";

export const CASES = loadCases("clouds", "points");

export function cloudOf(rows, dtype = "float32") {
  return { data: TYPED_ARRAYS[dtype].from(rows.flat()), shape: [rows.length, 3], dtype };
}

/** `place` gets three random fractions and the point's index. */
export function generated(count, place, { seed = 1, dtype } = {}) {
  const fractions = (i) => [0, 1, 2].map((axis) => randomFraction(3 * i + axis, seed));
  return cloudOf(
    Array.from({ length: count }, (_, i) => place(fractions(i), i)),
    dtype,
  );
}

const NAN = [Number.NaN, Number.NaN, Number.NaN];
const halved = (point, times) => point.map((value) => value * 2 ** -times);

/** Clouds that break grids and trees, each with a radius that takes in a few neighbours. */
export const HARD_CLOUDS = [
  ["no points", cloudOf([]), 1],
  ["one point", cloudOf([[1, 2, 3]]), 1],
  ["two points", generated(2, (point) => point), 2],
  ["only missing points", cloudOf([NAN, NAN, NAN]), 1],
  ["collinear points", generated(150, ([t]) => [t, 2 * t, -t]), 0.1],
  ["identical points", generated(300, () => [0.1, 0.2, 0.3]), 1],
  ["a lattice, full of ties", generated(600, (_, i) => [(i * 7) % 10, ((i / 10) | 0) % 10, (i / 100) | 0]), 2],
  ["a pile within a cloud", generated(700, (point, i) => (i % 3 ? point : [0.5, 0.5, 0.5])), 0.15],
  ["two piles in one cell", generated(400, (point, i) => (i < 9 ? point : [0.5, 0.5, 0.5 + (i % 2) * 1e-6])), 0.1],
  ["every point twice", generated(500, (_, i) => [0, 1, 2].map((axis) => randomFraction(i % 250, axis))), 0.2],
  [
    "far outliers",
    generated(600, (point, i) => (i % 200 === 7 ? point.map((v) => (v - 0.5) * 1e3 ** (1 + i / 100)) : point)),
    0.15,
  ],
  ["clusters of many sizes", generated(900, (point, i) => halved(point, 9 * (i % 6))), 2 ** -20],
  ["holes", generated(500, (point, i) => [point, point, NAN, point, [0.5, Infinity, 0.5], [1e30, 0, 0]][i % 6]), 0.2],
  ["nanometres in metres", generated(300, (point) => point.map((value) => value * 1e-8)), 2e-9],
].map(([name, points, radius]) => ({ name, points, radius }));

export const isPresent = (point) => point.every((value) => Math.abs(value) <= 1e18);

/** For each query every point that is present, as { index, squared }, in the arithmetic of `dtype`. */
export function allPairs(points, queries, dtype = points.dtype) {
  const round = dtype === "float32" ? Math.fround : Number;
  const candidates = [...rowsOf(points).entries()].filter(([, point]) => isPresent(point));
  return rowsOf(queries).map((query) =>
    (isPresent(query) ? candidates : []).map(([index, point]) => {
      const [x, y, z] = point.map((value, axis) => round(round(value - query[axis]) ** 2));
      return { index, squared: round(round(x + y) + z) };
    }),
  );
}

/** Each number is within `margin` of its counterpart, or the same NaN or infinity. */
export function assertAllWithin(actual, expected, margin) {
  assert.equal(actual.length, expected.length);
  const marginAt = typeof margin === "function" ? margin : () => margin;
  for (let i = 0; i < expected.length; i++) {
    if (Object.is(actual[i], expected[i]) || Math.abs(actual[i] - expected[i]) <= marginAt(expected[i])) continue;
    assert.fail(`element ${i} is ${actual[i]}, not within ${marginAt(expected[i])} of ${expected[i]}`);
  }
}

export const SMALL_CLOUD = generated(20, (point) => point);
export const NOT_CLOUDS = [[6], [4, 2], [3, 5], [2, 2, 3]].map((shape) => filled(shape, "float32", 1));

/** What `work` gives, and the warnings that it printed. */
export async function withWarnings(t, work) {
  const { mock } = t.mock.method(console, "warn", () => {});
  const result = await work();
  const warnings = mock.calls.map((call) => call.arguments[0]);
  mock.restore();
  return { result, warnings };
}
