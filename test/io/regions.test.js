import assert from "node:assert/strict";
import { closeSync, ftruncateSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readImage } from "voxkiln/io";
import { memorySource } from "../../dist/io/byte-source.js";
import { identifyImage } from "../../dist/io/formats.js";
import { encodeNpyHeader } from "../../dist/io/npy/header.js";
import { withImage } from "../../dist/io/open-image.js";
import { select } from "../../dist/io/select.js";
import { readWhole } from "../../dist/io/stored-image.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { FOLDERS, filesOf, folderWith } from "./folders.js";
import {
  entryOffset,
  fixtureBytes,
  fixturePath,
  niftiHeader,
  noiseImage,
  readable,
  seededIntegers,
} from "./support.js";

/** A box of an array in memory, value by value. */
function cut({ data, shape }, box) {
  let places = [0];
  for (const [axis, length] of shape.entries()) {
    const steps = Array.from({ length: box.shape[axis] }, (_, step) => box.start[axis] + step);
    places = places.flatMap((place) => steps.map((step) => place * length + step));
  }
  return data.constructor.from(places, (place) => data[place]);
}

/** All are read at once, as the blocks of a large volume are. */
async function assertRandomBoxes(source, label, options) {
  const whole = await readImage(source, options);
  if (whole.data.length === 0) return;
  const below = seededIntegers(5);
  async function assertOneBox(image) {
    const start = whole.shape.map((length) => below(2) * below(length));
    const box = {
      start,
      shape: whole.shape.map((length, axis) => length - start[axis] - below(2) * below(length - start[axis])),
    };
    const expected = cut(whole, box);
    const target = expected
      .slice()
      .fill(expected instanceof BigInt64Array || expected instanceof BigUint64Array ? 9n : 9);
    await image.readBox(box, target);
    assert.deepEqual(target, expected, `${label}: ${JSON.stringify(box)}`);
  }
  await withImage(
    "test",
    source,
    (image) => Promise.all(Array.from({ length: 8 }, () => assertOneBox(image))),
    options,
  );
}

test("any box of any file or folder is that part of the whole", async (t) => {
  for (const name of Object.keys(readable)) await assertRandomBoxes(fixturePath(name), name);
  for (const name of Object.keys(FOLDERS)) await assertRandomBoxes(folderWith(t, filesOf(name)), name);
  const slice = fixtureBytes("rgb-predictor2.tif");
  await assertRandomBoxes(folderWith(t, { "1.tif": slice, "2.tif": slice }), "slices");
});

test("boxes of arrays with rows and planes larger than one read", async () => {
  for (const shape of [
    [2, 3, 40_000],
    [1, 140_000],
    [2, 400, 350],
  ]) {
    const bytes = new Uint8Array(noiseImage("float64", shape).data.buffer);
    await assertRandomBoxes(bytes, `raw ${shape}`, { raw: { shape, dtype: "uint64", bigEndian: shape[0] !== 1 } });
  }
  const { data, shape } = noiseImage("float64", [3, 300, 310]);
  await assertRandomBoxes(
    gzipSync(Buffer.concat([niftiHeader(shape), new Uint8Array(data.buffer)]), { level: 1 }),
    "gzip",
  );
});

test("a channel, a time point and a region combine", async () => {
  const path = fixturePath("imagej-tzcyx.tif");
  const whole = await readImage(path);
  const part = await readImage(path, { time: 1, channel: 0, region: { z: [1, 3], x: [2, 3] } });
  const data = cut(whole, { start: [1, 1, 0, 0, 2], shape: [1, 2, 1, 4, 1] });
  assert.deepEqual(part, { ...whole, data, shape: [2, 4, 1], axes: "ZYX" });
});

test("a region that does not fit is told the shape", async () => {
  const path = fixturePath("plain.tif");
  for (const z of [[0, 6], [-1, 2], [2, 2], [0.5, 2], [1], 3]) {
    const message = /start < end <= 5.*axes ZYX and the shape \[5, 4, 6\]/;
    await assert.rejects(readImage(path, { region: { z } }), { name: "ArgumentError", argument: "region.z", message });
  }
  await assert.rejects(readImage(path, { region: { Z: [0, 1] } }), { argument: "region" });
});

test("a region costs only its own rows, strips or tiles", async () => {
  async function bytesReadFor(bytes, region) {
    const source = memorySource(bytes);
    const stored = await identifyImage(source);
    const readInto = test.mock.method(source, "readInto");
    await readWhole(select("test", stored, "test", { region }));
    return readInto.mock.calls.reduce((sum, call) => sum + call.arguments[0].length, 0);
  }
  const shape = [3, 4, 2000];
  for (const header of [encodeNpyHeader("<f8", shape), niftiHeader(shape)]) {
    const bytes = Buffer.concat([header, Buffer.alloc(8 * 3 * 4 * 2000)]);
    assert.equal(await bytesReadFor(bytes, { z: [1, 3], y: [1, 3], x: [5, 105] }), 8 * 2 * 2 * 100);
  }
  assert.equal(await bytesReadFor(fixtureBytes("plain.tif"), { z: [1, 3], y: [2, 3] }), 2 * 6);
  assert.equal(await bytesReadFor(fixtureBytes("packed-12.tif"), { y: [2, 3] }), 11);
  const tiled = fixtureBytes("tiled-lzw-predictor.tif");
  const firstTileBytes = tiled.readUInt16LE(tiled.readUInt32LE(entryOffset(tiled, 325) + 8));
  assert.equal(await bytesReadFor(tiled, { z: [0, 1], y: [3, 16], x: [0, 9] }), firstTileBytes);
});

test("reads beyond 4 GiB and 2^32 voxels", {
  skip: process.platform === "win32" && "files are not sparse",
}, async (t) => {
  const shape = [4200, 1024, 1024];
  const imageJ = Buffer.from(fixtureBytes("plain-cm.tif"));
  const description = `ImageJ=1.54\nimages=${shape[0]}\n`;
  const start = imageJ.length + description.length;
  // The Software entry becomes the description.
  const entry = entryOffset(imageJ, 305);
  imageJ.writeUInt16LE(270, entry);
  imageJ.writeUInt32LE(description.length, entry + 4);
  for (const [tag, value] of [
    [270, imageJ.length],
    [256, 1024],
    [257, 1024],
    [278, 1024],
    [273, start],
    [279, 2 ** 20],
  ]) {
    imageJ.writeUInt32LE(value, entryOffset(imageJ, tag) + 8);
  }
  const path = join(temporaryFolder(t), "huge.tif");
  const file = openSync(path, "w");
  writeSync(file, Buffer.concat([imageJ, Buffer.from(description)]));
  ftruncateSync(file, start + shape[0] * 2 ** 20);
  writeSync(file, Uint8Array.of(7, 8), 0, 2, start + shape[0] * 2 ** 20 - 2);
  closeSync(file);
  const region = { z: [4198, 4200], y: [1023, 1024], x: [1021, 1024] };
  for (const raw of [undefined, { shape, dtype: "uint8", offset: start }]) {
    assert.deepEqual((await readImage(path, { raw, region })).data, Uint8Array.of(0, 0, 0, 0, 7, 8));
  }
});
