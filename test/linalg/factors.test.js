import assert from "node:assert/strict";
import { svd } from "voxkiln/linalg";
import { isSoftwareAdapter } from "../support/devices.js";
import { checkFactors, FACTORISATIONS } from "./factor-checks.js";
import { hardMatrices, withValues } from "./hard-matrices.js";
import { noise, stacked, tabulate } from "./host-matrices.js";
import { onEverySetup } from "./support.js";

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
  for (const operation of FACTORISATIONS) {
    const isHermitian = operation === "eigh";
    const hard = ([rows, columns], dtype, names) =>
      hardMatrices(rows, isHermitian ? rows : columns, dtype, isHermitian, names);

    each(`${operation} of batches of hard matrices`, {}, async (device, dtype) => {
      // A software adapter takes milliseconds for each group.
      const names = isSoftwareAdapter(device) ? ["of half the rank", "tiny"] : undefined;
      for (const [turn, shape] of SMALL.entries())
        await checkFactors(device, operation, hard(shape, dtype, names), dtype, turn % 3 > 0);
    });

    each(`${operation} of hard matrices of several blocks`, { large: true }, async (device, dtype) => {
      const shapes = [
        [131, 131],
        [150, 129],
        [130, 170],
      ];
      for (const [turn, name] of Object.keys(hard([1, 1], dtype)).entries())
        await checkFactors(device, operation, hard(shapes[turn % 3], dtype, [name]), dtype, turn % 2 > 0);
    });
  }

  test("sums down very long columns stay exact", { large: true, slow: true }, async (device) => {
    const rows = 400_000;
    const design = tabulate(rows, 3, (row, column) => 0.7 * (row / rows) ** column);
    for (const operation of ["svd", "qr"]) await checkFactors(device, operation, { design }, "float32");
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
    for (const operation of ["svd", "qr"]) await checkFactors(device, operation, matrices, "float32");
  });
});
