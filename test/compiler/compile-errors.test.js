import assert from "node:assert/strict";
import { test } from "node:test";
import { kernel, openDevice } from "voxkiln";
import { compileKernel } from "../../dist/compiler/compile.js";
import { assertRefuses } from "../support/bad-input.js";
import { kernelError, written } from "./support.js";

// These arise before any back end sees the kernel.
const device = await openDevice("cpu");
const floats = device.zeros([8]);
const GROUPS = { groupSize: 8 };
const ring = [];
ring.push({ ring });

/** Statements of a kernel `(k, a)`, what the message must say, the code that it must quote, and options. */
const MISTAKES = [
  ["a[0] = outside;", /`outside` comes from outside the kernel.*constants/, "a[0] = outside"],
  ["a[0] = k.outside;", /no `outside` on `k`/, "k.outside"],
  ["try {} finally {}", /`try`.*with `if`/, "try"],
  ["throw new Error('no');", /`throw`.*Store a flag/, "throw new"],
  ["const b = new Float32Array(2);", /`new`.*k\.local/, "new Float32Array"],
  ["class Point {}", /classes.*plain object/, "class Point"],
  ["(async () => {})();", /async.*plain function/, "async () =>"],
  ["for (const i in a) a[i] = 0;", /`for\.\.\.in`.*plain loop/, "for (const i in a)"],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the kernel's template
  ["const text = `${a[0]}`;", /text that is made at run time.*after the launch/, "text = `"],
  ["a[0] = this.scale;", /`this`.*as an argument/, "this.scale"],
  ["a[0] = arguments[2];", /`arguments`.*rest parameter/, "arguments[2]"],
  ["const o = { get x() { return 1; } };", /getters.*plain field/, "get x"],
  ["const o = { x: 1 }; delete o.x;", /`delete`.*another object/, "delete o.x"],
  ["if ('x' in k) a[0] = 1;", /`in`.*`undefined`/, "'x' in k"],
  ["const n = 1; n = 2;", /`n` cannot be assigned to.*`let`/, "n = 2"],
  ["a[0] = (function f(n) { return n > 0 ? f(n - 1) : 0; })(a[0]);", /cannot recurse.*loop/, "f(n - 1)"],
  ["all: for (;;) for (const i of k.spread(4)) continue all;", /k\.spread\(\) have no order/, "continue all"],
  ["const v = [1, 2]; a[0] = v * 2;", /Expected a number, but `v` is a list of 2/, "v * 2"],
  ["const x = a[0]; a[0] = x[1];", /can be indexed, but `x` is a float32 value/, "x[1]"],
  ["const x = a[0]; a[0] = [1, 2][x];", /index must be an integer, but `x` is a float/, "[1, 2][x]"],
  ["const v = [1, 2]; v[2] = 3;", /list of 2 has no item 2.*length is fixed/, "v[2] = 3"],
  ["const v = []; v.push(1);", /no `push`.*length is fixed/, "v.push"],
  ["[2, 1].sort();", /no `sort`.*Write a loop/, ".sort"],
  ["[1, 2].slice(k.index[0]);", /slice must be known.*`k\.index\[0\]`/, ".slice"],
  ["const o = { x: 1 }; o.y = 2;", /no `y` on this object/, "o.y"],
  ["[a, 1][k.index[0]];", /index must be known at compile time/, "[a, 1]"],
  ["let v = [1, 2]; v = [1, 2, 3];", /`v` holds a list of 2.*a list of 3/, "v = [1, 2, 3]"],
  ["let v = 0; v = { x: 1 };", /`v` holds a number.*object \{ x \}/, "v = {"],
  ["const o = a[0] ? { x: 1 } : { x: 1, y: 2 };", /one shape.*\{ x \} and an object \{ x, y \}/, "a[0] ?"],
  ["let b = a; if (a[0]) b = k.local('int32', 1); b[0] = 1;", /`b` holds an array.*branch of its own/, "b[0] = 1"],
  ["let b = a; for (let i = 0; i < 2; i++) { b[0] = 1; b = k.local('int32', 1); }", /`b` holds an array/, "b = k"],
  ["let m; for (let i = 0; i < 8; i++) if (m === undefined) m = a[i];", /whether `m` has a value/, "m === undefined"],
  ["let m = null; if (a[0]) m = [1]; if (!m) return;", /whether `m` has a value/, "!m"],
  ["let m; if (a[0]) m = 1; a[0] = m ?? 2;", /whether `m` has a value/, "m ?? 2"],
  ["let p; for (;;) { if (a[0]) a[1] = p[0]; p = [1]; }", /`p` has no value yet. Declare it with/, "p[0]"],
  [
    "(() => { for (let s = 0; ; s++) if (a[s]) return () => s; })()();",
    /chosen at run time.*a function/,
    "() => { for",
  ],
  ["k.index[0] = 1;", /cannot be changed.*\[\.\.\.list\]/, "k.index[0] = 1"],
  ["k.rows.at(0)[0] = 1;", /cannot be changed/, "[0] = 1", { constants: { rows: [[0]] } }],
  ["let v = k.index; if (a[0]) v = [1]; v[0] = 2;", /cannot be changed/, "v[0] = 2"],
  ["const p = [1]; let q = [0]; if (a[0]) q = p; p[0] = 2; a[0] = q[0];", /changed under its other name/, "q[0]"],
  ["const p = [1], q = [2]; (a[0] ? p : q)[0] = 3; a[0] = p[0];", /changed under its other name/, "p[0]"],
  ["const p = [1]; let q = [0]; while (a[0]) { p[0]++; a[1] = q[0]; q = p; }", /other name/, "q[0]"],
  ["const p = [1]; let m = [[0], [0]]; m = [p, p]; m[0][0] = 2; a[0] = m[1][0];", /other name/, "m[1][0]"],
  ["k.add([1, 2], [1, 2, 3]);", /k\.add takes two vectors or two matrices of one size/, "k.add("],
  ["k.subtract([[1], [2]], [1, 2]);", /k\.subtract takes two/, "k.subtract("],
  ["k.scale(2, [1, 2]);", /k\.scale takes a vector or a matrix, and then a number/, "k.scale("],
  ["k.dot([1, 2], a[0]);", /k\.dot takes two vectors/, "k.dot("],
  ["k.cross([1, 2], [1, 2]);", /k\.cross takes two vectors of length 3/, "k.cross("],
  ["k.matmul([[1, 2]], [1, 2, 3]);", /columns on the left \(2\) as rows on the right \(3\)/, "k.matmul("],
  ["k.transpose([[1, 2], [3]]);", /k\.transpose takes a matrix/, "k.transpose("],
  ["k.det([[1, 2]]);", /k\.det takes a square matrix/, "k.det("],
  ["k.inverse([1, 2]);", /k\.inverse takes a square matrix/, "k.inverse("],
  ["k.solve([[1]], [1, 2]);", /k\.solve takes a vector or a matrix of 1 rows/, "k.solve("],
  ["for (const value of a) a[0] = value;", /takes a list.*the array `a`/, "of a"],
  ["a[0] = 'one';", /Expected a number.*"one"/, "'one'"],
  ["a[k.index[0] / 2] = 0;", /index must be an integer/, "k.index[0] / 2"],
  ["a.get(0, 0);", /`a` has 1 axes, but is given 2/, "a.get(0, 0)"],
  ["const [y, x] = k.index;", /unpacks 2 values from a list of 1/, "[y, x]"],
  ["a[0] = a[1] > 0 ? 1 : undefined;", /chosen at run time.*1 and undefined/, "undefined"],
  ["const f = (n) => (n > 0 ? f(n - 1) : 0); f(a[0]);", /cannot recurse/, "f(n - 1)"],
  ["let best = -1; if (a[0]) best = k.uint32(a[0]);", /either -1 or a uint32.*k\.int32/, "best = -1"],
  ["let best = k.uint64(a[0]); if (a[0]) best = -1;", /either -1 or a uint64/, "best = -1"],
  ["a[0] = a[0] ? k.uint32(a[0]) : -2;", /either -2 or a uint32/, "a[0] ?"],
  ["a[0] = [k.uint32(a[0]), -1][k.index[0]];", /either -1 or a uint32/, "-1]"],
  ["const [i] = k.index; a[i, 1] = 0;", /comma in an index.*set\(y, x, value\)/, "a[i, 1]"],
  ["a[0] = a[k.index[0] - 1, 1];", /comma in an index/, "- 1, 1]"],
  ["a[0][1] = 0;", /can be indexed.*several axes.*get\(y, x\)/, "a[0][1]"],
  ["const i = k.index; a[i] = 0;", /`i` is a list of 1.*const \[i\] = k\.index/, "a[i]"],
  ["const x = Math.floor(a[0]); a[x + 1] = 0;", /`Math\.floor\(x\) \| 0`/, "a[x + 1]"],
  ["a[0] = a.size;", /no `size`.*shape, length/, "a.size"],
  ["a[0] = parseInt(a[0]);", /do not have `parseInt`.*k\.int32/, "parseInt"],
  ["k.twice(1);", /`x` is `k`, the first parameter/, "x * 2", { helpers: { twice: written("(x) => x * 2") } }],
  ["k.atomicAdd(a, 0, 1, 1);", /`k\.atomicAdd` takes at most 3 arguments.*y \* width \+ x/, "k.atomicAdd"],
  ["k.local('int32', 2, 2);", /at most 2 arguments.*one axis/, "k.local"],
  ["k.shared('int32', 2, 2);", /at most 2 arguments.*one axis/, "k.shared", GROUPS],
  ["for (const i of k.unroll(0, 8, 2)) a[i] = 0;", /For a step/, "k.unroll"],
  ["for (const i of k.spread(0, 8, 2)) a[i] = 0;", /For a step/, "k.spread"],
  ["k.matmul([[1]], [[1]], [[1]]);", /`k\.matmul` takes at most 2 arguments, but is given 3/, "k.matmul"],
  ["k.ring;", /contains itself/, "k.ring", { constants: { ring } }],
  ["a[0] = k.floats[0];", /cannot be on a device.*argument/, "k.floats", { constants: { floats } }],
  ["k.table[k.index[0]];", /has 200000.*device array/, "k.table", { constants: { table: new Uint8Array(2e5) } }],
  ["k.local('int32', 2)[2] = 0;", /Index 2 is outside.*length 2/, "k.local"],
  ["k.local('int32', a.length);", /length must be.*known at compile time/, "k.local"],
  ["k.local('float', 2);", /name of a dtype/, "'float'"],
  ["k.bitcast('int64', a[0]);", /float32 into int64/, "k.bitcast"],
  ["k.atomicOr(a, 0, 1);", /integer arrays.*`a` is float32/, "k.atomicOr"],
  ["for (const i of k.unroll(1e6)) a[0]++;", /can be unrolled/, "k.unroll(1e6)"],
  ["for (const i of k.spread(4)) if (a[i]) break;", /k\.spread\(\) have no order/, "break"],
  ["k.barrier();", /`groupSize`/, "k.barrier()"],
  ["if (k.thread < 4) k.barrier();", /Only some threads/, "k.barrier()", GROUPS],
  ["if (k.index[0] >= 5) return; k.barrier();", /Only some threads/, "k.barrier()", GROUPS],
  ["for (let i = 0; i < k.thread; i++) k.barrier();", /Only some threads/, "k.barrier()", GROUPS],
  ["for (;;) { k.barrier(); if (a[k.thread]) break; }", /Only some threads/, "k.barrier()", GROUPS],
  ["let n = 0; if (k.thread) n = 1; if (n) k.broadcast(1);", /Only some threads/, "k.broadcast(1)", GROUPS],
  ["a[k.thread] = 1; if (a[0]) k.barrier();", /Only some threads/, "k.barrier()", GROUPS],
  ["k.help(a);", /`hidden` comes from outside/, "b[hidden]", { helpers: { help: new Function("k,b", "b[hidden]") } }],
  ["k.help();", /no source text/, "k.help", { helpers: { help: Math.abs } }],
  ["", /`index` would hide `k\.index`/, "", { constants: { index: 1 } }],
  ["k.shared('float64', 2 ** 26)[0] = 1;", /shared arrays take 512 MiB/, "", GROUPS],
  ["", /groups have 2 axes.*only 1/, "", { groupSize: [2, 2] }],
];

for (const [statements, pattern, quoted, options] of MISTAKES) {
  test(`refuses ${statements || JSON.stringify(options)}`, () => {
    const mistaken = kernel(new Function(`return function mistaken(k, a) {\n${statements}\n}`)(), options);
    assert.throws(
      () => mistaken.launch([8], floats),
      kernelError(new RegExp(`^mistaken: .*${pattern.source}`), quoted),
    );
  });
}

function complaintAbout(text, { isElementwise, parameters = [{ kind: "number" }] } = {}) {
  const definition = { name: "f", source: written(text), members: {}, groupShape: undefined, isElementwise };
  try {
    compileKernel(definition, { gridRank: 1, arguments: parameters, checked: true });
  } catch (error) {
    return error.message.split("\n");
  }
  assert.fail(`${text} compiles`);
}

test("the quote has the line's number, and carets under the cause", () => {
  const [, ...quote] = complaintAbout(`(k, x) => {${"\n".repeat(11)}    x = Math.min(x, limit);\n}`);
  assert.deepEqual(quote, ["  12 | x = Math.min(x, limit);", "     |                 ^^^^^"]);
});

test("a minified line is cut down", () => {
  const [, line, carets] = complaintAbout(`(k,x)=>{${"x++;".repeat(99)}x=limit;${"x++;".repeat(99)}}`);
  assert.ok(line.length < 130, line);
  assert.equal(line.slice(carets.indexOf("^"), carets.length), "limit");
});

test("inside vectorize, a parameter is one element", () => {
  for (const use of ["x[1]", "x.get(0)", "x.shape", "x.length"]) {
    for (const kind of ["number", "complex"]) {
      const [problem] = complaintAbout(`(k, x) => ${use}`, { isElementwise: true, parameters: [{ kind }] });
      assert.match(problem, /^f: Inside vectorize, `x` is one element, not the array: use `kernel` to reach other/);
    }
  }
});

test("inside vectorize, the remedy for a captured variable says where `k` comes from", () => {
  const [problem] = complaintAbout("(k, x) => x * gain", { isElementwise: true });
  assert.match(problem, /`gain` comes from outside.*as an argument.*`constants`.*takes `k` as its first parameter/);
});

test("a part of a complex element cannot be assigned in place", () => {
  const parameters = [{ kind: "array", dtype: "complex64", rank: 1, layout: "plain", buffer: 0 }];
  assert.match(complaintAbout("(k, a) => a[0].re++", { parameters })[0], /element of `a` is stored whole/);
  const copied = "(k, a) => { const z = a[0]; z.re += 1; z.abs = 0; }";
  assert.match(complaintAbout(copied, { parameters })[0], /no `abs` on a complex number/);
});

test("refuses functions that cannot be kernels", async () => {
  assert.throws(() => kernel(((_, a) => a).bind(null)).launch([1], floats), kernelError(/no source text/));
  assert.throws(() => kernel(async (_, a) => a).launch([1], floats), kernelError(/async/));
  await assertRefuses(() => kernel("a[0] = 1"), "kernel", "`source`");
});

test("refuses bad options", async () => {
  const options = [{ groupSize: 0 }, { groupSize: [16, 17] }, { groupSize: 1.5 }, { checked: 1 }, { groupsize: 8 }];
  for (const option of [...options, { constants: 3 }, { helpers: [] }]) {
    await assertRefuses(() => kernel(() => {}, option), "kernel", `\`${Object.keys(option)}`);
  }
});

test("refuses bad launches", async () => {
  const scale = kernel(written("function scale(k, values, factor) { values[k.index[0]] *= factor; }"));
  for (const grid of [8, [], [1, 1, 1, 1], [-1], [1.5], [2 ** 16, 2 ** 15]]) {
    await assertRefuses(() => scale.launch(grid, floats, 2), "scale", "`grid`");
  }
  for (const factor of ["2", undefined, new Float32Array(1), [[2]]]) {
    await assertRefuses(() => scale.launch([8], floats, factor), "scale", "`argument 2`");
  }
  assert.throws(() => scale.launch([8], floats), kernelError(/takes 2 arguments.*values, factor.*given 1/));
  assert.throws(() => scale.launch([8], 1, 2), kernelError(/at least one device array/));
  assert.throws(
    () => scale.launch([8], 2, floats),
    kernelError(/Only arrays.*`values` is a number/, "values[k.index[0]]"),
  );

  const foreign = (await openDevice("cpu", { threads: 1 })).zeros([1]);
  await assertRefuses(() => scale.launch([8], floats, foreign), "scale", "`argument 2`", "same device");
  foreign.dispose();
  await assertRefuses(() => scale.launch([1], foreign, 2), "scale", "`argument 1`", "disposed");
});
