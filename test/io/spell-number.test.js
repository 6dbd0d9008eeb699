import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { encodeCsv } from "../../dist/io/csv.js";

function assertSpeltLikeJavaScript(values) {
  const [, ...lines] = [...encodeCsv({ value: values })].join("").trimEnd().split("\n");
  assert.deepEqual(lines, Array.from(values, String));
}

const tabulate = (length, valueAt) => Float64Array.from({ length }, (_, place) => valueAt(place));

test("a table spells any float as JavaScript does", () => {
  for (const range of [{}, { min: 2 ** -6, max: 2 ** 33, noNaN: true }])
    assertSpeltLikeJavaScript(Float64Array.from(fc.sample(fc.double(range), { numRuns: 10_000, seed: 1 })));
});

test("a table spells means, short decimals and ties between two last digits as JavaScript does", () => {
  assertSpeltLikeJavaScript(tabulate(20_000, (place) => (place * place) / (1 + (place % 997))));
  assertSpeltLikeJavaScript(tabulate(20_000, (place) => place / 1000));
  assertSpeltLikeJavaScript(tabulate(20_000, (place) => 2 ** (place % 27) + place / 2 ** (9 + (place % 10))));
});

test("a table spells the neighbours of powers of two and of ten as JavaScript does", () => {
  for (const base of [2, 10]) {
    for (const offset of [-2, -1, 0, 2, 4])
      assertSpeltLikeJavaScript(tabulate(45, (place) => base ** (place - 10) * (1 + offset * 2 ** -53)));
  }
});

test("a table keeps every digit of 64-bit integers", () => {
  assertSpeltLikeJavaScript(BigInt64Array.of(0n, -5n, 2n ** 31n, 2n ** 53n - 1n));
  assertSpeltLikeJavaScript(BigUint64Array.of(1n, 2n ** 53n + 1n, 2n ** 64n - 1n));
});
