import assert from "node:assert/strict";
import { assertArraysClose, assertArraysEqual } from "../support/assertions.js";

/** Float atomics add in any order, and a vendor's library may stand in for our own kernel. */
const TOLERANCE = 1e-4;

/** Two results of one job, as `prepare` gives them: equal integers, and floats that agree. */
export function assertSameResult(actual, expected, subject) {
  if (ArrayBuffer.isView(expected)) {
    const pair = [actual, expected].map((data) => ({ data, shape: [data.length], dtype: data.constructor.name }));
    if (pair[1].dtype.startsWith("Float")) assertArraysClose(...pair, TOLERANCE, { subject });
    else assertArraysEqual(...pair, { subject });
  } else if (typeof expected === "object" && expected !== null) {
    assert.deepEqual(Object.keys(actual), Object.keys(expected), subject);
    for (const [name, part] of Object.entries(expected)) assertSameResult(actual[name], part, `${subject}.${name}`);
  } else if (typeof expected === "number" && Number.isFinite(expected) && !Number.isInteger(expected)) {
    const margin = TOLERANCE * Math.max(Math.abs(expected), 1);
    assert.ok(Math.abs(actual - expected) <= margin, `${subject} is ${actual}, not ${expected}`);
  } else assert.equal(actual, expected, `${subject} is ${actual}, not ${expected}`);
}
