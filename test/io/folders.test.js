import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readImage } from "voxkiln/io";
import { withImage } from "../../dist/io/open-image.js";
import { SLOW } from "../support/tiers.js";
import { assertRefused, FOLDERS, filesOf, folderWith, withDocument } from "./folders.js";
import { assertSpacing, checksum, MUTATIONS, seededIntegers } from "./support.js";

for (const [name, { images }] of Object.entries(FOLDERS)) {
  test(`reads ${name}`, async (t) => {
    const folder = folderWith(t, filesOf(name));
    for (const { path = "", options, ...expected } of images) {
      const { data, shape, dtype, axes, spacing, unit, notes } = await readImage(join(folder, path), options);
      assert.deepEqual(
        [shape, dtype, axes, unit, checksum(data), notes],
        [expected.shape, expected.dtype, expected.axes, expected.unit, expected.sha256, undefined],
      );
      assertSpacing(spacing, expected.spacing);
      assert.equal(await withImage("test", join(folder, path), ({ format }) => format), expected.format);
    }
  });
}

test("tells of a Zarr's other series and levels", async (t) => {
  assert.match((await readImage(folderWith(t, filesOf("ome-series")))).notes[0], /1 more series was not read/);
  const pyramid = folderWith(t, filesOf("ome-0.5"));
  assert.equal(await withImage("test", pyramid, ({ details }) => details.levels), 2);
  await assert.rejects(readImage(pyramid, { level: 2 }), { message: /no level 2. It has 0 to 1/ });
});

test("a region reads no other chunks, and a damaged chunk is named", async (t) => {
  const files = { ...filesOf("v3-zstd"), "c/1/0/1": "" };
  const region = { c: [0, 2] };
  const sound = await readImage(folderWith(t, filesOf("v3-zstd")), { region });
  assert.deepEqual(await readImage(folderWith(t, files), { region }), sound);
  await assertRefused(t, files, /chunk \[1, 0, 1\]: the file is damaged/);
});

test("damaged blosc blocks do not come out as what was decoded before", async (t) => {
  const files = filesOf("v2-blosc-blocks");
  await readImage(folderWith(t, files));
  const chunk = files["0.0.0"];
  assert.deepEqual([chunk.readUInt32LE(4), chunk.readUInt32LE(8)], [4.5 * 256, 256]);
  for (const block of [0, 3, 4]) {
    const start = chunk.readUInt32LE(16 + 4 * block) + 4;
    await assertRefused(
      t,
      { ...files, "0.0.0": Buffer.from(chunk).fill(0, start, start + 4) },
      /blosc data is invalid/,
    );
  }
});

test("a fill value may be given by its bits", async (t) => {
  const files = withDocument("v3-transposed", "zarr.json", (array) =>
    Object.assign(array, { fill_value: "0x40490000" }),
  );
  assert.equal((await readImage(folderWith(t, { ...files, "c/0/0/0": undefined }))).data[0], 3.140625);
});

test("refuses Zarr metadata that is wrong or asks too much", async (t) => {
  const dataset = (change) =>
    withDocument("ome-0.4", ".zattrs", ({ multiscales }) => Object.assign(multiscales[0].datasets[0], change));
  const array = (change) => withDocument("v2-zlib", ".zarray", (document) => Object.assign(document, change));
  for (const [files, message] of [
    [dataset({ path: "../elsewhere" }), /outside its folder/],
    [dataset({ path: "s7" }), /s7: this array.* is missing/],
    [dataset({ coordinateTransformations: [{ type: "scale", scale: [1, 1] }] }), /a number for each axis/],
    [{ ...filesOf("ome-0.4"), ".zattrs": undefined }, /no OME-Zarr image.*folders in it: s0, s1/],
    [{ ...filesOf("v2-zlib"), ".zarray": "{" }, /.zarray: .*not a JSON object/],
    [array({ chunks: [1000, 1000, 1000] }), /chunk of 1.86 GiB/],
    [array({ chunks: [2, 9, 7] }), /inflates past its declared size/],
    [array({ chunks: [2, 9, 9] }), /144 values, not the declared 162/],
    [array({ chunks: [2, 0, 8] }), /no valid chunk shape/],
    [array({ shape: [1e6, 1e6, 1e6] }), /do not fit in one array/],
    [array({ dtype: "<U4" }), /"<U4" values is not supported/],
    [array({ compressor: { id: "bz2" } }), /codec "bz2" is not supported/],
    [array({ filters: [{ id: "shuffle", elementsize: 4 }] }), /with these settings/],
  ]) {
    await assertRefused(t, files, message);
  }
});

test("refuses an OME-TIFF whose other part is missing or foreign", async (t) => {
  const files = filesOf("ome-tiff");
  const [first, second] = Object.keys(files);
  const foreign = Buffer.from(
    files[second].toString("latin1").replace('UUID="urn:uuid:0"', 'UUID="urn:uuid:7"'),
    "latin1",
  );
  for (const [content, message] of [
    [undefined, /"Kanal ä b.ome.tif" does not lie beside it/],
    [foreign, /b.ome.tif: its UUID shows/],
    [files[second].subarray(0, 1000), /b.ome.tif: the file is truncated/],
  ]) {
    const path = join(folderWith(t, { ...files, [second]: content }), first);
    await assert.rejects(readImage(path), { name: "FileError", message });
  }
});

test("a folder with one file cut short or mutated gives an image or a FileError", SLOW, async (t) => {
  const below = seededIntegers(4);
  for (const [name, { files, images }] of Object.entries(FOLDERS)) {
    const folder = folderWith(t, filesOf(name));
    const paths = Object.keys(files);
    for (let round = 0; round < MUTATIONS; round++) {
      const file = paths[below(paths.length)];
      const original = readFileSync(join(folder, file));
      const isCut = round % 4 === 0;
      const bytes = Uint8Array.from(isCut ? original.subarray(0, below(original.length)) : original);
      if (!isCut) bytes[below(bytes.length)] = [0, 255, 48 + below(10), below(256)][below(4)];
      writeFileSync(join(folder, file), bytes);
      const outcome = await readImage(folder).catch((error) => error);
      writeFileSync(join(folder, file), original);

      const label = `${name}, ${file}, round ${round}`;
      const hasChecksum = /gzip|zlib|checksum/.test(name) && !/zarr|zattrs/.test(file);
      if (outcome instanceof Error) assert.equal(outcome.name, "FileError", `${label}: ${outcome.stack}`);
      else if (isCut || hasChecksum) assert.equal(checksum(outcome.data), images[0].sha256, label);
      else assert.equal(outcome.axes.length, outcome.shape.length, label);
    }
  }
});
