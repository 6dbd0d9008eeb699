/**
 * Small vectors and matrices, in the kernel language. A vector is a list of numbers and a matrix a list of rows. Each
 * function means the same as plain JavaScript, given a `k` that has the others. Sizes are known at compile time, so
 * what is thrown here stops the compilation.
 */
import type { Matrix, Vector, VectorFunctions } from "../language.js";

type Either = readonly (number | Vector)[];

export function add(k: VectorFunctions, a: Either, b: Either): Either {
  if (typeof a !== "object" || typeof b !== "object" || a.length !== b.length || typeof a[0] !== typeof b[0]) {
    throw new RangeError("k.add takes two vectors or two matrices of one size.");
  }
  return a.map((item, i) => (typeof item === "object" ? k.add(item, b[i] as Vector) : item + (b[i] as number)));
}

export function subtract(k: VectorFunctions, a: Either, b: Either): Either {
  if (typeof a !== "object" || typeof b !== "object" || a.length !== b.length || typeof a[0] !== typeof b[0]) {
    throw new RangeError("k.subtract takes two vectors or two matrices of one size.");
  }
  return a.map((item, i) => (typeof item === "object" ? k.subtract(item, b[i] as Vector) : item - (b[i] as number)));
}

export function scale(k: VectorFunctions, a: Either, factor: number): Either {
  if (typeof a !== "object" || typeof factor === "object" || factor === undefined) {
    throw new RangeError("k.scale takes a vector or a matrix, and then a number.");
  }
  return a.map((item) => (typeof item === "object" ? k.scale(item, factor) : item * factor));
}

export function dot(_: VectorFunctions, a: Vector, b: Vector): number {
  if ([a, b].some((v) => typeof v !== "object" || typeof v[0] === "object" || v.length !== a.length || !v.length)) {
    throw new RangeError("k.dot takes two vectors of one length.");
  }
  return a.map((item, i) => item * b[i]).reduce((sum, product) => sum + product);
}

export function cross(_: VectorFunctions, a: Vector, b: Vector): Vector {
  if ([a, b].some((v) => typeof v !== "object" || typeof v[0] === "object" || v.length !== 3)) {
    throw new RangeError("k.cross takes two vectors of length 3.");
  }
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function norm(k: VectorFunctions, a: Vector): number {
  if (typeof a !== "object" || typeof a[0] === "object") throw new RangeError("k.norm takes a vector.");
  return Math.sqrt(k.dot(a, a));
}

export function outer(k: VectorFunctions, a: Vector, b: Vector): Matrix {
  if ([a, b].some((v) => typeof v !== "object" || typeof v[0] === "object")) {
    throw new RangeError("k.outer takes two vectors.");
  }
  return a.map((item) => k.scale(b, item));
}

export function transpose(_: VectorFunctions, a: Matrix): Matrix {
  if (typeof a !== "object" || a.some((row) => typeof row !== "object" || row.length !== a[0].length)) {
    throw new RangeError("k.transpose takes a matrix: a list of rows of one length.");
  }
  return a[0].map((_, column) => a.map((row) => row[column]));
}

export function matmul(k: VectorFunctions, a: Either, b: Either): Either | number {
  if (typeof a !== "object" || typeof b !== "object") throw new RangeError("k.matmul takes matrices or vectors.");
  if (typeof a[0] === "object") return (a as Matrix).map((row) => k.matmul(row, b as Matrix));
  if (a.length !== b.length) {
    throw new RangeError(
      `k.matmul needs as many columns on the left (${a.length}) as rows on the right (${b.length}).`,
    );
  }
  if (typeof b[0] !== "object") return k.dot(a as Vector, b as Vector);
  return k.transpose(b as Matrix).map((column) => k.dot(a as Vector, column));
}

export function det(k: VectorFunctions, a: Matrix): number {
  // Expanding by minors is exact on integers, but takes n! steps.
  if (typeof a !== "object" || a.length > 4 || a.some((row) => typeof row !== "object" || row.length !== a.length)) {
    throw new RangeError("k.det takes a square matrix of up to 4 rows.");
  }
  if (a.length === 1) return a[0][0];
  return a[0]
    .map((item, column) => item * k.det(a.slice(1).map((row) => [...row.slice(0, column), ...row.slice(column + 1)])))
    .reduce((sum, term, column) => (column % 2 ? sum - term : sum + term));
}

export function inverse(k: VectorFunctions, a: Matrix): Matrix {
  if (typeof a !== "object" || a.some((row) => typeof row !== "object" || row.length !== a.length)) {
    throw new RangeError("k.inverse takes a square matrix.");
  }
  return k.solve(
    a,
    a.map((row, i) => row.map((_, j) => (i === j ? 1 : 0))),
  );
}

/** Gaussian elimination with partial pivoting, which forms no product of entries that could leave a float's range. */
export function solve(_: VectorFunctions, a: Matrix, b: Either): Either {
  if (typeof a !== "object" || a.some((row) => typeof row !== "object" || row.length !== a.length)) {
    throw new RangeError("k.solve takes a square matrix first.");
  }
  const n = a.length;
  if (typeof b !== "object" || b.length !== n) {
    throw new RangeError(`k.solve takes a vector or a matrix of ${n} rows after a matrix of ${n}.`);
  }
  // Every item of this variable is given a quotient at some point, which makes them all floats from the start.
  let rows = a.map((row, i) => [...row, ...(typeof b[i] === "object" ? b[i] : [b[i]])]);
  for (const step of a.keys()) {
    for (const other of a.keys()) {
      if (other > step && Math.abs(rows[other][step]) > Math.abs(rows[step][step])) {
        rows = rows.map((_, i, all) => all[i === step ? other : i === other ? step : i]);
      }
    }
    const pivot = rows[step];
    rows = rows.map((row, i) => (i > step ? row.map((item, j) => item - (row[step] / pivot[step]) * pivot[j]) : row));
  }
  for (const fromEnd of a.keys()) {
    const step = n - 1 - fromEnd;
    const solved = rows[step].map((item, _, row) => item / row[step]);
    rows = rows.map((row, i) =>
      i === step ? solved : row.map((item, j) => (i < step && j >= n ? item - row[step] * solved[j] : item)),
    );
  }
  return rows.map((row) => (typeof b[0] === "object" ? row.slice(n) : row[n]));
}
