import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { readPoints, writePoints } from "voxkiln/io";
import { isBigInteger, typedArrayClass } from "../../../dist/dtype.js";
import { temporaryFolder } from "../../support/temporary-folder.js";
import { seededIntegers } from "../support.js";

export const fixturePath = (name) => fileURLToPath(new URL(`../../fixtures/data/point-files/${name}`, import.meta.url));
export const fixtureBytes = (name) => readFileSync(fixturePath(name));

/** JSON in which text such as "uint8 1 2 3" stands for a typed array. */
export function parseArrays(json) {
  return JSON.parse(json, (_, value) => {
    if (typeof value !== "string" || !/^(u?int|float)\d+( |$)/.test(value)) return value;
    const [dtype, ...words] = value.split(" ");
    return typedArrayClass(dtype).from(words, isBigInteger(dtype) ? BigInt : Number);
  });
}

export const FIXTURES = parseArrays(fixtureBytes("expected.json"));

/** Each format and encoding that can be written. */
export const TARGETS = [
  ...["binary", "binary-big-endian", "ascii"].map((encoding) => [`${encoding}.ply`, { encoding }]),
  ...["binary", "binary-compressed", "ascii"].map((encoding) => [`${encoding}.pcd`, { encoding }]),
  ...["a.las", "a.npy", "a.xyz", "a.csv"].map((name) => [name, {}]),
];

export const readText = (text) => readPoints(Buffer.from(text));

export async function written(t, name, cloud, options) {
  const path = join(temporaryFolder(t), name);
  await writePoints(path, cloud, options);
  return readFileSync(path);
}

export const roundTrip = async (...args) => readPoints(await written(...args));

/** Typed arrays as lists, in which every NaN is equal to every other. `exactly` keeps their types. */
export function listed(value, { exactly = true } = {}) {
  if (ArrayBuffer.isView(value)) return exactly ? [value.constructor.name, ...value] : [...value];
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, listed(member, { exactly })]));
}

/** Map coordinates to the millimetre, of which the second point has none, with an attribute of each kind. */
export function surveyCloud(count) {
  const below = seededIntegers(5);
  const fill = (Class, make, width = 1) => Class.from({ length: count * width }, make);
  const positions = fill(Float64Array, (_, at) => ([4684683677, -512345125, 250500][at % 3] + below(1e6)) / 1000, 3);
  const attributes = {
    ...Object.fromEntries(["nx", "ny", "nz"].map((name) => [name, fill(Float32Array, () => below(1e9) / 5e8 - 1)])),
    ...Object.fromEntries(["red", "green", "blue", "alpha"].map((name) => [name, fill(Uint8Array, () => below(256))])),
    intensity: fill(Float32Array, () => below(1e6) / 1e6),
    label: fill(Int32Array, () => below(2 ** 32) - 2 ** 31),
    feature: fill(Float64Array, () => below(1e9) / 7, 2),
  };
  return { positions: positions.fill(NaN, 3, 6), count, attributes };
}
