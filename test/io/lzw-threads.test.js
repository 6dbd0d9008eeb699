import assert from "node:assert/strict";
import { test } from "node:test";
import { readImage } from "voxkiln/io";
import { entryOffset, fixtureBytes } from "./support.js";

const SIZE = 300 * 301;

test("LZW gives the same values and errors once there is enough of it for threads", async () => {
  const sound = fixtureBytes("lzw-flat.tif");
  const invalid = Buffer.from(sound).fill(255, sound.length - 100, sound.length - 90);
  const narrow = Buffer.from(sound);
  narrow.writeUInt32LE(300, entryOffset(narrow, 256) + 8);
  const expected = new Uint8Array(SIZE).fill(9);
  for (let round = 0; round < 10; round++) {
    const images = await Promise.all(Array.from({ length: 12 }, () => readImage(sound)));
    for (const { data } of images) assert.deepEqual(data, expected);
    await assert.rejects(readImage(invalid), { name: "FileError", message: /LZW data is invalid/ });
    await assert.rejects(readImage(narrow), { name: "FileError", message: /inflates past/ });
  }
});
