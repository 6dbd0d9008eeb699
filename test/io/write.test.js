import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { readImage, writeImage } from "voxkiln/io";
import { writeAtomically } from "../../dist/io/node/write-atomically.js";
import { writeStoredImage } from "../../dist/io/write-stored-image.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { assertSpacing, fixtureBytes, fixturePath, noiseImage } from "./support.js";
import { WRITTEN_CASES } from "./written-cases.js";

const MARKS = { imagej: "ImageJ=", ome: "<OME ", shaped: '{"shape"', npy: "NUMPY" };
const small = { data: Uint8Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };

for (const [name, convention, image] of WRITTEN_CASES) {
  test(`${name} reads back`, async (t) => {
    const folder = temporaryFolder(t);
    await writeImage(join(folder, name), image);
    assert.deepEqual(readdirSync(folder), [name]);
    assert.ok(readFileSync(join(folder, name)).includes(MARKS[convention]));
    const read = await readImage(join(folder, name));
    assertSpacing(read.spacing, image.spacing);
    assert.deepEqual(read, { unit: undefined, ...image, spacing: read.spacing });
    if (convention === "npy") return;
    await writeImage(join(folder, name), image, { compression: "deflate" });
    assert.deepEqual(await readImage(join(folder, name)), read);
  });
}

test("a .npy file is byte for byte that of NumPy", async (t) => {
  const path = join(temporaryFolder(t), "copy.npy");
  await writeImage(pathToFileURL(path), await readImage(fixturePath("float32.npy")));
  assert.deepEqual(readFileSync(path), fixtureBytes("float32.npy"));
});

test("takes dtype and axes from the data, and only the viewed part of a buffer", async (t) => {
  const path = join(temporaryFolder(t), "view.tif");
  const data = Uint16Array.from({ length: 20 }, (_, index) => index).subarray(3, 15);
  await writeImage(path, { data, shape: [2, 2, 3] });
  const read = await readImage(path);
  assert.deepEqual([read.data, read.dtype, read.axes], [data, "uint16", "ZYX"]);
});

test("OME-TIFF gets the symbol of a unit", async (t) => {
  const path = join(temporaryFolder(t), "unit.ome.tif");
  await writeImage(path, { ...small, spacing: [1, 1], unit: "micron" });
  assert.equal((await readImage(path)).unit, "µm");
});

test("a stack of several reads' length arrives whole", async (t) => {
  const path = join(temporaryFolder(t), "long.tif");
  const image = noiseImage("uint16", [5, 1001, 1003]);
  await writeImage(path, image);
  assert.deepEqual((await readImage(path)).data, image.data);
});

test("past the classic limit, ImageJ stacks get one directory and others become BigTIFF", async (t) => {
  const path = join(temporaryFolder(t), "large.tif");
  for (const [dtype, version, compression] of [
    ["uint16", 42],
    ["uint16", 43, "deflate"],
    ["int32", 43],
  ]) {
    const image = noiseImage(dtype, [30, 5, 7], { axes: "ZYX", spacing: [2, 1, 1], unit: "mm" });
    await writeStoredImage("test", path, image, { classicTiffLimit: 1000, compression });
    const bytes = readFileSync(path);
    assert.equal(bytes[2], version);
    if (version === 42) assert.equal(bytes.readUInt32LE(10 + 12 * bytes.readUInt16LE(8)), 0);
    assert.deepEqual(await readImage(bytes), image);
  }
});

test("replaces a file unless told not to", async (t) => {
  const folder = temporaryFolder(t);
  const path = join(folder, "a.tif");
  writeFileSync(path, "earlier");
  await assert.rejects(writeImage(path, small, { overwrite: false }), { name: "FileError", path, message: /exists/ });
  assert.equal(readFileSync(path, "utf8"), "earlier");
  await writeImage(path, small);
  assert.deepEqual((await readImage(path)).data, small.data);
  assert.deepEqual(readdirSync(folder), ["a.tif"]);
});

test("of two writers that must not overwrite, one wins", async (t) => {
  const folder = temporaryFolder(t);
  const write = () => writeImage(join(folder, "a.npy"), small, { overwrite: false });
  const outcomes = await Promise.allSettled([write(), write()]);
  assert.deepEqual(outcomes.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
  assert.deepEqual(readdirSync(folder), ["a.npy"]);
});

test("a failed write leaves nothing behind and the earlier file intact", async (t) => {
  const folder = temporaryFolder(t);
  mkdirSync(join(folder, "taken.tif"));
  writeFileSync(join(folder, "table.csv"), "earlier");
  function* failing() {
    yield "half";
    throw Object.assign(new Error("no space"), { code: "ENOSPC" });
  }
  await assert.rejects(writeImage(join(folder, "taken.tif"), small), { name: "FileError" });
  await assert.rejects(writeImage(join(folder, "absent", "a.tif"), small), { message: /directory does not exist/ });
  await assert.rejects(writeAtomically("spots", join(folder, "table.csv"), failing()), { message: /disk is full/ });
  assert.deepEqual(readdirSync(folder).sort(), ["table.csv", "taken.tif"]);
  assert.equal(readFileSync(join(folder, "table.csv"), "utf8"), "earlier");
});

test("names the argument that is wrong, and writes nothing", async (t) => {
  const folder = temporaryFolder(t);
  for (const [argument, name, image, options] of [
    ["path", "a.png", small],
    ["image", "a.tif", small.data],
    ["image", "a.ome.tif", noiseImage("int64", [2, 3])],
    ["image.data", "a.tif", { ...small, data: [1, 2, 3, 4, 5, 6] }],
    ["image.data", "a.tif", { ...small, shape: [2, 4] }],
    ["image.shape", "a.tif", { ...small, shape: [-2, -3] }],
    ["image.shape", "a.tif", noiseImage("uint8", [0, 3])],
    ["image.dtype", "a.tif", { ...small, dtype: "int8" }],
    ["image.axes", "a.tif", { ...small, axes: "ZYX" }],
    ["image.axes", "a.npy", { ...small, axes: "XX" }],
    ["image.axes", "a.tif", { ...small, axes: "XY" }],
    ["image.spacing", "a.tif", { ...small, spacing: [1, 1, 1] }],
    ["image.spacing", "a.tif", { ...small, spacing: [1, 0] }],
    ["image.spacing", "a.tif", noiseImage("int64", [2, 3], { spacing: [1e-12, 1e-12] })],
    ["image.unit", "a.tif", { ...small, spacing: [1, 1], unit: "m\nslices=2" }],
    ["image.axes", "a.zarr", noiseImage("uint8", [2, 2, 2, 3], { axes: "CYXS" })],
    ["image.axes", "a.zarr", { ...small, axes: "ZX" }],
    ["image.axes", "a.nii", noiseImage("uint16", [2, 2, 2, 3], { axes: "CYXS" })],
    ["image.shape", "a.zarr", noiseImage("uint8", [0, 3])],
    ["image.shape", "a.nii", noiseImage("uint8", [0, 3])],
    ["image.unit", "a.nii", { ...small, spacing: [1, 1], unit: "furlong" }],
    ["image.scaling", "a.nii", { ...small, scaling: { slope: 0, intercept: 1 } }],
    ["compression", "a.tif", small, { compression: "zstd" }],
    ["compression", "a.nii", small, { compression: "deflate" }],
    ["compression", "a.zarr", small, { compression: "deflate" }],
    ["labels", "a.zarr", small, { labels: 1 }],
    ["pyramidLevels", "a.zarr", small, { pyramidLevels: 0 }],
    ["pyramidLevels", "a.tif", small, { pyramidLevels: 2 }],
    ["omeZarrVersion", "a.zarr", small, { omeZarrVersion: 0.4 }],
    ["overwrite", "a.tif", small, { overwrite: "no" }],
    ["options", "a.tif", small, { force: true }],
  ]) {
    await assert.rejects(writeImage(join(folder, name), image, options), { name: "ArgumentError", argument });
  }
  assert.deepEqual(readdirSync(folder), []);
});
