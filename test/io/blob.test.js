import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, openAsBlob, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { readImage, writeImage } from "voxkiln/io";
import { temporaryFolder } from "../support/temporary-folder.js";
import { checksum, fixtureBytes, fixturePath, noiseImage, readable } from "./support.js";

test("a Blob gives the same values as a path", async () => {
  for (const [name, { sha256 }] of Object.entries(readable)) {
    assert.equal(checksum((await readImage(new Blob([fixtureBytes(name)]))).data), sha256, name);
  }
});

test("one channel of a Blob costs little more than its own bytes", async (t) => {
  const path = join(temporaryFolder(t), "channels.tif");
  await writeImage(path, noiseImage("uint16", [3, 4, 256, 256], { axes: "ZCYX" }));
  const blob = new Blob([readFileSync(path)]);
  const slice = t.mock.method(blob, "slice");
  const { data } = await readImage(blob, { channel: 2 });
  assert.deepEqual(data, (await readImage(path, { channel: 2 })).data);
  const fetched = slice.mock.calls.reduce((sum, { result }) => sum + result.size, 0);
  assert.ok(fetched >= data.byteLength && fetched < 1.2 * data.byteLength, `${fetched} bytes were fetched`);
});

test("errors name a File", async () => {
  const start = fixtureBytes("plain.tif").subarray(0, 100);
  await assert.rejects(readImage(new File([start], "cut.tif")), { name: "FileError", path: "cut.tif" });
  await assert.rejects(readImage(new Blob([])), { name: "FileError", message: /a Blob.*empty/ });
});

test("a file that changed behind its Blob is refused", async (t) => {
  const path = join(temporaryFolder(t), "plain.tif");
  copyFileSync(fixturePath("plain.tif"), path);
  const blob = await openAsBlob(path);
  appendFileSync(path, "more");
  await assert.rejects(readImage(blob), { name: "FileError", message: /changed since/ });
});
