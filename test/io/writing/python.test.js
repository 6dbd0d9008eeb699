import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { writeImage } from "voxkiln/io";
import { writeStoredImage } from "../../../dist/io/write-stored-image.js";
import { TYPED_ARRAYS } from "../../support/host-arrays.js";
import { PYTHON, withoutPython } from "../../support/python.js";
import { temporaryFolder } from "../../support/temporary-folder.js";
import { noiseImage } from "../support.js";

const skip = withoutPython("zarr and nibabel");
const calibrated = { axes: "ZYX", spacing: [1.1, 0.25, 0.3], unit: "micron" };

/** Each case is a name, an image, what Python should find, the options, and the order that the axes should have. */
async function assertPythonFinds(t, cases) {
  const folder = temporaryFolder(t);
  for (const [name, image, , options] of cases) {
    await writeStoredImage("test", join(folder, name), image, options);
    await writeImage(join(folder, `${name}.npy`), image);
  }
  const script = fileURLToPath(new URL("check-volumes.py", import.meta.url));
  const list = JSON.stringify(
    cases.map(([name, image, , , order = [...image.shape.keys()]]) => [join(folder, name), order]),
  );
  const run = spawnSync(PYTHON, [script, list], { encoding: "utf8" });
  assert.ifError(run.error);
  assert.equal(run.stderr, "");
  for (const [index, found] of JSON.parse(run.stdout).entries()) {
    const [name, , expected] = cases[index];
    await t.test(name, () => assert.deepEqual(found, { ...found, ...expected }));
  }
}

test("zarr-python reads the values, the spacing and a pyramid that NumPy agrees with", { skip }, (t) => {
  const pyramid = { chunkShape: [2, 4, 5], pyramidLevels: 4 };
  const common = { axes: "zyx", spacing: calibrated.spacing, unit: "micrometer", levels: 4, isCompressed: true };
  const volume = noiseImage("int32", [5, 9, 13], calibrated);
  return assertPythonFinds(t, [
    ...Object.keys(TYPED_ARRAYS).flatMap((dtype) =>
      [
        [3, "0.5"],
        [2, "0.4"],
      ].map((version) => [
        `${dtype}-${version[1]}.zarr`,
        noiseImage(dtype, [3, 5, 11], calibrated),
        { ...common, version, method: /bool|int64/.test(dtype) ? "nearest" : "mean" },
        { ...pyramid, omeZarrVersion: version[1] },
      ]),
    ),
    ["labels.zarr", volume, { ...common, method: "nearest" }, { ...pyramid, labels: true }],
    ["plain.zarr", volume, { levels: 1, isCompressed: false }, { compression: "none" }],
    ["plain-0.4.zarr", volume, { isCompressed: false }, { compression: "none", omeZarrVersion: "0.4" }],
    ["plane.zarr", noiseImage("uint8", [1100, 301], { axes: "YX" }), { spacing: [1, 1], unit: null, levels: 4 }],
    [
      "hyperstack.zarr",
      noiseImage("uint16", [2, 3, 4, 5, 7], { ...calibrated, axes: "TZCYX" }),
      { axes: "tczyx", spacing: [1, 1, ...calibrated.spacing] },
      { pyramidLevels: 4 },
      [0, 2, 1, 3, 4],
    ],
    ["rgb.zarr", noiseImage("uint8", [5, 7, 3], { axes: "YXS" }), { axes: "cyx" }, {}, [2, 0, 1]],
    ["unnamed.zarr", noiseImage("uint8", [2, 3, 5, 7], { axes: "QZYX" }), { axes: "qzyx" }],
    ["furlongs.zarr", { ...volume, unit: "furlong" }, { unit: "furlong" }],
  ]);
});

test("nibabel reads the values and the spacing", { skip }, (t) => {
  const common = { kind: "Nifti1Image", shape: [11, 5, 3], spacing: [0.3, 0.25, 1.1], unit: "micron", scaling: [1, 0] };
  const volume = noiseImage("int16", [3, 5, 11], calibrated);
  const long = noiseImage("uint16", [2, 3, 32768], { ...calibrated, unit: "mm" });
  const second = { ...common, kind: "Nifti2Image", shape: [32768, 3, 2], unit: "mm" };
  return assertPythonFinds(t, [
    ...Object.keys(TYPED_ARRAYS).map((dtype) => [`${dtype}.nii`, noiseImage(dtype, [3, 5, 11], calibrated), common]),
    ["packed.nii.gz", volume, common],
    ["scaled.nii", { ...volume, scaling: { slope: 0.5, intercept: -1024 } }, { ...common, scaling: [0.5, -1024] }],
    ["long.nii", long, second],
    ["long.nii.gz", long, second],
    ["longest-first.nii", noiseImage("uint8", [1, 32767], { axes: "YX" }), { kind: "Nifti1Image", unit: "unknown" }],
    ["nanometres.nii", { ...volume, spacing: [1100, 250, 300], unit: "nm" }, common],
    ["inches.nii", { ...volume, spacing: [2, 1, 1], unit: "inch" }, { spacing: [25.4, 25.4, 50.8], unit: "mm" }],
    ["no-unit.nii", { ...volume, unit: undefined }, { ...common, unit: "unknown" }],
    [
      "hyperstack.nii",
      noiseImage("uint16", [2, 3, 4, 5, 7], { ...calibrated, axes: "TZCYX" }),
      { shape: [7, 5, 3, 2, 4] },
      {},
      [2, 0, 1, 3, 4],
    ],
    ["channels.nii", noiseImage("uint8", [2, 5, 7], { axes: "CYX" }), { shape: [7, 5, 1, 1, 2] }],
    ["unnamed.nii", noiseImage("uint8", [2, 3, 5, 7], { axes: "QZYX" }), { shape: [7, 5, 3, 2] }],
    ["rgb.nii", noiseImage("uint8", [2, 5, 7, 3], { axes: "ZYXS" }), { shape: [7, 5, 2] }],
    ["rgba.nii", noiseImage("uint8", [4, 5, 7], { axes: "SYX" }), { shape: [7, 5] }, {}, [1, 2, 0]],
    ["rgb48.nii", noiseImage("uint16", [5, 7, 3], { axes: "YXS" }), { shape: [7, 5, 1, 1, 3] }, {}, [2, 0, 1]],
  ]);
});
