import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { typedArrayClass } from "../../dist/dtype.js";

export const fixturePath = (name) => fileURLToPath(new URL(`../fixtures/data/io/${name}`, import.meta.url));
export const fixtureBytes = (name) => readFileSync(fixturePath(name));
export const { readable, refused } = JSON.parse(fixtureBytes("expected.json"));

export const MUTATIONS = Number(process.env.VOXKILN_MUTATIONS ?? 40);

export const checksum = (data) => createHash("sha256").update(data).digest("hex");

/** Whole numbers below a limit, the same ones in every run. */
export function seededIntegers(seed) {
  let state = seed;
  return (limit) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
}

export function noiseImage(dtype, shape, rest = {}) {
  const below = seededIntegers(1);
  const data = new (typedArrayClass(dtype))(shape.reduce((size, length) => size * length, 1));
  if (dtype.startsWith("float")) data.set(data.map(() => below(2 ** 20) / 7 - 1000));
  else new Uint8Array(data.buffer).set(new Uint8Array(data.buffer).map(() => below(dtype === "bool" ? 2 : 256)));
  return { data, shape, dtype, ...rest };
}

export function assertSpacing(actual, expected) {
  assert.equal(actual?.length, expected?.length);
  for (const [axis, value] of (expected ?? []).entries()) {
    assert.ok(Math.abs(actual[axis] - value) <= 1e-9 * value, `spacing ${actual} is not ${expected}`);
  }
}

/** Where the entry of a tag lies in the first directory of a little-endian classic TIFF. */
export function entryOffset(bytes, tag) {
  const directory = bytes.readUInt32LE(4);
  for (let index = 0; index < bytes.readUInt16LE(directory); index++) {
    if (bytes.readUInt16LE(directory + 2 + 12 * index) === tag) return directory + 2 + 12 * index;
  }
  throw new Error(`no tag ${tag}`);
}

/** That of a NIfTI-1 file of float64 values with this z, y, x shape. */
export function niftiHeader(shape) {
  const header = fixtureBytes("float64.nii").subarray(0, 352);
  for (const [axis, length] of shape.toReversed().entries()) header.writeInt16LE(length, 42 + 2 * axis);
  return header;
}
