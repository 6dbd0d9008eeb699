import assert from "node:assert/strict";
import { coordinatesOf } from "./grid.js";

function assertSameKind(actual, expected, subject) {
  assert.equal(actual.dtype, expected.dtype, `${subject} is ${actual.dtype}, not ${expected.dtype}`);
  assert.deepEqual(actual.shape, expected.shape);
  assert.equal(actual.data.length, expected.data.length);
}

/** Names only the first difference: a diff of two volumes is slow to make and of no use. */
function assertElementsAgree(actual, expected, agree, { allowed = 0, subject = "the result" }) {
  assertSameKind(actual, expected, subject);
  const [found, wanted] = [actual.data, expected.data];
  let count = 0;
  let first;
  for (let index = 0; index < wanted.length; index++) {
    if (Object.is(found[index], wanted[index]) || agree(found[index], wanted[index])) continue;
    first ??= index;
    count++;
  }
  if (count <= allowed) return;
  assert.fail(
    `${subject} differs in ${count} of ${wanted.length} elements, where ${Math.floor(allowed)} may; ` +
      `at [${coordinatesOf(first, expected.shape)}] it is ${found[first]}, not ${wanted[first]}`,
  );
}

/** Equal host arrays, but for at most `allowed` elements. NaN equals NaN. */
export function assertArraysEqual(actual, expected, options = {}) {
  assertElementsAgree(actual, expected, (a, b) => a === b, options);
}

/** Host arrays with NaN in the same places, and otherwise within `tolerance` of the largest expected magnitude. */
export function assertArraysClose(actual, expected, tolerance, options = {}) {
  const scale = expected.data.reduce((most, value) => Math.max(most, Number.isFinite(value) ? Math.abs(value) : 0), 0);
  assertElementsAgree(actual, expected, (a, b) => Math.abs(a - b) <= tolerance * scale, options);
}

export function assertNear(actual, expected, margin) {
  assert.ok(Math.abs(actual - expected) <= margin, `${actual} is not within ${margin} of ${expected}`);
}

/** A Gaussian's result, within what sums of hundreds of taps in its dtype allow. */
export function assertBlurClose(actual, expected) {
  assertArraysClose(actual, expected, expected.dtype === "float64" ? 1e-12 : 1e-5);
}

/** The same columns of the same types. Integers are exact; floats are within `tolerance`, relative to each column. */
export function assertColumnsClose(actual, expected, tolerance = 1e-10) {
  assert.deepEqual(Object.keys(actual).sort(), Object.keys(expected).sort());
  const asArray = (data) => ({ data, shape: [data.length], dtype: data.constructor.name });
  for (const [subject, column] of Object.entries(expected)) {
    const pair = [asArray(actual[subject]), asArray(column)];
    if (column instanceof Float64Array) assertArraysClose(...pair, tolerance, { subject });
    else assertArraysEqual(...pair, { subject });
  }
}
