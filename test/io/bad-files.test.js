import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { readImage } from "voxkiln/io";
import { temporaryFolder } from "../support/temporary-folder.js";
import {
  checksum,
  entryOffset,
  fixtureBytes,
  MUTATIONS,
  niftiHeader,
  noiseImage,
  readable,
  seededIntegers,
} from "./support.js";

const [WIDTH, HEIGHT, ROWS_PER_STRIP, STRIP_BYTES] = [256, 257, 278, 279];

const assertRefused = (source, message) => assert.rejects(readImage(source), { name: "FileError", message });

function withTags(name, values) {
  const bytes = fixtureBytes(name);
  for (const [tag, value] of Object.entries(values)) bytes.writeUInt32LE(value, entryOffset(bytes, Number(tag)) + 8);
  return bytes;
}

function withText(name, before, after) {
  const bytes = fixtureBytes(name);
  bytes.write(after, bytes.indexOf(before));
  return bytes;
}

function withSecondDirectoryAt(name, offset) {
  const bytes = fixtureBytes(name);
  const first = bytes.readUInt32LE(4);
  bytes.writeUInt32LE(offset, first + 2 + 12 * bytes.readUInt16LE(first));
  return bytes;
}

test("names the path and the cause for what is not an image file", async (t) => {
  const folder = temporaryFolder(t);
  writeFileSync(join(folder, "empty.tif"), "");
  writeFileSync(join(folder, "text.tif"), "x,y\n1,2\n");
  writeFileSync(join(folder, "picture.tif"), "\x89PNG\r\n", "latin1");
  for (const [name, cause] of [
    ["missing.tif", "there is no such file."],
    ["", "the images in this folder are not numbered slices: empty.tif, picture.tif, text.tif. Name one of them."],
    ["empty.tif", "the file is empty."],
    ["text.tif", "this is not a TIFF, NIfTI or .npy file. A raw file needs its shape and dtype."],
    ["picture.tif", "the PNG format is not supported. Convert the file to TIFF, NIfTI or .npy."],
  ]) {
    const path = join(folder, name);
    await assert.rejects(readImage(path), { name: "FileError", path, message: `readImage: ${path}: ${cause}` });
  }
});

test("refuses directories that loop", () => assertRefused(withSecondDirectoryAt("plain.tif", 8), /loop/));

test("refuses a stack with fewer pages than it declares", async () => {
  await assertRefused(withSecondDirectoryAt("imagej-deflate.tif", 0), /declares 6 pages, but it has 1/);
  await assertRefused(withSecondDirectoryAt("czyx.ome.tif", 0), /declares 6 pages, but it has 1/);
  await assertRefused(withSecondDirectoryAt("shaped-4d.tif", 0), /declares 6 pages, but it has 1/);
});

test("refuses a description that contradicts itself or the pages", async () => {
  await assertRefused(withText("imagej-tzcyx.tif", "slices=3", "slices=2"), /12 images, but .* for 8/);
  await assertRefused(withText("czyx.ome.tif", 'SizeX="5"', 'SizeX="4"'), /declares 4 by 4 pixels/);
  await assertRefused(withText("shaped-4d.tif", "4, 5]", "5, 4]"), /does not fit its pages/);
});

test("refuses sizes that the file cannot hold, before allocating them", async () => {
  const huge = { [WIDTH]: 60_000, [HEIGHT]: 60_000, [ROWS_PER_STRIP]: 60_000 };
  for (const name of ["plain-cm.tif", "lzw-flat.tif", "packbits.tif", "zstd.tif"]) {
    await assertRefused(withTags(name, huge), /claims 3600000000 bytes/);
  }
  await assertRefused(withTags("plain-cm.tif", { [STRIP_BYTES]: 2 ** 31 }), /truncated/);
  await assertRefused(withText("uint8.npy", "(2, 3, 5), }", "(99999, 99999, 99999), }"), /truncated/);
});

test("refuses compressed data that is longer or shorter than declared", async () => {
  for (const name of ["lzw-flat.tif", "lzw-table-reset.tif", "packbits.tif", "uint64-predictor.tif", "zstd.tif"]) {
    const width = readable[name].shape[1];
    await assertRefused(withTags(name, { [WIDTH]: width - 1 }), /inflates past its declared size/);
    await assertRefused(withTags(name, { [WIDTH]: width + 1 }), /ends before its declared size/);
  }
});

test("a page whose size is damaged does not pass for another series", async () => {
  const bytes = fixtureBytes("plain.tif");
  const second = bytes.readUInt32LE(8 + 2 + 12 * bytes.readUInt16LE(8));
  bytes.writeUInt32LE(60, bytes.indexOf(Buffer.of(0, 1, 4, 0), second) + 8);
  await assertRefused(bytes, /page 2 claims 240 bytes/);
});

test("refuses a NIfTI header that contradicts itself or the file", async () => {
  for (const [at, value, message] of [
    [40, 9, /claims 9 axes/],
    [42, -5, /claims -5 by 3 by 2 voxels/],
    [42, 6, /truncated.*the voxels/],
    [72, 16, /gives 16 bits to float64/],
    [110, 0x4000, /voxels at byte 2/],
  ]) {
    const bytes = fixtureBytes("float64.nii");
    bytes.writeInt16LE(value, at);
    await assertRefused(bytes, message);
  }
});

test("gzip data is checked to its end, however little of it is wanted", async () => {
  const { data, shape } = noiseImage("float64", [9, 200, 200]);
  const [header, voxels] = [niftiHeader(shape), new Uint8Array(data.buffer)];
  const members = Buffer.concat([gzipSync(header), gzipSync(voxels, { level: 0 })]);
  assert.deepEqual((await readImage(members)).data, data);
  await assertRefused(gzipSync(Buffer.concat([header, voxels.subarray(8)]), { level: 0 }), /before its declared size/);
  const bytes = gzipSync(Buffer.concat([header, voxels]), { level: 0 });
  await assertRefused(bytes.subarray(0, -100), /truncated.*cut short/);
  bytes[400] ^= 1;
  await assert.rejects(readImage(bytes, { region: { z: [0, 1] } }), { message: /gzip data is invalid/ });
});

test("a file that is cut short is refused, or has lost nothing that matters", async () => {
  const below = seededIntegers(2);
  for (const [name, { sha256, shape }] of Object.entries(readable)) {
    const bytes = fixtureBytes(name);
    for (const length of [bytes.length - 1, ...Array.from({ length: 20 }, () => below(bytes.length))]) {
      const outcome = await readImage(bytes.subarray(0, length)).catch((error) => error);
      if (outcome instanceof Error) assert.equal(outcome.name, "FileError", outcome.stack);
      else assert.deepEqual([checksum(outcome.data), outcome.shape], [sha256, shape], `${name} cut to ${length}`);
    }
  }
});

test("a mutated file gives a consistent image or a FileError", async () => {
  const below = seededIntegers(3);
  for (const name of Object.keys(readable)) {
    const original = fixtureBytes(name);
    for (let round = 0; round < MUTATIONS; round++) {
      const bytes = Uint8Array.from(original);
      for (let changes = 1 + below(3); changes > 0; changes--) {
        bytes[below(round % 2 ? bytes.length : Math.min(bytes.length, 250))] = [0, 1, 255, below(256)][below(4)];
      }
      const outcome = await readImage(bytes).catch((error) => error);
      if (outcome instanceof Error) {
        assert.equal(outcome.name, "FileError", `${name}, round ${round}: ${outcome.stack}`);
      } else {
        assert.equal(
          outcome.data.length,
          outcome.shape.reduce((size, length) => size * length, 1),
        );
        assert.equal(outcome.axes.length, outcome.shape.length);
      }
    }
  }
});
