// Not minified: the warnings quote the kernels.
import assert from "node:assert/strict";
import { test } from "node:test";
import { kernel, openDevice } from "voxkiln";

const device = await openDevice("cpu");

function warningsOf(t, statements) {
  const warn = t.mock.method(console, "warn", () => {});
  const subject = kernel(new Function(`return function gather(k, count, out) {\n${statements}\n}`)(), { groupSize: 4 });
  for (const dtype of ["int32", "uint32"]) subject.launch([4], device.zeros([4], { dtype }), device.zeros([4, 4]));
  subject.launch([4], device.zeros([5], { dtype: "int32" }).slice("1:"), device.zeros([4, 4]));
  return warn.mock.calls.map((call) => call.arguments[0]);
}

const SHARED = "const own = k.shared('int32', 1); own[0] = 0; k.barrier(); k.atomicAdd(own, 0, 1);";

for (const [statements, counter, quoted] of [
  ["k.atomicAdd(count, 0, 1); out[count[0] - 1] = 1;", "`count`", "count[0]"],
  ["const row = count[0]; k.atomicAdd(count, 0, 1); out.set(row, [1, 2, 3, 4]);", "`count`", "count[0]"],
  [
    "let at = 0; if (k.thread) { k.atomicAdd(count, k.thread, 1); at = count.get(k.thread); } out.set(at, 0, 1);",
    "`count`",
    "count.get(k.thread)",
  ],
  ["k.atomicAdd(count, 0, 1); k.atomicMax(out, count[0], 1);", "`count`", "count[0]"],
  [`${SHARED} out[own[0]] = 1;`, "a shared counter", "own[0]"],
]) {
  test(`warns once of the race in ${statements}`, (t) => {
    const [warning, ...others] = warningsOf(t, statements);
    assert.deepEqual(others, []);
    assert.ok(
      warning.startsWith(`voxkiln: gather: Reading ${counter} apart from the atomic add on it is a race`),
      warning,
    );
    assert.match(warning, /value that k\.atomicAdd returns, or an append list/);
    const [, line, carets] = warning.split("\n");
    assert.equal(line.slice(carets.indexOf("^"), carets.length), quoted);
  });
}

for (const statements of [
  "out[k.atomicAdd(count, 0, 1)] = 1;",
  "k.atomicAdd(count, 0, 1); out[count[1]] = 1;",
  "k.atomicAdd(count, 0, 1); out[0] = count[0];",
  `${SHARED} k.barrier(); out[own[0]] = 1;`,
]) {
  test(`does not warn of ${statements}`, (t) => assert.deepEqual(warningsOf(t, statements), []));
}
