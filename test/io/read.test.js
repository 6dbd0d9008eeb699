import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { readImage } from "voxkiln/io";
import { typedArrayClass } from "../../dist/dtype.js";
import { memorySource } from "../../dist/io/byte-source.js";
import { identifyImage } from "../../dist/io/formats.js";
import { atIndex } from "../../dist/io/select.js";
import { readWhole } from "../../dist/io/stored-image.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { assertSpacing, checksum, fixtureBytes, fixturePath, readable, refused } from "./support.js";

for (const [name, expected] of Object.entries(readable)) {
  test(`reads ${name}`, async () => {
    const { data, shape, dtype, axes, spacing, unit, notes } = await readImage(fixturePath(name));
    assert.deepEqual([shape, dtype, axes, unit], [expected.shape, expected.dtype, expected.axes, expected.unit]);
    assert.ok(data instanceof typedArrayClass(dtype));
    assert.equal(checksum(data), expected.sha256);
    assertSpacing(spacing, expected.spacing);
    assert.match(notes?.join("\n") ?? "", new RegExp(expected.note ?? "^$"));
    for (const [option, checksums] of [
      ["series", expected.series],
      ["level", expected.levels],
    ]) {
      const read = (index) => readImage(fixturePath(name), { [option]: index });
      for (const [index, sha256] of checksums?.entries() ?? [])
        assert.equal(checksum((await read(index)).data), sha256);
      await assert.rejects(read(checksums?.length ?? 1), { name: "FileError", message: new RegExp(`no ${option}`) });
    }

    const channelAxis = axes.indexOf(axes.includes("C") ? "C" : "S");
    for (const [channel, sha256] of (expected.channels ?? [expected.sha256]).entries()) {
      const one = await readImage(fixturePath(name), { channel });
      assert.equal(checksum(one.data), sha256);
      assert.deepEqual(
        one.shape,
        shape.filter((_, axis) => axis !== channelAxis),
      );
      assert.equal(one.axes, axes.replace(axes[channelAxis], ""));
      assert.deepEqual(one.spacing, spacing);
    }
  });
}

for (const [name, cause] of Object.entries(refused)) {
  test(`refuses ${name} by name`, async () => {
    await assert.rejects(readImage(fixtureBytes(name)), { name: "FileError", message: new RegExp(cause) });
  });
}

test("a level of a pyramid has its own spacing", async () => {
  const { shape, spacing } = await readImage(fixturePath("pyramid.ome.tif"), { level: 1 });
  assert.deepEqual(
    [shape, spacing],
    [
      [2, 5, 7],
      [0.5, 1],
    ],
  );
});

test("a slope and an intercept are handed on, or applied on request", async () => {
  const path = fixturePath("scaled.nii.gz");
  assert.deepEqual((await readImage(path, { time: 1 })).scaling, { slope: Math.fround(0.3), intercept: -7 });
  const { data, dtype, scaling, notes } = await readImage(path, { rescale: true });
  assert.deepEqual(
    [checksum(data), dtype, scaling, notes],
    [readable["scaled.nii.gz"].rescaled, "float32", undefined, undefined],
  );
  assert.equal((await readImage(fixturePath("uint16.nii"), { rescale: true })).dtype, "uint16");
});

test("bytes beyond the declared shape are mentioned", async () => {
  for (const name of ["uint8.npy", "uint8.nii"]) {
    assert.match((await readImage(Buffer.concat([fixtureBytes(name), Buffer.alloc(30)]))).notes[0], /last 30 bytes/);
  }
});

test("takes a URL, a misleading name, an unaligned view and an ArrayBuffer, and changes none", async (t) => {
  const path = join(temporaryFolder(t), "Zellen ä #1.npy");
  copyFileSync(fixturePath("uint16-be.tif"), path);
  const bytes = fixtureBytes("uint16-be.tif");
  const unaligned = Uint8Array.of(0, ...bytes).subarray(1);
  for (const source of [path, pathToFileURL(path), unaligned, Uint8Array.from(bytes).buffer]) {
    assert.equal(checksum((await readImage(source)).data), readable["uint16-be.tif"].sha256);
  }
  assert.equal(checksum(unaligned), checksum(bytes));
});

test("one channel costs only its own bytes", async () => {
  const source = memorySource(fixtureBytes("imagej-tzcyx.tif"));
  const readInto = test.mock.method(source, "readInto");
  const stored = await identifyImage(source);
  readInto.mock.resetCalls();
  const { data } = await readWhole(atIndex(stored, stored.axes.indexOf("C"), 1));
  assert.equal(
    readInto.mock.calls.reduce((sum, call) => sum + call.arguments[0].length, 0),
    data.byteLength,
  );
});

test("a channel out of range is told how many there are", async () => {
  for (const [name, channel, message] of [
    ["imagej-tzcyx.tif", 2, /from 0 to 1, but is 2.*has 2 channels/],
    ["rgb.tif", -1, /has 3 channels/],
    ["plain.tif", 1, /has 1 channel\./],
    ["plain.tif", 0.5, /whole number/],
  ]) {
    await assert.rejects(readImage(fixturePath(name), { channel }), { name: "ArgumentError", message });
  }
});

test("refuses other sources and unknown options", async () => {
  for (const source of [undefined, 3, "", new URL("data:,abc")]) {
    await assert.rejects(readImage(source), { name: "ArgumentError", argument: "source" });
  }
  await assert.rejects(readImage(fixturePath("rgb.tif"), { channels: 1 }), { message: /`channels`/ });
  await assert.rejects(readImage(fixturePath("rgb.tif"), 1), { argument: "options" });
});
