import assert from "node:assert/strict";
import { test } from "node:test";
import { kernel, openDevice } from "voxkiln";
import { assertRefuses } from "../support/bad-input.js";
import { kernelError } from "./support.js";

// These arise before any back end sees the kernel.
const device = await openDevice("cpu");
const floats = device.zeros([8]);
const GROUPS = { groupSize: 8 };

/** Statements of a kernel `(k, a)`, what the message must say, the code that it must quote, and options. */
const MISTAKES = [
  ["a[0] = outside;", /`outside` comes from outside the kernel.*constants/, "a[0] = outside"],
  ["a[0] = k.outside;", /no `outside` on `k`/, "k.outside"],
  ["switch (a[0]) {}", /switch statement/, "switch"],
  ["try {} finally {}", /try statement/, "try"],
  ["throw 1;", /throw statement/, "throw 1"],
  ["outer: for (;;) break outer;", /labeled statement/, "outer:"],
  ["const b = new Float32Array(2);", /new expression/, "new Float32Array"],
  ["for (const i in a) a[i] = 0;", /for in statement/, "for (const i in a)"],
  ["for (const value of a) a[0] = value;", /takes a list.*the array `a`/, "of a"],
  ["var n = 1; if (a[0] > 0) { var n = 2; } a[0] = n;", /`n`.*`let`/, "var n = 2"],
  ["a[0] = typeof a;", /`typeof` operator/, "typeof a"],
  ["a[0] = Math.random();", /Math\.random/, "Math.random()"],
  ["a[0] = a[1] % 2;", /`%` takes integers/, "a[1] % 2"],
  ["a[0] = 2 ** a[1];", /exponent/, "2 ** a[1]"],
  ["a[0] = 'one';", /Expected a number.*"one"/, "'one'"],
  ["a[k.index[0] / 2] = 0;", /index must be an integer/, "k.index[0] / 2"],
  ["a.get(0, 0);", /`a` has 1 axes, but is given 2/, "a.get(0, 0)"],
  ["const [y, x] = k.index;", /unpacks 2 values from a list of 1/, "[y, x]"],
  ["a[0] = [1, 2][k.index[0]];", /known at compile time/, "[1, 2]"],
  ["a[0] = a[1] > 0 ? 1 : undefined;", /Expected a number.*undefined/, "undefined"],
  ["const f = (n) => (n > 0 ? f(n - 1) : 0); f(a[0]);", /cannot recurse/, "f(n - 1)"],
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

test("the carets stand under the cause", () => {
  const limit = 3;
  const clip = kernel((_, a) => {
    a[0] = Math.min(a[0], limit);
  });
  const quote = "\n  | a[0] = Math.min(a[0], limit);\n  |                       ^^^^^";
  assert.throws(
    () => clip.launch([1], floats),
    ({ message }) => message.endsWith(quote),
  );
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
  const scale = kernel(function scale(k, values, factor) {
    values[k.index[0]] *= factor;
  });
  for (const grid of [8, [], [1, 1, 1, 1], [-1], [1.5], [2 ** 16, 2 ** 15]]) {
    await assertRefuses(() => scale.launch(grid, floats, 2), "scale", "`grid`");
  }
  for (const factor of ["2", undefined, new Float32Array(1), [[2]]]) {
    await assertRefuses(() => scale.launch([8], floats, factor), "scale", "`argument 2`");
  }
  assert.throws(() => scale.launch([8], floats), kernelError(/takes 2 arguments.*values, factor.*given 1/));
  assert.throws(() => scale.launch([8], 1, 2), kernelError(/at least one device array/));
  assert.throws(() => scale.launch([8], 2, floats), kernelError(/Only arrays.*a number/, "values[k.index[0]]"));

  const foreign = (await openDevice("cpu", { threads: 1 })).zeros([1]);
  await assertRefuses(() => scale.launch([8], floats, foreign), "scale", "`argument 2`", "same device");
  foreign.dispose();
  await assertRefuses(() => scale.launch([1], foreign, 2), "scale", "`argument 1`", "disposed");
});
