import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { readPoints, writePoints } from "voxkiln/io";
import { PYTHON, withoutModule } from "../../support/python.js";
import { temporaryFolder } from "../../support/temporary-folder.js";
import { FIXTURES, fixturePath, parseArrays, surveyCloud, TARGETS } from "./support.js";

const READERS = { ply: "plyfile", pcd: "open3d", las: "laspy", npy: "numpy", xyz: "numpy", csv: "numpy" };

const withoutReader = (name) => withoutModule(READERS[name.slice(-3)]);

/** What Python finds in each of [name, cloud, options]. */
async function describe(t, cases) {
  const folder = temporaryFolder(t);
  for (const [name, cloud, options] of cases) await writePoints(join(folder, name), cloud, options);
  const script = fileURLToPath(new URL("describe-clouds.py", import.meta.url));
  return parseArrays(
    execFileSync(PYTHON, [script, ...cases.map(([name]) => join(folder, name))], { maxBuffer: 2 ** 26 }),
  );
}

const coordinatesOf = (positions) =>
  Object.fromEntries([..."xyz"].map((name, axis) => [name, positions.filter((_, at) => at % 3 === axis)]));

test("plyfile, Open3D, laspy and NumPy read each encoding", async (t) => {
  const {
    positions,
    attributes: { alpha, feature, ...attributes },
  } = surveyCloud(500);
  const faces = { indices: Int32Array.of(0, 2, 3, 499, 4, 5, 6), offsets: Int32Array.of(0, 3, 7) };
  for (const [name, options] of TARGETS) {
    await t.test(name, { skip: withoutReader(name) }, async (t) => {
      const [columns] = await describe(t, [[name, { positions, attributes, faces }, options]]);
      if (name.endsWith("ply")) assert.deepEqual(columns.vertex_indices, faces.indices);
      if (name.endsWith("las")) {
        for (const axis of "xyz")
          columns[axis] = columns[axis].map((value, row) => (columns.withheld[row] ? NaN : Number(value.toFixed(8))));
        for (const colour of ["red", "green", "blue"]) columns[colour] = columns[colour].map((value) => value / 257);
        assert.deepEqual(
          columns.intensity,
          Uint16Array.from(attributes.intensity, (value) => Math.round(65535 * value)),
        );
        columns.intensity = columns.exact_intensity;
      }
      for (const [column, values] of Object.entries({ ...coordinatesOf(positions), ...attributes })) {
        assert.deepEqual([...values.constructor.from(columns[column])], [...values], column);
      }
    });
  }
});

test("laspy finds the same fields in each point format after a round trip", {
  skip: withoutReader("las"),
}, async (t) => {
  const names = Object.keys(FIXTURES).filter((name) => /^format.*las$/.test(name));
  const found = await describe(
    t,
    await Promise.all(names.map(async (name) => [name, await readPoints(fixturePath(name))])),
  );
  for (const [index, name] of names.entries()) {
    const { X, Y, Z, ...columns } = found[index];
    assert.deepEqual(columns, { ...coordinatesOf(FIXTURES[name].positions), ...FIXTURES[name].attributes }, name);
  }
});
