import assert from "node:assert/strict";
import { kernel } from "voxkiln";
import { onEveryDevice } from "../support/devices.js";
import { hasLooseFloats } from "../support/features.js";
import { filled, fromList } from "../support/host-arrays.js";
import { DIVISION_ULPS, keptOrFlushed, ROOT_ULPS } from "./loose-floats.js";
import { binaryRows, errorInUlps, FORMATS, specialValues, unaryRows } from "./math-samples.js";
import { FLOAT_TYPES } from "./numbers.js";
import { pairsOf } from "./support.js";

const SAMPLES_PER_DRAW = 1000;
/** The host's own error, which shows in float64. */
const HOST_ULPS = 1;
/** WGSL may regroup the last sums, and round them either way. */
const REGROUPING_ULPS = 1;

/** Per function: its bound in ulp, and how much of WGSL's leeway in quotients and roots can reach the result. */
const UNARY = {
  exp: [2, 0],
  expm1: [2, 0],
  log: [2, DIVISION_ULPS / 4],
  log2: [2, DIVISION_ULPS / 4],
  log10: [2, DIVISION_ULPS / 4],
  log1p: [2, DIVISION_ULPS / 4],
  cbrt: [2, 0],
  sin: [2, 0],
  cos: [2, 0],
  tan: [4, DIVISION_ULPS],
  asin: [2, 2 * ROOT_ULPS],
  acos: [2, 2 * ROOT_ULPS],
  atan: [2, 2 * DIVISION_ULPS],
  sinh: [4, DIVISION_ULPS],
  cosh: [4, DIVISION_ULPS],
  tanh: [4, DIVISION_ULPS],
  asinh: [4, DIVISION_ULPS + ROOT_ULPS],
  acosh: [4, 2 * ROOT_ULPS],
  atanh: [4, 2 * DIVISION_ULPS],
};
const BINARY = { pow: [4, 0], atan2: [2, 2 * DIVISION_ULPS], hypot: [2, 0] };

function applyToRows(k, results, ...columns) {
  const i = k.index[0] + k.index[1];
  results[i] = k.compute(...columns.map((column) => column[i]));
}

/** Gives the results along one row of the grid, which the CPU runs in lanes, and down one column, which it does not. */
function evaluate(device, compute, rows, { from, to, name }) {
  const compiled = kernel(applyToRows, { helpers: { compute }, constants: { name } });
  const column = (place) => rows.map((row) => row[place]);
  const columns = from.map((dtype, place) => device.array(fromList(column(place), dtype)));
  return Promise.all(
    [
      [1, rows.length],
      [rows.length, 1],
    ].map((grid) => {
      const results = device.array(filled([rows.length], to, 0));
      compiled.launch(grid, results, ...columns);
      return results.read();
    }),
  );
}

/** The error if any subnormal argument, and a result that is about subnormal, may have been flushed to zero. */
function errorWithFlushing(actual, model, row, ulps) {
  const readings = row.reduce(
    (lists, value) => lists.flatMap((list) => keptOrFlushed(value).map((x) => [...list, x])),
    [[]],
  );
  const errors = readings.map((reading) => {
    const exact = model(...reading);
    const mayBeFlushed = exact !== 0 && Math.abs(exact) < 2 ** -126 + ulps * 2 ** -149;
    return actual === 0 && mayBeFlushed ? 0 : errorInUlps("float32", actual, exact);
  });
  return Math.min(...errors);
}

/** `compute` is within `ulps` of `model` on every row. With no `ulps` it is the same. */
async function assertClose(device, { compute, model, rows, dtype, from, name, ulps = 0, looseUlps = 0 }) {
  const types = { from: from ?? rows[0].map(() => dtype), to: dtype, name };
  const isLoose = hasLooseFloats(device);
  const slack = isLoose ? REGROUPING_ULPS + looseUlps : dtype === "float64" ? HOST_ULPS : 0;
  const bound = ulps === 0 ? 0 : ulps + slack;
  const show = (value) => (Object.is(value, -0) ? "-0" : value);
  for (const results of await evaluate(device, compute, rows, types)) {
    for (const [i, row] of rows.entries()) {
      const [actual, exact] = [results[i], model(...row)];
      if (errorInUlps(dtype, actual, exact) <= bound) continue;
      if (isLoose && errorWithFlushing(actual, model, row, bound) <= bound) continue;
      assert.fail(`${name ?? compute} of ${row.map(show)} gives ${show(actual)}, not ${show(exact)} ± ${bound} ulp`);
    }
  }
}

/** Node 20's own `pow` is off by hundreds of ulp where the exponent is huge and the base next to 1. */
const isBeyondHost = (dtype, [x, y]) =>
  dtype === "float64" && Math.abs(y) > 2 ** 31 && Math.abs(Math.abs(x) - 1) < 2 ** -19 && Math.abs(x) !== 1;

/** Such bases and exponents, and their powers by mpmath. */
const HUGE_POWERS = [
  [0.9999998317877553, 3643985454.4151864, 6.216427436732965e-267],
  [1.0000000000000002, 3e18, 1.98719262165461e289],
  [-0.9999999999999999, -7000000000000001, -2.1752772272822],
  [1.0000000001, -7e12, 9.85910585005886e-305],
];

const callByName = (k, ...args) => Math[k.name](...args);
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, i) => first + i);

function nearestFloat16(x) {
  if (Math.abs(x) >= 65520) return x * Infinity;
  const step = 2 ** (Math.max(Math.floor(Math.log2(Math.abs(x))), -14) - 10);
  const steps = Math.abs(x) / step;
  const whole = steps % 2 === 0.5 ? Math.floor(steps) : Math.round(steps);
  return Math.sign(x) * whole * step;
}

/** Per function, rows of arguments followed by the result, which the float holds exactly. */
function exactCases(dtype) {
  const { round, precision, leastExponent, overflowExponent } = FORMATS[dtype];
  const exponents = range(leastExponent, overflowExponent - 1);
  const wholePowers = pairsOf(range(-20, 20), range(0, 30))
    .map(([x, y]) => [x, y, Number(BigInt(x) ** BigInt(y))])
    .filter(([, , power]) => Math.abs(power) < 2 ** precision);
  const tens = range(-30, 30).map((n) => [round(Number(`1e${n}`)), n]);
  return {
    exp: [[0, 1]],
    cos: [[0, 1]],
    log2: exponents.map((n) => [2 ** n, n]),
    log10: tens,
    cbrt: range(-255, 255).map((n) => [n ** 3, n]),
    pow: [...exponents.map((n) => [2, n, 2 ** n]), ...range(0, 4095).map((n) => [n * n, 0.5, n]), ...wholePowers],
    hypot: pairsOf(range(1, 60)).map(([m, n]) => [m * m - n * n, 2 * m * n, m * m + n * n]),
  };
}

onEveryDevice("Math", (test) => {
  for (const dtype of FLOAT_TYPES) {
    const needs = { once: true, dtypes: [dtype] };
    const { round, overflowExponent } = FORMATS[dtype];
    const [singles, pairs] = [unaryRows(dtype, SAMPLES_PER_DRAW), binaryRows(dtype, SAMPLES_PER_DRAW)];

    for (const [name, [ulps, looseUlps]] of Object.entries({ ...UNARY, ...BINARY })) {
      const rows = name in UNARY ? singles : name === "pow" ? pairs.filter((row) => !isBeyondHost(dtype, row)) : pairs;
      test(`${name} of ${dtype}`, needs, (device) =>
        assertClose(device, { compute: callByName, name, model: Math[name], rows, dtype, ulps, looseUlps }),
      );
    }

    test(`results that ${dtype} holds are exact`, needs, async (device) => {
      for (const [name, cases] of Object.entries(exactCases(dtype))) {
        const results = new Map(cases.map((row) => [String(row.slice(0, -1)), row.at(-1)]));
        const model = (...args) => results.get(String(args)) ?? Math[name](...args);
        await assertClose(device, {
          compute: callByName,
          name,
          model,
          rows: cases.map((row) => row.slice(0, -1)),
          dtype,
        });
      }
    });

    test(`% of ${dtype} is exact`, needs, (device) =>
      assertClose(device, { compute: (_, a, b) => a % b, model: (a, b) => a % b, rows: pairs, dtype }),
    );

    test(`f16round of ${dtype} rounds ties to even`, needs, (device) => {
      const ties = pairsOf([0.5, 1.5, 2.5, 1024.5, 1025.5, 2047.49, 2047.5], [2 ** -24, 1, -32]);
      const rows = [...singles, ...ties.map(([steps, step]) => [round(steps * step)])];
      return assertClose(device, { compute: (_, x) => Math.f16round(x), model: nearestFloat16, rows, dtype });
    });

    test(`hypot of one and of many ${dtype}`, needs, async (device) => {
      const common = { compute: callByName, name: "hypot", model: Math.hypot, dtype, ulps: 2 };
      await assertClose(device, { ...common, rows: singles });
      const large = 2 ** (overflowExponent - 2);
      const rows = [[large, large, large, large / 2], ...pairs.map(([a, b], i) => [b, pairs.at(-i - 1)[0], a, b])];
      await assertClose(device, { ...common, rows });
    });

    test(`** of ${dtype} with a constant on one side`, needs, async (device) => {
      const rows = [...specialValues(dtype), ...range(-200, 200).map((n) => round(n / 67))].map((x) => [x]);
      for (const compute of [
        (_, x) => x ** 4,
        (_, x) => x ** 60,
        (_, x) => x ** -2,
        (_, x) => x ** 0.5,
        (_, x) => 10 ** x,
      ]) {
        await assertClose(device, { compute, model: (x) => compute(undefined, x), rows, dtype, ulps: 4 });
      }
    });

    test(`integers and bools become ${dtype} beside an array of that`, needs, async (device) => {
      const rows = pairsOf(range(-3, 5)).map(([a, b]) => [a, b, a & 1]);
      const sources = [
        (_, a, b) => a ** b,
        (_, a) => Math.exp(a),
        (_, a, __, c) => Math.hypot(a, c),
        (_, a) => a % 1.5,
      ];
      for (const compute of sources) {
        const model = (...args) => compute(undefined, ...args);
        await assertClose(device, { compute, model, rows, dtype, from: ["int32", "int8", "bool"], ulps: 2 });
      }
    });
  }

  test("pow of float64 with a huge exponent", { once: true, dtypes: ["float64"] }, (device) => {
    const rows = HUGE_POWERS.map(([x, y]) => [x, y]);
    const model = (x) => HUGE_POWERS.find(([base]) => base === x)[2];
    return assertClose(device, { compute: (_, x, y) => x ** y, model, rows, dtype: "float64", ulps: 4 });
  });

  test("float32 stays float32 beside float64, and mixed arguments promote", {
    once: true,
    dtypes: ["float64"],
  }, async (device) => {
    const rows = unaryRows("float32", 20).map(([x]) => [x, x]);
    const from = ["float32", "float64"];
    for (const name of [...Object.keys(UNARY), ...Object.keys(BINARY)]) {
      const alone = (k, x) => Math[k.name](x, 0.75);
      // Both floats pass through one call here.
      const beside = (k, ...both) => both.map((x) => Math[k.name](x, 0.75))[0];
      const [[narrow], [wide]] = await Promise.all([
        evaluate(device, alone, rows, { from: ["float32"], to: "float32", name }),
        evaluate(device, beside, rows, { from, to: "float64", name }),
      ]);
      assert.deepEqual([...wide], [...narrow], name);
    }
    const compute = (_, a, b) => Math.hypot(a, b);
    await assertClose(device, { compute, model: Math.hypot, rows, dtype: "float64", from, ulps: 2 });
  });

  test("number arguments are floats to Math, and integers to % unless they meet a float", {
    once: true,
  }, async (device) => {
    const results = device.array(fromList([0, 0, 7.5]));
    const compute = kernel((_, out, odd, two, fraction) => {
      out[0] = odd % two;
      out[1] = Math.log2(fraction);
      out[2] %= fraction;
    });
    compute.launch([1], results, 2 ** 24 + 1, 2, 0.25);
    assert.deepEqual([...(await results.read())], [1, -2, 0]);
  });
});
