import assert from "node:assert/strict";
import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { writeImage, writePoints } from "voxkiln/io";
import { identifyFile } from "../../dist/io/node/file-kind.js";
import { noiseImage } from "../io/support.js";
import { sandbox } from "./support.js";

const movie = noiseImage("uint16", [2, 3, 4, 5, 7], { axes: "TZCYX", spacing: [2, 0.5, 0.25], unit: "µm" });
const mesh = {
  positions: Float32Array.of(0.1, 2, 3, -4, 5, 6, NaN, 0, 99, 7, -8, 3),
  attributes: { red: Uint8Array.of(1, 2, 3, 4) },
  faces: Int32Array.of(0, 1, 3),
};
const linesOf = (stdout) => stdout.trimEnd().split("\n").map(JSON.parse);

test("info describes an image and a cloud, whatever their names", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", movie);
  await writePoints(box.path("a.ply"), mesh);
  renameSync(box.path("a.tif"), box.path("é 1.ply"));
  renameSync(box.path("a.ply"), box.path("2.TIF"));
  const [{ details, ...image }, cloud] = linesOf(box.succeeds(["info", "é 1.ply", "2.TIF", "--json"]));
  const { data, ...header } = movie;
  const fileOf = (name) => ({ name, fileBytes: statSync(box.path(name)).size, notes: [] });
  const counts = { channels: 4, timePoints: 2, bytes: data.byteLength, scaling: null };
  assert.deepEqual(image, { ...fileOf("é 1.ply"), kind: "image", format: "ImageJ TIFF", ...header, ...counts });
  assert.equal(details.compression, "none");
  assert.deepEqual(cloud, {
    ...fileOf("2.TIF"),
    kind: "cloud",
    format: "PLY",
    count: 4,
    missing: 1,
    dtype: "float32",
    bounds: { min: [-4, -8, 3], max: [7, 5, 6] },
    attributes: [{ name: "red", dtype: "uint8", valuesPerPoint: 1 }],
    faces: 1,
  });
  const text = box.succeeds(["info", "é 1.ply", "2.TIF"]);
  assert.match(text, /shape +2 x 3 x 4 x 5 x 7 \(TZCYX\)\n.*uint16\n.* 2 x 0.5 x 0.25 µm \(ZYX\)\n +channels +4\n/);
  assert.match(text, /2.TIF: point cloud, PLY\n +points +4, with 1 missing.*\n.*\n +x +-4 to 7\n/);
});

test("info reads only the header of an image, and passes on its notes", async (t) => {
  const box = sandbox(t);
  await writeImage(box.path("a.tif"), movie, { compression: "deflate" });
  writeFileSync(box.path("a.tif"), readFileSync(box.path("a.tif")).fill(255, 16, 60));
  await box.save("a.nii", { ...movie, scaling: { slope: 2, intercept: 1 } });
  assert.match(box.succeeds("info a.tif a.nii"), /compression +deflate.*note +.*2 \* value \+ 1/s);
  box.fails("convert a.tif b.tif", 1, /a\.tif: .*damaged/);
});

test("a bad file is reported, and the others are described", async (t) => {
  const box = sandbox(t);
  await box.save("a.zarr", movie);
  writeFileSync(box.path("b.raw"), new Uint8Array(24));
  const { status, stdout, stderr } = box.run("info absent.tif a.zarr b.raw --json");
  const [absent, store, raw] = linesOf(stdout);
  assert.match(absent.error, /^absent.tif: there is no such file/);
  assert.deepEqual([store.format, store.axes, store.fileBytes], ["OME-Zarr 0.5", "TCZYX", null]);
  assert.match(raw.error, /raw file needs its shape/);
  assert.deepEqual([status, stderr.split("\n").at(-2)], [1, "voxkiln: 2 of 3 files could not be read."]);
  assert.match(box.succeeds("info b.raw --shape 3,4 --dtype int16"), /3 x 4 \(YX\)/);
  box.fails("info b.raw --shape 3,4", 2, /--dtype/);
});

test("a plain .npy array is a cloud if it is a narrow table, unless --as says otherwise", async (t) => {
  const box = sandbox(t);
  for (const [dtype, shape, kind] of [
    ["float32", [2, 3], "cloud"],
    ["int32", [100, 3], "cloud"],
    ["float64", [100, 7], "cloud"],
    ["uint16", [2, 3], "image"],
    ["float32", [8, 8], "image"],
    ["float32", [1000, 2], "image"],
    ["float32", [1000, 13], "image"],
    ["uint8", [100, 3, 3], "image"],
  ]) {
    await box.save("a.npy", noiseImage(dtype, shape));
    assert.equal((await identifyFile("info", box.path("a.npy"))).kind, kind, `${dtype} ${shape}`);
  }
  assert.match(box.succeeds("info a.npy --as cloud"), /points +300\n/);
  await writePoints(box.path("a.npy"), { positions: mesh.positions });
  assert.match(box.succeeds("info a.npy"), /points +4.*--as image/s);
  await writePoints(box.path("a.npy"), { ...mesh, faces: undefined });
  assert.equal((await identifyFile("info", box.path("a.npy"), "image")).kind, "cloud");
  for (const content of ["\ufeffx;y;z\r\n1;2;3\r\n", Buffer.from("\ufeff1\t2\t3", "utf16le")]) {
    writeFileSync(box.path("a.npy"), content);
    assert.deepEqual(await identifyFile("info", box.path("a.npy")), { kind: "cloud", cloudFormat: "text" });
  }
});
