import assert from "node:assert/strict";
import * as voxkiln from "voxkiln";
import { assertArraysClose, assertArraysEqual } from "../support/assertions.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { download, uploadOptions } from "../support/host-arrays.js";

/** Their floats are computed, and not just picked. */
const ROUNDING = [
  "sum",
  "prod",
  "mean",
  "std",
  "var",
  "cumsum",
  "quantile",
  "percentile",
  "median",
  "bincount",
  "hist",
];
const TOLERANCES = { float32: 2e-6, complex64: 2e-6, float64: 1e-14, complex128: 1e-14 };

function arraysIn(value) {
  if (value?.dtype && value.shape) return [value];
  return typeof value === "object" ? Object.values(value).flatMap(arraysIn) : [];
}

function describeCall({ name, args, options = {} }) {
  const brief = (_, value) => (value?.dtype && value.shape ? `${value.dtype} [${value.shape}]` : value);
  return `${name}(${JSON.stringify([...args, options], brief)
    .slice(1, -1)
    .replaceAll('"', "")})`;
}

async function assertAgrees(result, expected, subject) {
  if (expected.dtype) {
    const tolerance = ROUNDING.includes(subject) && TOLERANCES[expected.dtype];
    if (tolerance) assertArraysClose(await download(result), expected, tolerance, { subject });
    else assertArraysEqual(await download(result), expected, { subject });
    return;
  }
  assert.deepEqual(Object.keys(result).sort(), Object.keys(expected).sort());
  for (const [key, part] of Object.entries(expected)) await assertAgrees(result[key], part, key);
}

const functions = { ...voxkiln };
const cases = loadCases("summaries", "array");

onEveryDevice("NumPy's summaries", (test) => {
  for (const call of cases) {
    const dtypes = arraysIn(call).map(({ dtype }) => dtype.replace("complex128", "float64"));
    test(describeCall(call), { dtypes }, async (device) => {
      const { liveBytes } = device.memory();
      const scope = device.scope();
      const args = call.args.map((value) => (value.dtype ? scope.array(value) : value));
      const result = await functions[call.name](...args, uploadOptions(scope, call.options ?? {}));
      await assertAgrees(result, call.expected, call.name);
      for (const [place, given] of call.args.entries())
        if (given.dtype) assertArraysEqual(await download(args[place]), given, { subject: "the input" });
      scope.dispose();
      assert.equal(device.memory().liveBytes, liveBytes, "memory outlived the scope");
    });
  }
});
