import assert from "node:assert/strict";
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { Rig, ROOT, withoutBrowser } from "../browser/support.js";
import { checksum, fixtureBytes, niftiHeader, readable } from "./support.js";

const APP = {
  "package.json": '{ "type": "module" }',
  "index.html": '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>',
  "main.js": `import { readImage } from "voxkiln/io";
    const read = (bytes) =>
      readImage(new Blob([Uint8Array.from(bytes)])).then(({ data }) => [...new Uint8Array(data.buffer)], String);
    globalThis.app = { read };`,
};

test("a browser has every decoder", { skip: withoutBrowser }, async (t) => {
  const rig = new Rig();
  t.after(() => rig.close());
  const root = join(realpathSync(rig.folder), "app");
  mkdirSync(join(root, "node_modules"), { recursive: true });
  for (const [name, text] of Object.entries(APP)) writeFileSync(join(root, name), text);
  symlinkSync(ROOT, join(root, "node_modules", "voxkiln"), "junction");
  const page = await rig.open(t, (await rig.serveBuild(root)).plain);
  const read = (bytes) => page.evaluate((bytes) => app.read(bytes), [...bytes]);

  for (const name of ["libtiff-zstd.tif", "imagej-deflate.tif", "lzw-table-reset.tif", "scaled.nii.gz"]) {
    assert.equal(checksum(Uint8Array.from(await read(fixtureBytes(name)))), readable[name].sha256, name);
  }
  assert.match(await read(fixtureBytes("scaled.nii.gz").subarray(0, -20)), /gzip data is invalid/);
  assert.match(await read(gzipSync(Buffer.concat([niftiHeader([2, 3, 5]), Buffer.alloc(2 ** 24)]))), /inflates past/);
  assert.deepEqual(page.complaints, []);
});
