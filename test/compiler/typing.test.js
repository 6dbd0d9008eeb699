import assert from "node:assert/strict";
import { assertRefuses } from "../support/bad-input.js";
import { supports } from "../support/features.js";
import { filled, fromList } from "../support/host-arrays.js";
import { assertComputes, inEveryMode, written } from "./support.js";

/** The first integer that float32 cannot hold. */
const ODD = 16777217;

inEveryMode("types", (test) => {
  const testCases = (title, from, to, values, cases) =>
    test(title, { dtypes: [from, to] }, (run) =>
      assertComputes(run, { from: [from], to, rows: values.map((value) => [value]), cases }),
    );

  testCases(
    "literals take the type that they meet",
    "int32",
    "int64",
    [0, 3, ODD, -ODD, 2 ** 31 - 1],
    [
      [(_, a) => a * 1.0 + 2.0, (a) => (a + 2) | 0],
      [(_, a) => a - 1e3, (a) => a - 1e3],
      [(_, a) => a + 2 ** 40, (a) => a + 2 ** 40],
      [(_, a) => a + 5n, (a) => a + 5],
      [(_, a) => a + (2n ** 60n + 1), (a) => BigInt(a) + 2n ** 60n + 1n],
      [(_, a) => a + Math.max(2n, 1), (a) => a + 2],
      [(_, a) => a * 0.5, (a) => Math.trunc(Math.fround(a) / 2)],
      [(_, a) => a / 1, Math.fround],
      [(_, a) => a ^ (a > 0 ? 16777217 : 1), (a) => a ^ (a > 0 ? ODD : 1)],
      [(_, a) => (a >>> 1) - 2, (a) => (a >>> 1) - 2],
      [(_, a) => a ^ (a >>> 16), (a) => a ^ (a >>> 16)],
      [(_, a) => a >>> 0, (a) => a >>> 0],
      [(_, a) => a & 0xffffffff, (a) => a >>> 0],
      [(_, a) => a ^ Math.round(Math.exp(2)), (a) => a ^ 7],
      [() => 1e18, () => 1e18],
      [() => 16777217.5, () => ODD],
      [() => -Infinity, () => -(2n ** 63n)],
      [() => NaN, () => 0],
      [(k) => k.bitcast("int32", k.bitcast("float32", 0x3f800001)), () => 0x3f800001],
    ],
  );

  testCases(
    "fractions are float64 beside a float64 array",
    "int32",
    "float64",
    [1, ODD],
    [
      [(_, a) => a / 3, (a) => a / 3],
      [(_, a) => a * 0.1, (a) => a * 0.1],
      [(_, a) => Math.sqrt(a), Math.sqrt],
    ],
  );

  test("a variable has the join of its assignments", (run) => {
    const sources = [
      (_, x) => {
        let sum = 0;
        for (let step = 0; step < 3; step++) sum += x;
        return sum;
      },
      (_, x) => {
        let [first, second, third] = [0, 0, 0];
        for (let step = 0; step < 3; step++) [third, second, first] = [second, first, x];
        return third;
      },
      (_, x, n) => {
        let late;
        if (x > 0) late = n;
        else late = n + 2;
        return late - 16777216 + x;
      },
      (_, x) => {
        let count = x > 0;
        count += 2;
        return count;
      },
      (_, x, n) => {
        const doubled = (value) => {
          let result = value;
          result += value;
          return result;
        };
        return doubled(n) - 33554432 + doubled(x);
      },
    ];
    const cases = sources.map((source) => [source, (...operands) => source(undefined, ...operands)]);
    const rows = [0.25, -1.5].map((x) => [x, ODD]);
    return assertComputes(run, { from: ["float32", "int32"], to: "float32", rows, cases });
  });

  test("variables at the same place in two helpers are apart", (run) => {
    const texts = ["(k, x, n) => { let v = x; v++; return v; }", "(k, x, n) => { let v = n; v--; return v % 8; }"];
    const cases = texts.map(written).map((source) => [source, (...operands) => source(undefined, ...operands)]);
    return assertComputes(run, { from: ["float32", "int32"], to: "float32", rows: [[0.5, ODD + 2]], cases });
  });

  const resultOf = async (run, source, dtype, ...numbers) =>
    (await run(source, [1], [filled([1], dtype, 1), ...numbers]))[0].data[0];

  test("a number argument takes the type of the element that it meets", async (run) => {
    const add = (_, out, n) => (out[0] += n);
    assert.equal(await resultOf(run, add, "int32", ODD), ODD + 1);
    assert.equal(await resultOf(run, add, "uint32", 2 ** 32 - 2), 2 ** 32 - 1);
    assert.equal(await resultOf(run, add, "int64", -(2n ** 60n)), 1n - 2n ** 60n);
    assert.equal(await resultOf(run, add, "uint64", 2n ** 63n), 1n + 2n ** 63n);
    assert.equal(await resultOf(run, add, "float32", 0.1), Math.fround(1 + Math.fround(0.1)));
    if (supports(run.device, "float64")) assert.equal(await resultOf(run, add, "float64", 0.1), 1.1);
    const mask = (_, out, n) => (out[0] |= n);
    assert.equal(await resultOf(run, mask, "uint32", 2 ** 31), 2 ** 31 + 1);
    assert.equal(await resultOf(run, mask, "int64", 2 ** 40), 2n ** 40n + 1n);
  });

  test("a number argument stays open through arithmetic, variables and branches", async (run) => {
    const sources = [
      (_, out, n) => (out[0] = 2 * n - n),
      (_, out, n) => (out[0] = out[0] > 0 ? n : 0),
      (_, out, n) => (out[0] = out[0] < 0 ? 0 : out[0] > 0 ? n : 1),
      (_, out, n) => {
        let held = n;
        if (out[0] < 0) held = 0;
        out[0] = held;
      },
      (_, out, n) => {
        const unlessNegative = (value) => {
          if (out[0] < 0) return 0;
          return value;
        };
        out[0] = unlessNegative(n);
      },
    ];
    for (const source of sources) {
      assert.equal(await resultOf(run, source, "int32", ODD), ODD, String(source));
      assert.equal(await resultOf(run, source, "float32", 0.5), 0.5, String(source));
    }
  });

  test("booleans and lists of numbers are arguments too", async (run) => {
    const choose = (_, out, first, [a, b]) => (out[0] = first ? a : b);
    assert.equal(await resultOf(run, choose, "int32", true, [ODD, -2]), ODD);
    assert.equal(await resultOf(run, choose, "int32", false, [ODD, -2]), -2);
  });

  test("a number that does not fit the integer it meets is refused", async (run) => {
    const shift = written("function shift(_, out, amount) { out[0] += amount; }");
    for (const [dtype, amount] of [
      ["int32", 0.5],
      ["int32", NaN],
      ["int32", 2 ** 31],
      ["uint32", -1],
      ["int64", 2n ** 63n],
    ]) {
      await assertRefuses(() => resultOf(run, shift, dtype, amount), "shift", "`amount`", dtype, String(amount));
    }
    const pick = written("function pick(_, out, place) { out[0] = out[place]; }");
    await assertRefuses(() => run(pick, [1], [fromList([1, 2]), 0.5]), "pick", "`place`", "whole number");
  });
});
