import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { readImage, readPoints, writePoints } from "voxkiln/io";
import { noiseImage } from "../io/support.js";
import { SLOW } from "../support/tiers.js";
import { sandbox, UNIX_ONLY, withoutProgress } from "./support.js";

const volume = noiseImage("uint16", [3, 5, 7], { axes: "ZYX", spacing: [2, 0.5, 0.25], unit: "µm" });
const warningsOf = ({ status, stderr }) => {
  assert.equal(status, 0, stderr);
  return withoutProgress(stderr).map((line) => line.replace("voxkiln: warning: ", ""));
};

test("an image comes back through every format with its values and its spacing", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", volume);
  assert.match(box.succeeds(["convert", "a.tif", "new é/b.ome.zarr"]), /^a.tif: 3 x 5 x 7 ZYX uint16 \(.*\) -> new é/);
  box.succeeds(["convert", "new é/b.ome.zarr", "c.nii.gz"]);
  const record = JSON.parse(box.succeeds("convert c.nii.gz d.tif --compression deflate --json"));
  const { data: _, ...header } = volume;
  assert.deepEqual(await readImage(box.path("d.tif")), volume);
  assert.deepEqual(record, {
    command: "convert",
    input: { name: "c.nii.gz" },
    output: "d.tif",
    kind: "image",
    ...header,
    warnings: ["any orientation and origin in c.nii.gz are not carried over."],
  });
});

test("a channel, a time point and a region are picked, and the spacing can be set", async (t) => {
  const box = sandbox(t);
  const data = Uint16Array.from({ length: 2 * 3 * 2 * 4 * 5 }, (_, index) => index);
  await box.save("a.tif", { data, shape: [2, 3, 2, 4, 5], axes: "TZCYX" });
  box.succeeds("convert a.tif b.tif --time 1 --channel 1 --region Z=1:,y=:1,x=2:4 --spacing 3,2,1 --unit nm");
  assert.deepEqual(await readImage(box.path("b.tif")), {
    data: Uint16Array.of(182, 183, 222, 223),
    shape: [2, 1, 2],
    dtype: "uint16",
    axes: "ZYX",
    spacing: [3, 2, 1],
    unit: "nm",
  });
  box.succeeds("convert b.tif c.zarr --spacing 4 --labels --pyramid-levels 2 --ome-zarr-version 0.4");
  const { data: top, spacing, unit } = await readImage(box.path("c.zarr"), { level: 1 });
  assert.deepEqual([[...top], spacing, unit], [[182], [8, 4, 8], "nanometer"]);
});

test("what a format changes or has no place for is said", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", noiseImage("bool", [2, 3, 4, 5], { axes: "ZCYX", spacing: [2, 1, 1], unit: "nm" }));
  await box.save("scaled.nii", { ...volume, scaling: { slope: 2, intercept: 1 } });
  assert.deepEqual(warningsOf(box.run("convert a.tif b.nii")), [
    "b.nii has the axes CZYX in place of ZCYX.",
    "b.nii has uint8 in place of bool.",
    "b.nii has the spacing in µm, not in nm.",
  ]);
  assert.deepEqual(warningsOf(box.run("convert a.tif b.npy")), [
    "b.npy has no place for the names of the axes (ZCYX).",
    "b.npy has no place for the spacing.",
  ]);
  assert.match(warningsOf(box.run("convert scaled.nii b.tif")).join(), /b.tif has no place for the slope/);
});

test("a cloud keeps its points, with a warning of what is lost", async (t) => {
  const box = sandbox(t);
  const positions = Float64Array.of(4684683.677, 2, 3, 4, 5, 6, 7, 8, 9);
  await writePoints(box.path("a.ply"), { positions, faces: Int32Array.of(0, 1, 2) });
  assert.deepEqual(warningsOf(box.run("convert a.ply b.pcd --encoding ascii")), ["b.pcd has no place for the faces."]);
  assert.match(box.text("b.pcd"), /DATA ascii/);
  assert.equal(JSON.parse(box.succeeds("convert b.pcd c.npy --json")).count, 3);
  // The output settles what an array is.
  box.succeeds("convert c.npy d.csv");
  box.succeeds("convert c.npy d.tif");
  assert.deepEqual((await readPoints(box.path("d.csv"))).positions, positions);
  assert.deepEqual((await readImage(box.path("d.tif"))).data, positions);
});

test("wrong flags are bad usage, and an image that does not fit is a failure", SLOW, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", volume);
  await box.save("five.npy", noiseImage("uint8", [2, 2, 2, 2, 2]));
  writeFileSync(box.path("a.xyz"), "1 2 3\n");
  for (const [words, status, pattern] of [
    ["a.tif b.png", 2, /the output must be a name that ends in .tif, .*\.zarr/],
    ["a.tif b.ply", 2, /a.tif is an image, but b.ply is a name for a point cloud/],
    ["a.xyz b.laz", 2, /LAZ can only be read/],
    ["a.xyz b.ply --channel 0", 2, /--channel is for an image, but a.xyz is a point cloud/],
    ["a.tif b.tif --compression zstd", 2, /--compression must be "none" or "deflate" for .tif/],
    ["a.tif b.tif --time 1", 2, /--time must be 0, .*1 time point/],
    ["a.tif b.tif --region z=1:4", 2, /--region z=1:4 goes beyond z=0:3/],
    ["a.tif b.tif --region 1:2", 2, /z=10:20/],
    ["a.tif b.tif --spacing 1,1", 2, /--spacing has 2 numbers, but a.tif is 3D/],
    ["a.tif b.tif --unit nm", 2, /in µm. Give --spacing in nm too/],
    ["five.npy b.zarr", 1, /five.npy: its axes must be .* for OME-Zarr/],
  ]) {
    box.fails(`convert ${words}`, status, pattern);
  }
});

test("a result is replaced only with --force, and an input or another folder never", async (t) => {
  const box = sandbox(t);
  await box.save("a.zarr", noiseImage("uint8", [2, 3]));
  await box.save("a.zarr/inner.tif", volume);
  await box.save("a.tif", volume);
  mkdirSync(box.path("notes.zarr"));
  await box.save("notes.zarr/1.tif", noiseImage("uint8", [2, 3]));
  box.fails("convert a.tif a.zarr", 1, /a.zarr already exists. Replace it with --force, or choose another name/);
  box.fails("convert a.zarr ./a.zarr/ --force", 1, /is an input/);
  box.fails("convert a.zarr/inner.tif a.zarr --force", 1, /holds the input/);
  box.fails("convert notes.zarr notes.zarr/1.tif --force", 1, /is a part of the input/);
  box.fails("convert a.tif notes.zarr --force", 1, /is a folder, and is never replaced/);
  box.succeeds("convert a.tif a.zarr --force");
  assert.deepEqual(box.list("a.zarr"), ["0", "0/c", "0/c/0", "0/c/0/0", "0/c/0/0/0", "0/zarr.json", "zarr.json"]);
});

test("a full disk or an interrupt leaves the earlier store and nothing else", UNIX_ONLY, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", volume);
  await box.save("b.zarr", noiseImage("uint8", [2, 3]));
  const state = () => [box.list(), readFileSync(box.path("b.zarr/zarr.json"))];
  const before = state();
  box.fails("convert a.tif b.zarr --force", 1, /cannot write to b.zarr: the disk is full/, {
    fault: "fullDiskAtChunk",
  });
  assert.equal(box.run("convert a.tif b.zarr --force", { fault: "interruptAtChunk" }).signal, "SIGINT");
  assert.deepEqual(state(), before);
});
