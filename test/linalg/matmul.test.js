import assert from "node:assert/strict";
import { conj } from "voxkiln";
import { dot, matmul } from "voxkiln/linalg";
import { assertNear } from "../support/assertions.js";
import { isDouble } from "../support/features.js";
import { asView } from "../support/views.js";
import { adjoint, assertProductsAgree, matricesIn, noise, stacked } from "./host-matrices.js";
import { onEverySetup } from "./support.js";

/** Far below what a product in a lower precision would reach. */
const toleranceOf = (dtype) => (isDouble(dtype) ? 1e-13 : 1e-5);

const LAYOUTS = {
  rows: (device, matrices, dtype) => device.array(stacked(matrices, dtype)),
  columns: (device, matrices, dtype) => conj(device.array(stacked(matrices.map(adjoint), dtype))).transpose(0, 2, 1),
  cropped: (device, matrices, dtype) => asView(device, stacked(matrices, dtype), "cropped"),
  backwards: (device, matrices, dtype) => asView(device, stacked(matrices, dtype), "backwards"),
};

async function assertMultiplies(device, dtype, [rows, depth, columns], layouts = ["rows", "rows"], batches = [1, 1]) {
  const [lefts, rights] = [
    [rows, depth],
    [depth, columns],
  ].map((sides, side) => Array.from({ length: batches[side] }, (_, one) => noise(...sides, dtype, 1 + side + 2 * one)));
  const [a, b] = [lefts, rights].map((matrices, side) => LAYOUTS[layouts[side]](device, matrices, dtype));
  const products = await matricesIn(matmul(a, b));
  assert.equal(products.length, Math.max(...batches));
  for (const [one, found] of products.entries()) {
    const factors = [lefts[one % lefts.length], rights[one % rights.length]];
    assertProductsAgree([found], factors, toleranceOf(dtype), `${rows}x${depth}x${columns} of ${layouts}`);
  }
}

onEverySetup("matmul", (test, each) => {
  each("takes every layout of either factor", {}, async (device, dtype) => {
    const pairs = [
      ["rows", "rows"],
      ["rows", "columns"],
      ["columns", "cropped"],
      ["backwards", "columns"],
    ];
    for (const layouts of pairs) await assertMultiplies(device, dtype, [37, 61, 35], layouts, [2, 2]);
    await assertMultiplies(device, dtype, [37, 61, 35], ["cropped", "rows"], [3, 1]);
    await assertMultiplies(device, dtype, [37, 61, 35], ["rows", "backwards"], [1, 3]);
  });

  each("takes tiny, thin and very long factors", {}, async (device, dtype) => {
    await assertMultiplies(device, dtype, [3, 3, 3], undefined, [300, 300]);
    for (const sides of [
      [70, 90, 1],
      [1, 90, 70],
      [40, 1, 40],
      [1, 20_011, 1],
      [3, 20_011, 2],
      [14, 17_003, 14],
    ])
      await assertMultiplies(device, dtype, sides);
  });

  each("takes factors of many tiles", { large: true }, async (device, dtype) => {
    await assertMultiplies(device, dtype, [515, 263, 530]);
    await assertMultiplies(device, dtype, [131, 40, 259], ["columns", "columns"], [40, 40]);
  });

  test("a transposed matrix times a vector", async (device) => {
    assert.deepEqual([...(await dot(device.ones([3, 2]).T, device.ones([3])).read())], [3, 3]);
  });

  test("float32 keeps all of its bits", async (device) => {
    const product = matmul(device.full([64, 64], 1 + 2 ** -22), device.eye(64));
    assert.deepEqual(new Set(await product.read()), new Set([1 + 2 ** -22]));
  });

  test("a long sum of equal terms does not drift", { large: true }, async (device) => {
    const length = 4_000_000;
    const tenths = device.full([20, 1, length / 20], 0.1);
    assertNear(await dot(tenths.ravel(), device.ones([length])).item(), length / 10, length * 1e-6);
    for (const part of await matmul(tenths, tenths.transpose(0, 2, 1)).read()) assertNear(part, 2000, 0.02);
  });

  test("NaN and infinity reach only their own row", async (device) => {
    for (const [rows, columns] of [
      [2, 1],
      [70, 70],
    ]) {
      const a = device.ones([rows, 70]);
      a.slice(0, 69).assign(Infinity);
      a.slice(-1, 0).assign(NaN);
      const rowAt = (row) => Array(columns).fill(row === 0 ? Infinity : row === rows - 1 ? NaN : 70);
      const expected = Array.from({ length: rows }, (_, row) => rowAt(row)).flat();
      assert.deepEqual([...(await matmul(a, device.ones([70, columns])).read())], expected);
    }
  });

  test("out may be a factor, or any view", async (device) => {
    const a = device.array(
      [
        [1, 2],
        [3, 4],
      ],
      { dtype: "float32" },
    );
    assert.equal(matmul(a, a, { out: a }), a);
    assert.deepEqual([...(await a.read())], [7, 10, 15, 22]);
    dot(a, device.eye(2), { out: a.T });
    assert.deepEqual([...(await a.read())], [7, 15, 10, 22]);
  });
});
