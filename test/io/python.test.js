import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { writeImage } from "voxkiln/io";
import { encodeTiff } from "../../dist/io/tiff/write.js";
import { assertSpacing, checksum, noiseImage, temporaryFolder } from "./support.js";
import { WRITTEN_CASES } from "./written-cases.js";

const python = process.env.VOXKILN_PYTHON;
const skip = !python && "set VOXKILN_PYTHON to a Python that has tifffile";

async function assertPythonReads(t, folder, cases) {
  const script = fileURLToPath(new URL("describe-files.py", import.meta.url));
  const run = spawnSync(python, [script, ...cases.map(([name]) => join(folder, name))], { encoding: "utf8" });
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

test("tifffile reads the forms used above 4 GiB", { skip }, async (t) => {
  const folder = temporaryFolder(t);
  const cases = [
    ["single-directory.tif", "imagej", noiseImage("uint16", [30, 2, 5, 7], { axes: "ZCYX" })],
    ["big.tif", "ome", noiseImage("int32", [30, 2, 5, 7], { axes: "ZCYX" })],
  ];
  for (const [name, , image] of cases) {
    writeFileSync(join(folder, name), Buffer.concat(encodeTiff(image, { requireOme: false, classicLimit: 1000 })));
  }
  await assertPythonReads(t, folder, cases);
});
