import assert from "node:assert/strict";
import { eigh, eigvalsh, qr, svd, svdvals } from "voxkiln/linalg";
import { hardMatrices, withValues } from "./hard-matrices.js";
import {
  adjoint,
  assertOrthonormal,
  assertProductsAgree,
  diagonal,
  entry,
  largestIn,
  matricesIn,
  noise,
  scaled,
  stacked,
  tabulate,
} from "./host-matrices.js";
import { onEverySetup, toleranceOf } from "./support.js";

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

function check(device, operation, matrices, dtype, isFull = false) {
  const array = device.array(stacked(Object.values(matrices), dtype));
  const names = Object.keys(matrices).map((name) => `${name} ${array.shape.slice(1).join("x")}`);
  return CHECKS[operation](array, names, isFull);
}

const SMALL = [
  [1, 1],
  [3, 3],
  [14, 1],
  [15, 15],
  [17, 40],
  [53, 35],
  [0, 0],
  [0, 3],
  [3, 0],
];

onEverySetup("factorisations", (test, each) => {
  for (const operation of Object.keys(CHECKS)) {
    const isHermitian = operation === "eigh";
    const hard = ([rows, columns], dtype) => hardMatrices(rows, isHermitian ? rows : columns, dtype, isHermitian);

    each(`${operation} of batches of hard matrices`, {}, async (device, dtype) => {
      for (const [turn, shape] of SMALL.entries())
        await check(device, operation, hard(shape, dtype), dtype, turn % 3 > 0);
    });

    each(`${operation} of hard matrices of several blocks`, { large: true }, async (device, dtype) => {
      const shapes = [
        [131, 131],
        [150, 129],
        [130, 170],
      ];
      for (const [turn, name] of Object.keys(hard([1, 1], dtype)).entries())
        await check(device, operation, { [name]: hard(shapes[turn % 3], dtype)[name] }, dtype, turn % 2 > 0);
    });

    each(
      `${operation} of hard matrices of a million entries`,
      { large: true, kinds: ["cuda", "webgpu"] },
      async (device, dtype) => {
        const matrices = hard([1100, 1030], dtype);
        for (const name of ["random", "of half the rank", "ill-conditioned", "ones"])
          await check(device, operation, { [name]: matrices[name] }, dtype);
      },
    );
  }

  test("sums down very long columns stay exact", { large: true }, async (device) => {
    const rows = 400_000;
    const design = tabulate(rows, 3, (row, column) => 0.7 * (row / rows) ** column);
    for (const operation of ["svd", "qr"]) await check(device, operation, { design }, "float32");
  });

  test("svd finds the values that a matrix was built from", async (device) => {
    const values = Array.from({ length: 20 }, (_, place) => 20 - place);
    const array = device.array(stacked([withValues(30, 20, "float32", (place) => values[place])], "float32"));
    const found = await (await svd(array, { computeUv: false })).read();
    assert.deepEqual(
      [...found].map((value) => Number(value.toFixed(3))),
      values,
    );
  });

  test("thousands of small matrices are each factorised", { once: true }, async (device) => {
    const matrices = Object.fromEntries(
      Array.from({ length: 3000 }, (_, seed) => [seed, noise(3, 3, "float32", seed)]),
    );
    for (const operation of ["svd", "qr"]) await check(device, operation, matrices, "float32");
  });
});
