import { DIVISION_ULPS, ROOT_ULPS } from "./loose-floats.js";
import { bitsOf, edgeValues, FLOAT_TYPES, INTEGER_TYPES, quotient, saturate, wrap } from "./numbers.js";
import { assertComputes, inEveryMode, pairsOf } from "./support.js";

/** Cases whose model is the same function, run as JavaScript. */
const asInJavaScript = (sources) => sources.map((source) => [source, (...operands) => source(undefined, ...operands)]);

const COMPARISONS = asInJavaScript([
  (_, a, b) => a < b,
  (_, a, b) => a <= b,
  (_, a, b) => a > b,
  (_, a, b) => a >= b,
  (_, a, b) => a === b,
  (_, a, b) => a !== b,
]);

const LOGIC = asInJavaScript([
  (_, a) => !a,
  (_, a, b) => a && b,
  (_, a, b) => a || b,
  (_, a, b) => (a ? b : a),
  (_, a, b) => (a < b ? a : b),
  (_, a, b) => (a <= b ? b : a),
]);

const ARITHMETIC = asInJavaScript([(_, a, b) => a + b, (_, a, b) => a - b, (_, a, b) => a * b, (_, a) => -a]);

/** These depend on the operands' values, not only on their bits. */
const ORDER_AND_DIVISION = [
  [(_, a, b) => Math.min(a, b), (a, b) => (a < b ? a : b)],
  [(_, a, b) => Math.max(a, b), (a, b) => (a < b ? b : a)],
  [(_, a, b) => a % b, (a, b) => (b === 0n ? 0n : a % b)],
  [(_, a, b) => (a / b) | 0, quotient],
  [(_, a, b) => Math.trunc(a / b), quotient],
  [(_, a, b) => Math.floor(a / b), (a, b) => quotient(a, b, "floor")],
  [(_, a, b) => Math.ceil(a / b), (a, b) => quotient(a, b, "ceil")],
];

function integerCases(dtype) {
  const bits = bitsOf(dtype);
  const count = (b) => b & BigInt(bits - 1);
  const digits = (a, width) => BigInt.asUintN(width, a).toString(2);
  return [
    ...ARITHMETIC,
    ...COMPARISONS,
    ...LOGIC,
    ...ORDER_AND_DIVISION,
    ...asInJavaScript([(_, a, b) => a & b, (_, a, b) => a | b, (_, a, b) => a ^ b, (_, a) => ~a]),
    [(_, a, b) => a << b, (a, b) => a << count(b)],
    [(_, a, b) => a >> b, (a, b) => a >> count(b)],
    [(_, a, b) => a >>> b, (a, b) => BigInt.asUintN(bits, a) >> count(b)],
    [(_, a) => a << 35, (a) => a << count(35n)],
    [(_, a) => a >> 3, (a) => a >> 3n],
    [(_, a) => a >>> 3, (a) => BigInt.asUintN(bits, a) >> 3n],
    [(_, a) => a ** 3, (a) => a ** 3n],
    [(_, a) => (a / 1) | 0, (a) => a],
    [(_, a) => (a / 0) | 0, () => 0],
    [(_, a) => Math.floor(a / 7), (a) => quotient(a, 7n, "floor")],
    [(_, a) => a % 8, (a) => a % 8n],
    [(_, a, b) => (a + 3) * 5 - (b - 2), (a, b) => (a + 3n) * 5n - (b - 2n)],
    [(_, a) => Math.abs(a), (a) => (a < 0n ? -a : a)],
    [(_, a) => Math.sign(a), (a) => Math.sign(Number(a))],
    [(_, a) => Math.round(a), (a) => a],
    [(_, a, b) => Math.imul(a, b), (a, b) => wrap("int32", a * b)],
    [(_, a) => Math.clz32(a), (a) => Math.clz32(Number(wrap("int32", a)))],
    [(k, a) => k.popcount(a), (a) => digits(a, bits).replaceAll("0", "").length],
    [(k, a, b) => k.fma(a, b, a), (a, b) => a * b + a],
    [(k, a) => k.isNaN(a), () => 0],
  ];
}

/** The models get and give BigInts, and their results wrap. */
function wrapping(dtype, cases) {
  return cases.map(([source, model]) => [source, (...operands) => wrap(dtype, model(...operands.map(BigInt)))]);
}

function floatCases(dtype) {
  const round = dtype === "float32" ? Math.fround : Number;
  return [
    ...ARITHMETIC,
    ...COMPARISONS,
    ...LOGIC,
    ...asInJavaScript([
      (_, a) => +a,
      (_, a) => a ** 2,
      (_, a) => a + 0,
      (_, a) => a * 0,
      (_, a) => Math.abs(a),
      (_, a) => Math.sign(a),
      (_, a) => Math.floor(a),
      (_, a) => Math.ceil(a),
      (_, a) => Math.trunc(a),
      (_, a) => Math.round(a),
      (_, a) => Math.fround(a),
      // Adding 0 hides which of two zeros was chosen, which is left open.
      (_, a, b) => Math.min(a, b) + 0,
      (_, a, b) => Math.max(a, b, 1.5),
      (_, a) => Math.max(a, NaN),
    ]),
    [(_, a, b) => a / b, (a, b) => a / b, DIVISION_ULPS],
    [(_, a) => Math.sqrt(a), Math.sqrt, ROOT_ULPS],
    [(_, a, b) => a * b + a, (a, b) => round(a * b) + a],
    [(_, a) => a * 0.1, (a) => a * round(0.1)],
    [(_, a) => a | 0, (a) => saturate("int32", a)],
    [(k, a) => k.isNaN(a), Number.isNaN],
  ];
}

inEveryMode("operators", (test) => {
  const testCases = (title, from, to, cases) =>
    test(title, { dtypes: from }, (run) =>
      assertComputes(run, { from, to, cases, rows: pairsOf(...from.map(edgeValues)) }),
    );

  for (const dtype of INTEGER_TYPES) testCases(dtype, [dtype, dtype], dtype, wrapping(dtype, integerCases(dtype)));
  for (const dtype of FLOAT_TYPES) testCases(dtype, [dtype, dtype], dtype, floatCases(dtype));

  testCases("bool", ["bool", "bool"], "int32", [
    ...ARITHMETIC,
    ...COMPARISONS,
    ...LOGIC,
    ...asInJavaScript([(_, a, b) => a & b, (_, a, b) => a ^ b, (_, a, b) => ~a << b, (_, a, b) => (a ? !b : b)]),
  ]);
  testCases("narrow integers compute as int32", ["uint8", "int16"], "int32", [...ARITHMETIC, ...COMPARISONS]);

  const withNegativeLiterals = [
    [(_, a) => a > -1, (a) => a > -1n],
    [(_, a, b) => a > (b < 2 ? -1 : 1), (a, b) => a > (b < 2n ? -1n : 1n)],
    [(_, a, b) => a > Math.max(b < 2 ? -1 : 1, 0), (a, b) => a > (b < 2n ? 0n : 1n)],
  ];
  const mixed = wrapping("int64", [...COMPARISONS, ...withNegativeLiterals]);
  for (const from of [...pairsOf(["uint32", "uint64"], ["int32"]), ["int32", "uint32"], ["int64", "uint64"]]) {
    testCases(`${from.join(" and ")} compare by value`, from, "int64", mixed);
  }
  testCases("uint32 and int32 divide and order by value", ["uint32", "int32"], "int64", [
    ...wrapping("int64", ORDER_AND_DIVISION),
    [(_, a) => Math.max(a, -1), (a) => a],
    [(_, __, b) => Math.min(b, 3e9), (_, b) => b],
    [(_, a, b) => a ^ Math.max(b < 2 ? -1 : 1, 0), (a, b) => (a ^ (b < 2 ? 0 : 1)) >>> 0],
  ]);

  for (const dtype of FLOAT_TYPES) {
    // The products are exact, so one rounding and two give the same.
    test(`fma on ${dtype}`, { dtypes: [dtype] }, (run) =>
      assertComputes(run, {
        from: [dtype, dtype],
        to: dtype,
        rows: pairsOf([0, -1.5, 3, 1000.25, Infinity, NaN]),
        cases: [[(k, a, b) => k.fma(a, b, 0.5), (a, b) => a * b + 0.5]],
      }),
    );
  }
});
