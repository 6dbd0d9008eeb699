import assert from "node:assert/strict";
import { test } from "node:test";
import { Command } from "commander";
import { readImage } from "voxkiln/io";
import { addImageOptions, openOptionsOf } from "../../dist/cli/image-flags.js";
import { checksum, fixturePath, readable } from "./support.js";

// NumPy wrote these big-endian values after a header of 128 bytes.
const path = fixturePath("int32.npy");
const raw = { shape: [2, 3, 5], dtype: "int32", bigEndian: true, offset: 128 };

function optionsFrom(flags) {
  const command = addImageOptions(new Command().exitOverride().configureOutput({ writeErr() {} }));
  return openOptionsOf(command.parse(flags.split(" "), { from: "user" }).opts());
}

test("reads bare values of a given layout", async () => {
  for (const options of [{ raw }, optionsFrom("--shape 2,3,5 --dtype int32 --big-endian --offset 128")]) {
    const { data, shape, axes } = await readImage(path, options);
    assert.deepEqual([checksum(data), shape, axes], [readable["int32.npy"].sha256, [2, 3, 5], "ZYX"]);
  }
  const { data } = await readImage(Uint8Array.of(1, 2, 3, 4), { raw: { shape: [2], dtype: "uint16" } });
  assert.deepEqual(data, Uint16Array.of(0x0201, 0x0403));
});

test("the file's size must agree", async () => {
  for (const [change, needed] of [
    [{ shape: [2, 3, 4] }, 224],
    [{ dtype: "float64" }, 368],
    [{ offset: 0 }, 120],
  ]) {
    const message = new RegExp(`take ${needed} bytes, but the file has 248`);
    await assert.rejects(readImage(path, { raw: { ...raw, ...change } }), { name: "FileError", message });
  }
});

test("refuses a layout that makes no sense", async () => {
  for (const [name, value] of [
    ["shape", [2, 0]],
    ["shape", 30],
    ["dtype", "u2"],
    ["bigEndian", 0],
    ["offset", -1],
  ]) {
    await assert.rejects(readImage(path, { raw: { ...raw, [name]: value } }), { argument: `raw.${name}` });
  }
  await assert.rejects(readImage(path, { raw: { ...raw, byteOrder: "big" } }), { argument: "raw" });
  for (const flags of ["--shape 2,3", "--dtype uint8", "--big-endian", "--offset 0"]) {
    assert.throws(() => optionsFrom(flags), { name: "UsageError", message: /both --shape and --dtype/ });
  }
  for (const flags of ["--shape 2,,3", "--shape 0,3", "--dtype short", "--level -1"]) {
    assert.throws(() => optionsFrom(flags), { code: "commander.invalidArgument" });
  }
});
