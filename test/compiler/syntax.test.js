import assert from "node:assert/strict";
import { uniformNoise } from "../support/generators.js";
import { filled, fromList } from "../support/host-arrays.js";
import { assertComputes, assertMatchesJavaScript, inEveryMode } from "./support.js";

const WIDTH = 27;
const input = uniformNoise([WIDTH], { seed: 3, dtype: "int32", low: -2, high: 8 });

/** The bodies of kernels that have `k`, `out`, their index `i` and a number `n`. The linter forbids much of this. */
const BODIES = {
  "switch with fall-through, and a default in the middle": `
    switch (n) { case 0: out[i] = 1; case 1: out[i] += 2; break; default: out[i] = 9; case 3: case 4: out[i] *= 2; }`,
  "switch without a default, whose tests run only until one matches": `
    let tests = 0;
    switch (n) { case tests++: break; case tests++: out[i] = 5; break; case (tests++, 5): out[i] = 6; }
    out[i] += 10 * tests;`,
  "switch in a loop, with continue and return": `
    const pick = (m) => { switch (m & 3) { case 0: return 4; case 1: return 7; default: return m; } };
    for (let s = 0; s < 4; s++) { switch (n - s) { case 0: continue; case 1: break; case 5: return; } out[i] += pick(n + s); }`,
  "switch on text, which leaves out the other cases": `
    switch (k.mode) { case "other": k.missing(); case "this": out[i] = n; break; default: k.missing(); }`,
  "a name that the cases share": `
    const t = 1;
    switch (n) { case 0: case 1: let t = n + 5; const u = 2 * t; t++; default: if (n === 1) out[i] = t + u; }
    out[i] += t;`,
  "labelled loops and blocks": `
    rows: for (let y = 0; y < 4; y++) {
      both: columns: for (const x of k.unroll(3)) {
        for (;;) { if (x + y === n) continue rows; if (x * y > n) break rows; if (x === 1) continue both; break; }
        out[i] += x + y;
      }
    }
    done: { if (n > 3) break done; out[i] *= 2; }`,
  "continue of a labelled spread": `
    let sum = 0;
    each: for (const s of k.spread(6)) for (let t = 0; t < 3; t++) { if (s + t === n) continue each; sum += t; }
    out[i] = sum;`,
  "var belongs to its function": `
    var m = 1;
    if (n > 2) { var m = 2, late = n; } else late = -n;
    for (var s = 0; s < n; s++) { var kept; if (s > 0) m += kept; kept = s; }
    const inner = (n) => { var n; var m = n + 1; return m; };
    out[i] = m + 10 * late + 100 * s + inner(1) + (early === undefined ? 1000 : 0);
    var early = 1;`,
  "a var with one value stays known at compile time": `
    var steps = 3, target = out, twice = function (x) { return 2 * x; }, pair;
    for (var step of k.unroll(steps)) { var times = step + 1; for (var t of k.unroll(times)) target[i] += twice(t); }
    n > 1 && ((pair = [n, 2]), (out[i] += pair[0]));`,
  "var in a spread": `
    var sum = 0;
    for (var s of k.spread(9)) { var part = s; for (var t = 0; t < n; t++) part += t; sum += part; }
    out[i] = sum;`,
  "tsc's default parameters": `
    function scaled(x, by, mode) { if (by === void 0) { by = 2; } mode ??= "plain"; return mode === "plain" ? x * by : 0; }
    out[i] = scaled(n) + scaled(n, 5);`,
  "for...of with an outer variable": `
    let item = 0, p, q;
    for (item of [1, n, 5]) if (item > 3) break;
    for ([p, q] of [[1, 2], [n, 4]]) out[i] += p * q;
    out[i] += 100 * item + p;`,
  typeof: `
    const kinds = [n, 0.5, n / 2, n > 0, [n], { n }, out, "text", undefined, null, () => 1, Math.abs].map((x) => typeof x);
    out[i] = kinds.reduce((code, kind) => 5 * code + (k.kinds[kind] ?? 0), 0) + (typeof k.absent > "u" ? n : 0);`,
  "keys, spread and rest of objects": `
    const base = { "two words": n, 3: 4, [k.mode]: 5, [\`\${k.mode}1\`]: 6, twice(x) { return 2 * x; } };
    const { "two words": first, [k.mode]: second, absent = 7, ...rest } = { ...base, ...(k.mode === "other" && { 3: 0 }), this: 8 };
    out[i] = first + 10 * second + 100 * absent + rest.twice(rest[3] + rest.this1) + (rest.this ?? 1000);`,
  "optional chaining": `
    const read = (options) => (options?.inner.value ?? 1) + (options?.list?.[0] ?? 2) + (options?.get?.(n) ?? 3);
    out[i] = read() + 10 * read({ inner: {} }) + 100 * read({ inner: { value: n }, list: [5], get: (x) => -x });`,
  "Array.isArray": "out[i] = [[n], n, out, { n }].reduce((code, x) => 2 * code + (Array.isArray(x) ? 1 : 0), 0);",
};

const constants = { mode: "this", kinds: { number: 1, boolean: 2, object: 3, function: 4 } };
const kernelOf = (body) => new Function("k", "a", "out", `const [i] = k.index, n = a[i];\n${body}`);

/** What tools add to `out[0] = 2 * n + 1`. None of the free names exists. */
const ADDITIONS = {
  "debugger and console": `
    debugger; console.log(n, out[0]++, missing); n > 0 && console.table([n]); out[0] += 2 * n + 1;`,
  "Istanbul's counters": `
    cov_1x().f[0]++; const twice = (cov_1x().s[3]++, (x) => { cov_1x().s[4]++; return 2 * x; });
    out[0] = twice(n) + ((cov_1x().b[1][0]++, n > 0) ? (cov_1x().b[1][1]++, 1) : 0);`,
  "esbuild's keepNames": `
    function inner(x) { return 2 * x; } __name(inner, "inner");
    const one = __name(() => 1, "one"); function other() { return n; } e(other, "other"), out[0] = inner(other()) + one();`,
};

inEveryMode("syntax", (test) => {
  for (const [title, body] of Object.entries(BODIES)) {
    test(title, (run) =>
      assertMatchesJavaScript(run, kernelOf(body), [WIDTH], [input, filled([WIDTH], "int32", 3)], { constants }),
    );
  }

  for (const [title, body] of Object.entries(ADDITIONS)) {
    test(`${title} are left out`, async (run) => {
      const [, out] = await run(kernelOf(body), [1], [fromList([4], "int32"), fromList([0], "int32")]);
      assert.deepEqual([...out.data], [9]);
    });
  }

  for (const [dtype, values] of [
    ["float32", [0, -0, 1.5, -3, 1e30, Infinity, -Infinity, NaN]],
    ["int32", [0, -5]],
  ]) {
    test(`tests and constants of Number on ${dtype}`, (run) => {
      const expressions = ["Number.isNaN(x)", "Number.isFinite(x)", "Number.isInteger(x)", "isNaN(x)", "isFinite(x)"];
      expressions.push(
        "Number.isInteger(x > 0)",
        "isFinite(x > 0)",
        "x > Number.EPSILON",
        "x < Number.MAX_SAFE_INTEGER",
      );
      const cases = expressions.map((text) => [
        new Function("k", "x", `return ${text}`),
        new Function("x", `return ${text}`),
      ]);
      return assertComputes(run, { from: [dtype], to: "int32", rows: values.map((value) => [value]), cases });
    });
  }
});
