import assert from "node:assert/strict";
import { test } from "node:test";
import { encodeCsv } from "../../dist/io/csv.js";

const csv = (table) => [...encodeCsv(table)].join("");

test("writes numbers so that they read back exactly", () => {
  const table = { sum: BigInt64Array.of(2n ** 62n + 1n, -3n), mean: Float64Array.of(0.1 + 0.2, Number.NaN) };
  assert.equal(csv(table), "sum,mean\n4611686018427387905,0.30000000000000004\n-3,NaN\n");
});

test("writes the header of a table without rows", () => {
  assert.equal(csv({ a: [], b: [] }), "a,b\n");
});

test("writes each row of a long table once", () => {
  const row = Int32Array.from({ length: 10_000 }, (_, index) => index);
  assert.equal(csv({ row }), `row\n${row.join("\n")}\n`);
});

test("keeps text as text, also for a spreadsheet", () => {
  const cases = [
    ["größe.tif", "größe.tif"],
    ['a,"b"', '"a,""b"""'],
    ["two\nlines", '"two\nlines"'],
    ["a;=1", '"a;=1"'],
    ...["=1+1", "+1", "-1", "@SUM(A1)", " =1"].map((text) => [text, `'${text}`]),
  ];
  for (const [text, cell] of cases) assert.equal(csv({ [text]: [text] }), `${cell}\n${cell}\n`);
});

test("refuses columns of different lengths", () => {
  assert.throws(() => csv({ a: [1, 2], b: [1] }), { name: "ArgumentError", message: /`b` must be 2 rows long/ });
});
