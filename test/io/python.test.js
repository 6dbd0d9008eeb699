import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { writeImage } from "voxkiln/io";
import { writeStoredImage } from "../../dist/io/write-stored-image.js";
import { PYTHON, withoutPython } from "../support/python.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { assertSpacing, checksum, noiseImage } from "./support.js";
import { WRITTEN_CASES } from "./written-cases.js";

const skip = withoutPython("tifffile");

async function assertPythonReads(t, folder, cases) {
  const script = fileURLToPath(new URL("describe-files.py", import.meta.url));
  const run = spawnSync(PYTHON, [script, ...cases.map(([name]) => join(folder, name))], { encoding: "utf8" });
  assert.ifError(run.error);
  assert.equal(run.stderr, "", "tifffile complained");
  const descriptions = JSON.parse(run.stdout);
  for (const [index, [name, convention, image]] of cases.entries()) {
    await t.test(name, () => {
      const found = descriptions[index];
      assert.deepEqual(
        [found.convention, found.shape, found.dtype, found.sha256],
        [convention, image.shape, image.dtype, checksum(image.data)],
      );
      if (convention !== "npy") assert.equal(found.axes, image.axes);
      if (image.spacing) assertSpacing(found.spacing, image.spacing);
      if (image.unit) assert.equal(found.unit, image.unit);
    });
  }
}

test("tifffile and NumPy read back what is written", { skip }, async (t) => {
  const folder = temporaryFolder(t);
  for (const [name, , image] of WRITTEN_CASES) await writeImage(join(folder, name), image);
  await assertPythonReads(t, folder, WRITTEN_CASES);
});

test("tifffile reads deflated files, also those with several strips in a page", { skip }, async (t) => {
  const folder = temporaryFolder(t);
  const cases = [
    ...WRITTEN_CASES.filter(([, convention]) => convention !== "npy"),
    ["strips.tif", "imagej", noiseImage("float32", [2, 300, 501], { axes: "ZYX" })],
    ["planar-strips.tif", "ome", noiseImage("float64", [2, 3, 150, 301], { axes: "ZSYX" })],
  ];
  for (const [name, , image] of cases) await writeImage(join(folder, name), image, { compression: "deflate" });
  await assertPythonReads(t, folder, cases);
});

test("tifffile reads the forms used above 4 GiB", { skip }, async (t) => {
  const folder = temporaryFolder(t);
  const cases = [
    ["single-directory.tif", "imagej", noiseImage("uint16", [30, 2, 5, 7], { axes: "ZCYX" })],
    ["big.tif", "ome", noiseImage("int32", [30, 2, 5, 7], { axes: "ZCYX" })],
    ["big-deflated.tif", "ome", noiseImage("uint16", [30, 2, 5, 7], { axes: "ZCYX" }), "deflate"],
  ];
  for (const [name, , image, compression] of cases) {
    await writeStoredImage("test", join(folder, name), image, { classicTiffLimit: 1000, compression });
  }
  await assertPythonReads(t, folder, cases);
});
