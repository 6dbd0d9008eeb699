// Judges a factorisation by its defining properties.
import assert from "node:assert/strict";
import { eigh, eigvalsh, qr, svd, svdvals } from "voxkiln/linalg";
import {
  adjoint,
  assertOrthonormal,
  assertProductsAgree,
  diagonal,
  entry,
  largestIn,
  matricesIn,
  scaled,
  stacked,
  tabulate,
} from "./host-matrices.js";
import { toleranceOf } from "./support.js";

function assertAscending(values, subject) {
  assert.ok(
    values.every((value, place) => place === 0 || value >= values[place - 1]),
    `${subject} are out of order`,
  );
}

function assertSignRule(vectors, subject) {
  for (let column = 0; column < vectors.columns; column++) {
    const entries = Array.from({ length: vectors.rows }, (_, row) => entry(vectors, row, column));
    const largest = entries.reduce((most, parts) => Math.max(most, Math.hypot(...parts)), 0);
    const obeys = entries.some(([re, im]) => re > 0.989 * largest && Math.abs(im) < 1e-5);
    assert.ok(obeys, `column ${column} of ${subject} breaks the sign rule`);
  }
}

/** Each takes a batch on the device, and judges the factors of every matrix. */
const CHECKS = {
  async svd(array, names, fullMatrices) {
    const { u, s, vh } = await svd(array, { fullMatrices });
    const [given, lefts, values, rights, alone] = await Promise.all(
      [array, u, s, vh, await svdvals(array)].map(matricesIn),
    );
    const [[, rows, columns], tolerance] = [array.shape, toleranceOf(array.dtype)];
    const inner = fullMatrices ? [rows, columns] : Array(2).fill(Math.min(rows, columns));
    for (const [one, name] of names.entries()) {
      const middle = diagonal(...inner, (place) => values[one].re[place]);
      assertProductsAgree([lefts[one], middle, rights[one]], [given[one]], tolerance, `the SVD of ${name}`);
      assertOrthonormal(lefts[one], tolerance, `u of ${name}`);
      assertOrthonormal(adjoint(rights[one]), tolerance, `vh of ${name}`);
      assertAscending([0, ...values[one].re.toReversed()], `the singular values of ${name}`);
      assertProductsAgree([adjoint(alone[one])], [adjoint(values[one])], tolerance, `svdvals of ${name}`);
      assertSignRule(lefts[one], `u of ${name}`);
    }
  },

  async qr(array, names, isComplete) {
    const { q, r } = await qr(array, { mode: isComplete ? "complete" : "reduced" });
    const [given, bases, uppers] = await Promise.all([array, q, r].map(matricesIn));
    const [[, rows, columns], tolerance] = [array.shape, toleranceOf(array.dtype)];
    assert.equal(q.shape[2], isComplete ? rows : Math.min(rows, columns));
    for (const [one, name] of names.entries()) {
      assertProductsAgree([bases[one], uppers[one]], [given[one]], tolerance, `the QR of ${name}`);
      assertOrthonormal(bases[one], tolerance, `q of ${name}`);
      const forbidden = tabulate(...r.shape.slice(1), (i, j) => {
        const [re, im] = entry(uppers[one], i, j);
        return i < j ? 0 : [i === j ? Math.min(re, 0) : re, im];
      });
      assert.equal(largestIn(forbidden), 0, `r of ${name} is not triangular with a positive diagonal`);
    }
  },

  async eigh(array, names) {
    const { eigenvalues, eigenvectors } = await eigh(array);
    const found = [array, eigenvalues, eigenvectors, await eigvalsh(array)];
    const [given, values, bases, alone] = await Promise.all(found.map(matricesIn));
    const tolerance = toleranceOf(array.dtype);
    for (const [one, name] of names.entries()) {
      const stretched = scaled(bases[one], (_, column) => values[one].re[column]);
      assertProductsAgree([stretched, adjoint(bases[one])], [given[one]], tolerance, `eigh of ${name}`);
      assertOrthonormal(bases[one], tolerance, `the eigenvectors of ${name}`);
      assertAscending(values[one].re, `the eigenvalues of ${name}`);
      assertProductsAgree([adjoint(alone[one])], [adjoint(values[one])], tolerance, `eigvalsh of ${name}`);
      assertSignRule(bases[one], `the eigenvectors of ${name}`);
    }
  },
};

export const FACTORISATIONS = Object.keys(CHECKS);

export function checkFactors(device, operation, matrices, dtype, isFull = false) {
  const array = device.array(stacked(Object.values(matrices), dtype));
  const names = Object.keys(matrices).map((name) => `${name} ${array.shape.slice(1).join("x")}`);
  return CHECKS[operation](array, names, isFull);
}
