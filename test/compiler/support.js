import assert from "node:assert/strict";
import { KernelError, kernel } from "voxkiln";
import { assertArraysEqual } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { hasLooseFloats } from "../support/features.js";
import { download, filled, fromList } from "../support/host-arrays.js";
import { runOnHost } from "./host-kernel.js";
import { isAllowedInWgsl } from "./loose-floats.js";

/**
 * Registers tests per device, with bounds checks and without. A test's body gets a function
 * `run(source, grid, args, options)` that launches a kernel on host arrays on `run.device`, and gives back what they
 * became.
 */
export function inEveryMode(title, register) {
  onEveryDevice(title, (test) => {
    for (const checked of [true, false]) {
      register((name, ...rest) => {
        const [needs, body] = rest.length === 1 ? [{}, ...rest] : rest;
        // The set-ups of one device differ only for the library's own kernels.
        test(`${name}, ${checked ? "checked" : "unchecked"}`, { ...needs, once: true }, (device) => {
          const run = (source, grid, args, options) =>
            launch(device, kernel(source, { ...options, checked }), grid, args);
          return body(Object.assign(run, { device }));
        });
      });
    }
  });
}

/** A host array that is passed twice becomes one device array. */
function launch(device, compiled, grid, args) {
  const arrays = new Map(args.filter((value) => value?.data).map((host) => [host, device.array(host)]));
  compiled.launch(grid, ...args.map((value) => arrays.get(value) ?? value));
  return Promise.all(args.map((value) => (arrays.has(value) ? download(arrays.get(value)) : value)));
}

/** The kernel leaves its arrays as the same function does when it runs as JavaScript. */
export async function assertMatchesJavaScript(run, source, grid, args, options) {
  const actual = await run(source, grid, args, options);
  for (const [place, expected] of runOnHost(source, grid, args, options).entries()) {
    if (expected?.data) assertArraysEqual(actual[place], expected, { subject: `argument ${place + 1} of ${source}\n` });
  }
}

/** Repeats the rows until each has been in a SIMD lane, and the last three are left to the scalar tail. */
function padded(rows) {
  return Array.from({ length: 4 * Math.ceil(rows.length / 4) + 3 }, (_, place) => rows[place % rows.length]);
}

function applyEach(k, results, ...operands) {
  const i = k.index.length === 1 ? k.index[0] : k.index[0] + k.index[1];
  for (const place of k.unroll(k.functions.length)) {
    results.set(place, i, k.functions[place](...operands.map((operand) => operand[i])));
  }
}

/**
 * Each case is `[(k, ...operands) => result, (...operands) => expected]`. It is tried on every row of operands, both
 * along one row of the grid, which the CPU runs in lanes, and down one column, which it runs one by one.
 * A third entry is the error that WGSL allows the operation, in units in the last place.
 */
export async function assertComputes(run, { from, to, rows, cases }) {
  const table = padded(rows);
  const operands = from.map((dtype, column) =>
    fromList(
      table.map((row) => row[column]),
      dtype,
    ),
  );
  const args = [filled([cases.length, table.length], to, 0), ...operands];
  const isLoose = hasLooseFloats(run.device) && to === "float32";
  const constants = { functions: cases.map(([source]) => source) };
  for (const grid of [[table.length], [table.length, 1]]) {
    const [{ data }] = await run(applyEach, grid, args, { constants });
    for (const [place, [source, model, ulps]] of cases.entries()) {
      const inputsAt = (i) => operands.map((operand) => operand.data[i]);
      const expected = fromList(
        table.map((_, i) => model(...inputsAt(i))),
        to,
      ).data;
      const actual = data.subarray(place * table.length);
      const isAllowed = (at) =>
        isLoose && isAllowedInWgsl(actual[at], (...inputs) => Number(model(...inputs)), inputsAt(at), ulps);
      const i = expected.findIndex((value, at) => !Object.is(value, actual[at]) && !isAllowed(at));
      if (i >= 0) assert.equal(actual[i], expected[i], describeCase(source, from, inputsAt(i), actual[i], expected[i]));
    }
  }
}

function describeCase(source, dtypes, inputs, actual, expected) {
  const show = (value) => (Object.is(value, -0) ? "-0" : String(value));
  return `${source} of ${dtypes} ${inputs.map(show).join(", ")} gives ${show(actual)}, not ${show(expected)}`;
}

/** A function from its text, which neither the formatter nor a minifier can then change. */
export function written(text) {
  return new Function(`return ${text}`)();
}

export function pairsOf(left, right = left) {
  return left.flatMap((a) => right.map((b) => [a, b]));
}

/** For `assert.throws` and `assert.rejects`: a KernelError that matches the pattern and quotes the given code. */
export function kernelError(pattern, quoted = "") {
  return (error) => {
    assert.ok(error instanceof KernelError, `expected a KernelError, but got ${error.stack}`);
    assert.match(error.message, pattern);
    const quote = error.message.split("\n")[1] ?? "";
    assert.ok(quote.includes(quoted), `${error.message}\ndoes not quote ${quoted}`);
    return true;
  };
}
