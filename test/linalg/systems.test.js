import assert from "node:assert/strict";
import { cholesky, cov, det, inv, lstsq, pinv, slogdet, solve } from "voxkiln/linalg";
import { assertArraysClose, assertNear } from "../support/assertions.js";
import { isDouble } from "../support/features.js";
import { download } from "../support/host-arrays.js";
import { definite, withValues } from "./hard-matrices.js";
import {
  adjoint,
  assertProductsAgree,
  diagonal,
  identity,
  largestIn,
  matricesIn,
  noise,
  product,
  scaled,
  stacked,
  tabulate,
} from "./host-matrices.js";
import { onEverySetup, toleranceOf } from "./support.js";

async function assertSolves(device, matrices, dtype, columns) {
  const size = matrices[0].rows;
  const [a, b] = [matrices, matrices.map((_, seed) => noise(size, columns, dtype, 30 + seed))].map((batch) =>
    device.array(stacked(batch, dtype)),
  );
  const [given, sides, solutions, inverses] = await Promise.all(
    [a, b, await solve(a, b), await inv(a)].map(matricesIn),
  );
  for (const [one, matrix] of given.entries()) {
    for (const [x, side] of [
      [solutions[one], sides[one]],
      [inverses[one], identity(size)],
    ]) {
      // A stable method leaves a residual that is small beside the factors, however ill-conditioned the matrix.
      const scale = largestIn(matrix) * largestIn(x) * Math.sqrt(size * x.columns);
      assertProductsAgree([matrix, x], [side], toleranceOf(dtype), `system ${one} of size ${size}`, scale);
    }
  }
}

async function assertCholesky(device, matrices, dtype) {
  const array = device.array(stacked(matrices, dtype));
  for (const upper of [false, true]) {
    for (const [one, factor] of (await matricesIn(await cholesky(array, { upper }))).entries()) {
      const lower = upper ? adjoint(factor) : factor;
      assert.equal(largestIn(scaled(lower, (i, j) => Number(j > i))), 0);
      assertProductsAgree([lower, adjoint(lower)], [matrices[one]], toleranceOf(dtype), `factor ${one}`);
    }
  }
}

function regularMatrices(size, dtype) {
  const digits = isDouble(dtype) ? 12 : 4;
  return [
    noise(size, size, dtype),
    withValues(size, size, dtype, (place) => 10 ** ((-digits * place) / size)),
    tabulate(size, size, (i, j) => ((i + 1) % size === j ? 1e20 : 0)),
    scaled(noise(size, size, dtype), (_, column) => 1e-12 * 100 ** (column % 4)),
  ];
}

onEverySetup("systems", (test, each) => {
  each("solve, inv and cholesky of batches", {}, async (device, dtype) => {
    for (const size of [1, 3, 4, 16, 37]) {
      await assertSolves(device, regularMatrices(size, dtype), dtype, size === 4 ? 20 : 2);
      await assertCholesky(
        device,
        [1, 2].map((seed) => definite(size, dtype, seed)),
        dtype,
      );
    }
  });

  test("inv takes more tiny matrices than a group holds", async (device) => {
    const matrices = Array.from({ length: 150 }, (_, seed) => definite(3, "float32", seed));
    await assertSolves(device, matrices, "float32", 1);
  });

  each("solve, inv and cholesky of large matrices", { large: true }, async (device, dtype) => {
    for (const matrix of regularMatrices(270, dtype)) await assertSolves(device, [matrix], dtype, 1);
    await assertSolves(device, regularMatrices(200, dtype).slice(0, 2), dtype, 70);
    await assertCholesky(
      device,
      [1, 2].map((seed) => definite(270, dtype, seed)),
      dtype,
    );
  });

  each(
    "slogdet is the sum of the logarithms of the values, where det overflows",
    { large: true },
    async (device, dtype) => {
      const size = 151;
      const valueAt = (place) => (place === 7 ? -1 : 1) * (500 + place);
      const array = device.array(stacked([withValues(size, size, dtype, valueAt, true)], dtype));
      const { sign, logabsdet } = await slogdet(array);
      const expected = Array.from({ length: size }, (_, place) => Math.log(500 + place)).reduce((a, b) => a + b);
      assertNear((await logabsdet.read())[0], expected, expected * toleranceOf(dtype));
      assertNear((await sign.read())[0], -1, toleranceOf(dtype));
      assert.equal((await (await det(array)).read())[0], -Infinity);
    },
  );

  test("det survives pivots whose running product would overflow", async (device) => {
    const matrix = diagonal(6, 6, (place) => (place < 3 ? 2 ** 100 : 2 ** -99));
    assert.deepEqual([...(await (await det(device.array(stacked([matrix], "float32")))).read())], [8]);
  });

  each("pinv and lstsq find the rank, and meet Penrose's conditions", {}, async (device, dtype) => {
    for (const [rows, columns] of [
      [40, 21],
      [18, 33],
    ]) {
      const ranks = [18, 5, 0];
      const matrices = ranks.map((rank) => withValues(rows, columns, dtype, (place) => (place < rank ? 3 + place : 0)));
      const [a, side] = [device.array(stacked(matrices, dtype)), noise(rows, 2, dtype)];
      const fit = await lstsq(a, device.array(stacked([side], dtype)));
      assert.deepEqual([[...(await fit.rank.read())], fit.residuals.shape], [ranks, [0]]);
      const solutions = await matricesIn(fit.x);
      for (const [one, inverse] of (await matricesIn(await pinv(a))).entries()) {
        const agree = (actual, expected) => assertProductsAgree(actual, expected, toleranceOf(dtype), `matrix ${one}`);
        const matrix = matrices[one];
        agree([matrix, inverse, matrix], [matrix]);
        agree([inverse, matrix, inverse], [inverse]);
        for (const square of [product(matrix, inverse), product(inverse, matrix)]) agree([adjoint(square)], [square]);
        agree([solutions[one]], [inverse, side]);
      }
    }
  });

  test("lstsq fits a parabola to many points in single precision", { large: true }, async (device) => {
    const [rows, coefficients] = [300_000, tabulate(3, 1, (power) => [2, -3, 5][power])];
    const design = tabulate(rows, 3, (row, power) => (row / rows) ** power);
    const [a, b] = [design, product(design, coefficients)].map((matrix) => device.array(stacked([matrix], "float32")));
    const { x, rank, residuals } = await lstsq(a, b);
    assertArraysClose(await download(x), stacked([coefficients], "float32"), 1e-4);
    assert.deepEqual([[...(await rank.read())], residuals.shape], [[3], [1, 1]]);
  });

  test("solve and det do not depend on the units of an equation", async (device) => {
    for (const size of [3, 9]) {
      const unitOf = (row) => (row === 0 ? 2 ** 27 : 1);
      // Without balancing, the first pivot would be the 2 that stands beside 2^27.
      const matrix = tabulate(size, size, (i, j) =>
        i === 0 ? (j === 0 ? 2 : unitOf(0)) : j === 0 ? 1 : i === j ? i : 0,
      );
      const x = tabulate(size, 1, (row) => row + 1);
      const [a, b] = [matrix, product(matrix, x)].map((each) => device.array(stacked([each], "float32")));
      assertArraysClose(await download(await solve(a, b)), stacked([x], "float32"), 1e-4);
      const others = Array.from({ length: size - 1 }, (_, place) => place + 1);
      const expected = others.reduce((all, i) => all * i) * others.reduce((rest, i) => rest - unitOf(0) / i, 2);
      assertNear((await (await det(a)).read())[0] / expected, 1, 1e-5);
    }
  });

  test("lstsq and pinv do not depend on the units of an unknown", async (device) => {
    const coefficients = tabulate(3, 1, (power) => [100, -0.25, 2 ** -10][power]);
    const design = tabulate(1000, 3, (row, power) => row ** power);
    const twice = tabulate(1000, 3, (row, column) => (column === 0 ? 1 : row));
    const [a, b] = [[design, twice], [product(design, coefficients)]].map((each) =>
      device.array(stacked(each, "float32")),
    );
    const { x, rank, s } = await lstsq(a, b);
    const [[fit, shortest], [values]] = [await matricesIn(x), await matricesIn(s)];
    assertProductsAgree([design, fit], [design, coefficients], 1e-5, "the fit");
    assertNear(shortest.re[1], shortest.re[2], 0.02);
    assertNear(values.re[0] / Math.hypot(...design.re), 1, 1e-4);
    assert.deepEqual([...(await rank.read())], [3, 2]);
    const [inverse] = await matricesIn(await pinv(device.array(stacked([adjoint(design)], "float32"))));
    assertNear(product(adjoint(inverse), design, coefficients).re[0], 100, 0.01);
  });

  test("cov takes each matrix of a batch alone", { once: true }, async (device) => {
    const array = device.array(
      [
        [
          [1, 2, 3],
          [2, 4, 6],
        ],
        [
          [0, 0, 3],
          [3, 0, 0],
        ],
      ],
      { dtype: "float32" },
    );
    assert.deepEqual([...(await cov(array).read())], [1, 2, 2, 4, 3, -1.5, -1.5, 3]);
  });
});
