// Running the cases that NumPy has answered.
import assert from "node:assert/strict";
import { hasLooseFloats, supports } from "../support/features.js";
import { PART_TYPES } from "../support/host-arrays.js";

/** The library, for tests that pick its functions by name. */
export const vk = await import("voxkiln");

export const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());

export const canRun = (device, ...hosts) => hosts.every(({ dtype }) => supports(device, dtype));

const FORMATS = {
  float32: { epsilon: 2 ** -23, leastNormal: 2 ** -126 },
  float64: { epsilon: 2 ** -52, leastNormal: 2 ** -1022 },
};

/**
 * Each element is within `places` units in the last place of its own size, which for a complex one is that of its
 * larger part. With no places, even the sign of a zero must be right, on a device whose floats are not loose.
 */
export function assertWithinPlaces(device, actual, expected, places, describe = (index) => `element ${index}`) {
  assert.equal(actual.dtype, expected.dtype);
  assert.deepEqual(actual.shape, expected.shape);
  const isComplex = expected.dtype in PART_TYPES;
  const format = FORMATS[PART_TYPES[expected.dtype] ?? expected.dtype];
  const isLoose = hasLooseFloats(device);
  const sizeAt = (index) => (Number.isFinite(expected.data[index]) ? Math.abs(expected.data[index]) : 0);
  for (const [index, wanted] of expected.data.entries()) {
    const found = actual.data[index];
    if (Object.is(found, wanted)) continue;
    if (format && (places > 0 || isLoose)) {
      const size = Math.max(sizeAt(index), isComplex ? sizeAt(index ^ 1) : 0, format.leastNormal);
      if (Math.abs(found - wanted) <= places * format.epsilon * size + (isLoose ? format.leastNormal : 0)) continue;
    }
    assert.equal(found, wanted, `${describe(isComplex ? index >> 1 : index)} is ${found}, not ${wanted}`);
  }
}
