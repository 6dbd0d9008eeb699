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
import { assertSpacing, checksum, fixtureBytes, fixturePath, readable, refused, temporaryFolder } from "./support.js";

for (const [name, expected] of Object.entries(readable)) {
  test(`reads ${name}`, async () => {
    const { data, shape, dtype, axes, spacing, unit } = await readImage(fixturePath(name));
    assert.deepEqual([shape, dtype, axes, unit], [expected.shape, expected.dtype, expected.axes, expected.unit]);
    assert.ok(data instanceof typedArrayClass(dtype));
    assert.equal(checksum(data), expected.sha256);
    assertSpacing(spacing, expected.spacing);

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
