import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { decode } from "fast-png";
import { readImage } from "voxkiln/io";
import { assertNear } from "../support/assertions.js";
import { packBalls, scanOf } from "../support/ball-pack.js";
import { filled, fromPoints } from "../support/host-arrays.js";
import { SLOW } from "../support/tiers.js";
import { RESULT_FILES, sandbox } from "./support.js";

/** The rows of a binary PLY file's vertices, whose properties all have four bytes. */
function verticesOf(path) {
  const bytes = readFileSync(path);
  const start = bytes.indexOf("end_header\n") + 11;
  const header = bytes.toString("latin1", 0, start).split("element face")[0];
  const properties = [...header.matchAll(/property (\w+) (\w+)/g)];
  return Array.from({ length: Number(header.match(/element vertex (\d+)/)[1]) }, (_, row) =>
    Object.fromEntries(
      properties.map(([, type, name], column) => [
        name,
        bytes[type === "float" ? "readFloatLE" : "readInt32LE"](start + 4 * (row * properties.length + column)),
      ]),
    ),
  );
}

test("writes the table, the labels, a histogram, and surfaces in physical units", async (t) => {
  const box = sandbox(t);
  const balls = packBalls(4, 3);
  await box.save("pack.tif", { ...scanOf(balls, { noise: 100 }), spacing: [0.5, 0.5, 0.5], unit: "mm" });
  assert.match(box.succeeds("particles pack.tif -o out --surface-points --mesh"), /^pack\.tif: 4 objects/);
  assert.deepEqual(box.list("out"), [...RESULT_FILES, "meshes.ply", "surface-points.ply"].sort());

  const rows = box.rows("out/objects.csv");
  for (const file of ["surface-points.ply", "meshes.ply"]) {
    const vertices = verticesOf(box.path(`out/${file}`));
    for (const row of rows) {
      const own = vertices.filter(({ label }) => label === row.label);
      const radii = own.map(({ x, y, z }) => Math.hypot(x - row.centroid_x, y - row.centroid_y, z - row.centroid_z));
      assertNear(radii.reduce((sum, radius) => sum + radius) / own.length, row.equivalent_diameter / 2, 0.3);
    }
  }
  const diameters = rows.map((row) => row.equivalent_diameter).sort((a, b) => a - b);
  for (const [place, radius] of balls
    .map((ball) => ball.radius)
    .sort((a, b) => a - b)
    .entries())
    assertNear(diameters[place], radius, 0.2);
  assert.deepEqual((await readImage(box.path("out/labels.tif"))).spacing, [0.5, 0.5, 0.5]);

  const { command, parameters, count, dropped, threshold } = box.json("out/run.json");
  const defaults = {
    labels: false,
    sigma: 0.7,
    threshold: "otsu",
    fill: "auto",
    split: true,
    neck: 0.5,
    clearBorder: false,
    minSize: 8,
    channel: null,
    time: null,
  };
  assert.deepEqual(
    { command, parameters, count, dropped },
    { command: "particles", parameters: defaults, count: 4, dropped: 0 },
  );
  assertNear(threshold, 600, 60);

  box.succeeds("spots pack.tif -o plain");
  const [withHistogram, without] = ["out", "plain"].map((folder) =>
    decode(readFileSync(box.path(`${folder}/preview.png`))),
  );
  assert.ok(withHistogram.height > without.height + 100);

  box.succeeds("particles pack.tif -o out --force --no-split --mesh stl");
  assert.deepEqual(box.list("out"), [...RESULT_FILES, "meshes.stl"].sort(), "files of the earlier result are gone");
  assert.ok(box.json("out/run.json").count < 4);
  const stl = readFileSync(box.path("out/meshes.stl"));
  assert.equal(stl.length, 84 + 50 * stl.readUInt32LE(80));
});

test("measures a label image under its own ids, in 2D too", async (t) => {
  const box = sandbox(t);
  const ids = fromPoints([6, 9], "int32", ([y, x]) => (y === 0 ? 0 : [185_284_129, 185_284_128, 3][Math.floor(x / 3)]));
  await box.save("ids.npy", ids);
  box.succeeds("particles ids.npy --labels --surface-points -o out");
  assert.deepEqual(
    box.rows("out/objects.csv").map((row) => [row.label, row.voxel_count, row.bbox_min_x]),
    [
      [3, 15, 6],
      [185_284_128, 15, 3],
      [185_284_129, 15, 0],
    ],
  );
  assert.deepEqual((await readImage(box.path("out/labels.tif"))).data, ids.data);
  assert.equal(verticesOf(box.path("out/surface-points.ply")).filter(({ label }) => label === 185_284_129).length, 12);
});

test("records whether it filled the pore between discs, and obeys --fill and --no-fill", SLOW, async (t) => {
  const box = sandbox(t);
  const centres = [12, 31, 50].flatMap((y) => [12, 31, 50].map((x) => [y, x]));
  await box.save(
    "discs.npy",
    fromPoints([63, 63], "uint8", ([y, x]) => Number(centres.some((at) => Math.hypot(y - at[0], x - at[1]) <= 10))),
  );
  const outcomes = ["", " --fill", " --no-fill"].map((flag) => {
    box.succeeds(`particles discs.npy -o out --force${flag}`);
    const { parameters, filled, count } = box.json("out/run.json");
    return [parameters.fill, filled, count === 9];
  });
  assert.deepEqual(outcomes, [
    ["auto", false, true],
    [true, true, false],
    [false, false, true],
  ]);
  box.fails("particles discs.npy --labels --fill -o other", 2, /cannot be used with/);
});

test("an image without particles gives empty files", SLOW, async (t) => {
  const box = sandbox(t);
  await box.save("flat.tif", filled([4, 5, 6], "uint8", 3));
  assert.match(box.succeeds("particles flat.tif -o out --surface-points --mesh"), /0 objects/);
  assert.deepEqual([box.rows("out/objects.csv"), verticesOf(box.path("out/meshes.ply"))], [[], []]);
});

test("refuses what it cannot do, and leaves no trace", SLOW, async (t) => {
  const box = sandbox(t);
  await box.save("floats.tif", filled([4, 5], "float32", 1));
  await box.save("negative.npy", filled([4, 5], "int16", -1));
  box.fails("particles floats.tif --labels -o out", 1, /floats\.tif: --labels needs an image of integers/);
  box.fails("particles negative.npy --labels -o out", 1, /negative\.npy: .*from -1 to -1/);
  box.fails("particles floats.tif --mesh -o out", 1, /--mesh needs a 3D image/);
  box.fails("particles floats.tif --mesh obj -o out", 2, /ply, stl/);
  box.fails("particles floats.tif --labels --no-split -o out", 2, /cannot be used with/);
  box.fails("particles floats.tif --min-size 9 --max-size 3 -o out", 2, /--min-size must not be above/);
  box.fails("particles floats.tif --neck 0 -o out", 2, /above 0/);
  box.fails("spots floats.tif --background 1,2,3 -o out", 2, /--background has 3 numbers/);
  box.fails("spots floats.tif --background 0.5 -o out", 2, /1 or more/);
});
