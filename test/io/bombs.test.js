// Small files that would take gigabytes if they were believed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { constants, deflateRawSync, gzipSync } from "node:zlib";
import { filesOf, folderWith } from "./folders.js";
import { entryOffset, fixtureBytes, niftiHeader } from "./support.js";

const MEBIBYTES = 1024;
const READ_ALL = `
  const { readImage } = await import(${JSON.stringify(import.meta.resolve("voxkiln/io"))});
  const messages = [];
  for (const path of process.argv.slice(1)) messages.push(await readImage(path).then(() => "", String));
  console.log(JSON.stringify({ messages, megabytes: process.resourceUsage().maxRSS / 1000 }));`;

const repeated = (piece, count) => Buffer.concat(new Array(count).fill(piece));
const flushed = (bytes) => deflateRawSync(bytes, { finishFlush: constants.Z_FULL_FLUSH });
const deflatedZeros = repeated(flushed(Buffer.alloc(2 ** 20)), MEBIBYTES);
const zlibBomb = Buffer.concat([Buffer.of(0x78, 0x9c), deflatedZeros]);
const gzipBomb = (start) => Buffer.concat([gzipSync("").subarray(0, 10), flushed(start), deflatedZeros]);

/** Blocks that each repeat a byte 128 Ki times, after this frame header. */
function zstdBomb(...header) {
  const blocks = repeated(Buffer.of(2, 0, 16, 0), 8 * MEBIBYTES);
  return Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, ...header), blocks, Buffer.of(1, 0, 0)]);
}

function tiffWith(fixture, strip) {
  const bytes = fixtureBytes(fixture);
  bytes.writeUInt32LE(bytes.length, entryOffset(bytes, 273) + 8);
  bytes.writeUInt32LE(strip.length, entryOffset(bytes, 279) + 8);
  return { file: Buffer.concat([bytes, strip]) };
}

function withSizeAt(name, at) {
  const files = filesOf(name);
  files["0.0.0"].writeUInt32LE(2 ** 30, at);
  return files;
}

test("data that inflates past its size is refused in under 200 MB", (t) => {
  const past = /inflates past its declared size/;
  const cases = [
    [tiffWith("uint64-predictor.tif", zlibBomb), past],
    [tiffWith("zstd.tif", zstdBomb(0, 0x50)), past],
    [tiffWith("zstd.tif", zstdBomb(0x80, 0x50, 0, 0, 0, 0x40)), past],
    [tiffWith("zstd.tif", zstdBomb(0x80, 0x50, 64, 0, 0, 0)), /zstd data/],
    [{ file: gzipBomb(niftiHeader([2, 3, 5])) }, past],
    [{ file: gzipSync(niftiHeader([1000, 1000, 1000])) }, /claims 8000000352 bytes/],
    [{ file: gzipBomb(Buffer.alloc(0)) }, /holds no NIfTI/],
    [{ ...filesOf("v2-zlib"), "0.0.0": zlibBomb.subarray(0, 60_000) }, past],
    [{ ...filesOf("v2-gzip"), "0.0.0": gzipBomb(Buffer.alloc(0)) }, /takes \d+ bytes, for 288/],
    [{ ...filesOf("v3-zstd"), "c/0/0/0": zstdBomb(0, 0x50) }, past],
    [withSizeAt("v2-blosc", 4), past],
    [withSizeAt("v2-lz4", 0), past],
  ];
  const paths = cases.map(([files]) => join(folderWith(t, files), files.file ? "file" : ""));
  const output = execFileSync(process.execPath, ["--input-type=module", "--eval", READ_ALL, ...paths]);
  const { messages, megabytes } = JSON.parse(output);
  for (const [turn, [, cause]] of cases.entries())
    assert.match(messages[turn], cause, `case ${turn}: ${messages[turn]}`);
  assert.ok(megabytes < 200, `it took ${megabytes} MB`);
});
