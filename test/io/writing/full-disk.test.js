import assert from "node:assert/strict";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { writeImage } from "voxkiln/io";
import { temporaryFolder } from "../../support/temporary-folder.js";
import { noiseImage } from "../support.js";
import { contentsOf } from "./support.js";

/** Like a real disk, it takes what still fits and fails at the next call. */
async function limitDisk(t, room) {
  let left = room;
  function take(length) {
    if (left === 0) throw Object.assign(new Error("no space"), { code: "ENOSPC", syscall: "write" });
    const taken = Math.min(length, left);
    left -= taken;
    return taken;
  }
  const handle = await fs.promises.open(process.execPath);
  await handle.close();
  const [{ write }, { writeSync }, { writeFile }] = [handle, fs, fs.promises];
  t.mock.method(Object.getPrototypeOf(handle), "write", async function (bytes, from, length, at) {
    return await write.call(this, bytes, from, take(length), at);
  });
  t.mock.method(fs, "writeSync", (fd, bytes, from, length, at) => writeSync(fd, bytes, from, take(length), at));
  t.mock.method(fs.promises, "writeFile", async (path, content, options) => {
    const taken = take(content.length);
    await writeFile(path, content.slice(0, taken), options);
    if (taken < content.length) take(1);
  });
  syncBuiltinESMExports();
  return () => {
    t.mock.restoreAll();
    syncBuiltinESMExports();
  };
}

const image = noiseImage("uint16", [3, 600, 600]);

for (const [name, compression] of [["a.tif"], ["b.tif", "deflate"], ["a.npy"], ["a.nii"], ["a.nii.gz"], ["a.zarr"]]) {
  test(`a full disk is named, and spares the earlier ${name}`, async (t) => {
    const folder = temporaryFolder(t);
    const path = join(folder, name);
    await writeImage(path, noiseImage("uint8", [2, 3]));
    const before = contentsOf(folder);
    for (const room of [10, 1e6, 2.1e6]) {
      const restore = await limitDisk(t, room);
      const error = await writeImage(path, image, { compression }).catch((failure) => failure);
      restore();
      assert.deepEqual([error?.name, error?.message], ["FileError", `writeImage: ${path}: the disk is full.`]);
      assert.deepEqual([contentsOf(folder), fs.readdirSync(folder)], [before, [name]]);
    }
  });
}
