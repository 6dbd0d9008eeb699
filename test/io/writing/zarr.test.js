import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { writeImage } from "voxkiln/io";
import { wholeBox } from "../../../dist/io/boxes.js";
import { writeStoredImage } from "../../../dist/io/write-stored-image.js";
import { planZarrLayout } from "../../../dist/io/zarr/write-layout.js";
import { ZarrWriter } from "../../../dist/io/zarr/write-steps.js";
import { temporaryFolder } from "../../support/temporary-folder.js";
import { noiseImage } from "../support.js";
import { contentsOf } from "./support.js";

const small = { data: Uint8Array.of(1, 2, 3, 4, 5, 6), shape: [2, 3] };
const volume = noiseImage("uint16", [9, 10, 11], { axes: "ZYX" });
const options = { chunkShape: [4, 4, 4], pyramidLevels: 3 };
const layout = planZarrLayout("test", volume, options);

test("a level holds means that round to even, or the first voxels of labels, and says where they lie", async (t) => {
  const path = join(temporaryFolder(t), "a.zarr");
  const image = { data: Uint8Array.of(1, 2, 255, 3, 4, 255, 9, 10, 7), shape: [3, 3], spacing: [0.5, 0.5], unit: "um" };
  for (const [labels, values, shift] of [
    [false, [2, 255, 10, 7], 0.25],
    [true, [1, 255, 9, 7], 0],
  ]) {
    await writeImage(path, image, { labels, pyramidLevels: 2, compression: "none" });
    assert.deepEqual([...readFileSync(join(path, "1/c/0/0"))], values);
    const [{ axes, datasets }] = JSON.parse(readFileSync(join(path, "zarr.json"))).attributes.ome.multiscales;
    assert.deepEqual(axes[1], { name: "x", type: "space", unit: "micrometer" });
    assert.deepEqual(datasets[1].coordinateTransformations, [
      { type: "scale", scale: [1, 1] },
      { type: "translation", translation: [shift, shift] },
    ]);
  }
});

test("the pyramid spares a coarse axis until the others have caught up, and ends at 256 or at one voxel", () => {
  const shapesOf = (header, settings) =>
    planZarrLayout("test", { dtype: "uint8", ...header }, settings).levels.map(({ shape }) => shape.join("x"));
  assert.deepEqual(shapesOf({ axes: "ZCYX", shape: [301, 900, 2000, 2001], spacing: [2, 0.5, 0.5] }), [
    "900x301x2000x2001",
    "900x301x1000x1001",
    "900x301x500x501",
    "900x151x250x251",
  ]);
  assert.deepEqual(shapesOf({ axes: "YX", shape: [256, 3] }), ["256x3"]);
  assert.deepEqual(shapesOf({ axes: "YX", shape: [1, 3] }, { pyramidLevels: 9 }), ["1x3", "1x2", "1x1"]);
});

test("processes that write boxes of one store, some of them twice, make what one writer does", async (t) => {
  const folder = temporaryFolder(t);
  const [shared, single] = [join(folder, "shared.zarr"), join(folder, "single.zarr")];
  const writer = await ZarrWriter.open("test", shared, layout);
  await writer.createArrays();
  const script = fileURLToPath(new URL("zarr-worker.js", import.meta.url));
  const exits = [
    [0, 8],
    [4, 9],
  ].map((slices) => once(spawn(process.execPath, [script, JSON.stringify([shared, layout, slices])]), "exit"));
  assert.deepEqual((await Promise.all(exits)).flat(), [0, null, 0, null]);
  await writer.reduceBox(1, { start: [4, 0, 0], shape: [1, 5, 6] });
  await assert.rejects(writer.finish(), { name: "FileError", message: /chunk 1\/c\/0\/0\/0 has not been written/ });
  assert.ok(!existsSync(join(shared, "zarr.json")));
  await writer.reduceBox(1, { start: [0, 0, 0], shape: [4, 5, 6] });
  await writer.reduceBox(2, wholeBox([3, 3, 3]));
  await writer.finish();
  await writeStoredImage("test", single, volume, options);
  assert.deepEqual(contentsOf(shared), contentsOf(single));
});

test("starting again keeps the chunks, and the store no longer looks finished", async (t) => {
  for (const omeZarrVersion of ["0.4", "0.5"]) {
    const path = join(temporaryFolder(t), "a.zarr");
    await writeStoredImage("test", path, volume, { ...options, omeZarrVersion });
    const finished = contentsOf(path);
    const writer = await ZarrWriter.open("test", path, { ...layout, version: omeZarrVersion });
    await writer.createArrays();
    assert.deepEqual(readdirSync(path).sort(), ["0", "1", "2"]);
    await writer.finish();
    assert.deepEqual(contentsOf(path), finished);
  }
});

test("a box that cuts a chunk, wrong values, and a chunk that is damaged or missing are named", async (t) => {
  const path = join(temporaryFolder(t), "a.zarr");
  await writeStoredImage("test", path, volume, options);
  const writer = await ZarrWriter.open("test", path, layout);
  const chunk = wholeBox([4, 4, 4]);
  for (const [argument, level, box, values = new Uint16Array(64)] of [
    ["box", 0, { start: [1, 0, 0], shape: [3, 4, 4] }],
    ["box", 0, wholeBox([4, 4, 3])],
    ["box", 0, { start: [8, 0, 0], shape: [4, 4, 4] }],
    ["level", 3, chunk],
    ["values", 0, chunk, new Int16Array(64)],
    ["values", 0, chunk, new Uint16Array(63)],
  ]) {
    await assert.rejects(writer.writeBox(level, box, values), { name: "ArgumentError", argument });
  }
  await assert.rejects(writer.reduceBox(0, chunk), { argument: "level" });
  writeFileSync(join(path, "0/c/1/0/1"), "rubbish");
  await assert.rejects(writer.reduceBox(1, chunk), { name: "FileError", path, message: /0\/c\/1\/0\/1 is damaged/ });
  rmSync(join(path, "0/c/1/0/1"));
  await assert.rejects(writer.reduceBox(1, chunk), { message: /0\/c\/1\/0\/1 has not been written/ });
});

test("only a store or an empty folder is replaced, and none of its chunks stay", async (t) => {
  const folder = temporaryFolder(t);
  const path = join(folder, "é a.OME.ZARR");
  mkdirSync(path);
  await writeStoredImage("test", path, volume, { ...options, omeZarrVersion: "0.4" });
  await assert.rejects(writeImage(path, small, { overwrite: false }), { name: "FileError", message: /already exists/ });
  await writeImage(`${path}/`, small);
  assert.deepEqual(Object.keys(contentsOf(path)).sort(), ["0/c/0/0", "0/zarr.json", "zarr.json"]);

  mkdirSync(join(folder, "notes.zarr"));
  writeFileSync(join(folder, "notes.zarr", "thesis.txt"), "precious");
  writeFileSync(join(folder, "file.zarr"), "precious");
  const before = contentsOf(folder);
  for (const name of ["notes.zarr", "file.zarr"]) {
    await assert.rejects(writeImage(join(folder, name), small), { name: "FileError", message: /not a Zarr store/ });
  }
  await assert.rejects(writeImage(join(folder, "absent", "a.zarr"), small), { message: /directory does not exist/ });
  assert.deepEqual([contentsOf(folder), readdirSync(folder).length], [before, 3]);
});

test("a link is replaced, and not the store that it leads to", { skip: process.platform === "win32" }, async (t) => {
  const folder = temporaryFolder(t);
  await writeImage(join(folder, "real.zarr"), volume);
  const before = contentsOf(join(folder, "real.zarr"));
  symlinkSync("real.zarr", join(folder, "link.zarr"));
  await writeImage(join(folder, "link.zarr/"), small);
  assert.deepEqual([contentsOf(join(folder, "real.zarr")), readdirSync(folder).length], [before, 2]);
});
