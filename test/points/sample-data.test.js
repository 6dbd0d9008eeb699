// Real scans, which are not part of the repository, judged by SciPy and NumPy as the test runs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { readImage, readPoints, writeImage } from "voxkiln/io";
import { guidedFilter, medianSpacing, nearestNeighbors, radiusSearch } from "voxkiln/points";
import { denoise } from "voxkiln/workflows";
import { onEveryDevice } from "../support/devices.js";
import { randomFraction } from "../support/generators.js";
import { cross, dot, minus } from "../support/meshes.js";
import { PYTHON, withoutModule } from "../support/python.js";
import { SAMPLE_DATA } from "../support/sample-data.js";
import { temporaryFolder } from "../support/temporary-folder.js";
import { assertAllWithin } from "./support.js";

const CLOUDS = join(SAMPLE_DATA, "clouds");
const judged = new Map();

/** The radius is just off the default, which on coordinates in whole millimetres puts many points on the rim. */
async function judge(t, points) {
  const [folder, radius] = [temporaryFolder(t), 4.0123 * (await medianSpacing(points))];
  await writeImage(join(folder, "points.npy"), { data: await points.read(), shape: points.shape });
  const script = fileURLToPath(new URL("judge-cloud.py", import.meta.url));
  const run = spawnSync(PYTHON, ["-B", script, folder, String(radius)], { encoding: "utf8" });
  assert.equal(run.status, 0, run.stderr);
  const answers = readdirSync(folder).map(async (file) => [
    file.slice(0, -4),
    (await readImage(join(folder, file))).data,
  ]);
  return { radius, ...Object.fromEntries(await Promise.all(answers)) };
}

const same = (a, b) => a.length === b.length && a.every((value, i) => value === b[i]);

async function assertWithinRadius(points, { radius, rows, isOnRim, counts, within }) {
  const found = await radiusSearch(points, points, { radius });
  const [offsets, indices] = await Promise.all([found.offsets.read(), found.indices.read()]);
  let first = 0;
  for (const [place, row] of rows.entries()) {
    const [ours, theirs] = [
      indices.subarray(offsets[row], offsets[row + 1]),
      within.subarray(first, first + counts[place]),
    ];
    if (!isOnRim[place] && !same(ours, theirs)) assert.fail(`point ${row} has [${ours}], not [${theirs}]`);
    first += counts[place];
  }
}

/** The sets must be equal unless the eighth and ninth neighbours are as good as tied. */
async function assertNearest(points, { rows, nearest, distances }) {
  const found = await nearestNeighbors(points, points, { k: 8 });
  const [indices, lengths] = await Promise.all([found.indices.read(), found.distances.read()]);
  for (const [place, row] of rows.entries()) {
    const expected = distances.subarray(9 * place, 9 * place + 9);
    assertAllWithin(lengths.subarray(8 * row, 8 * row + 8), expected.subarray(0, 8), 1e-6 * expected[7]);
    const [ours, theirs] = [indices.slice(8 * row, 8 * row + 8).sort(), nearest.slice(9 * place, 9 * place + 8).sort()];
    if (expected[8] > (1 + 1e-6) * expected[7] && !same(ours, theirs))
      assert.fail(`point ${row} has [${ours}], not [${theirs}]`);
  }
}

async function assertFiltered(points, { radius, rows, isOnRim, filtered }) {
  const found = await (await guidedFilter(points, { radius })).read();
  assert.ok(isOnRim.filter(Boolean).length < 0.02 * rows.length, "too many points lie on the rim to judge");
  for (const [place, row] of rows.entries()) {
    if (!isOnRim[place])
      assertAllWithin(found.subarray(3 * row, 3 * row + 3), filtered.subarray(3 * place, 3 * place + 3), 1e-4 * radius);
  }
}

if (!existsSync(CLOUDS) || withoutModule("scipy")) {
  test("real scans equal SciPy and NumPy", { skip: "this needs the sample data, and VOXKILN_PYTHON with SciPy" });
} else {
  onEveryDevice("real scans equal SciPy and NumPy", (test) => {
    for (const name of readdirSync(CLOUDS)) {
      test(name, { once: true, large: name.includes("depth") }, async (device, t) => {
        const { positions, count } = await readPoints(join(CLOUDS, name));
        const points = device.array(Float32Array.from(positions), { shape: [count, 3] });
        if (!judged.has(name)) judged.set(name, await judge(t, points));
        for (const check of [assertWithinRadius, assertNearest, assertFiltered]) await check(points, judged.get(name));
      });
    }
  });
}

const vertexOf = (positions, index) => [0, 1, 2].map((axis) => positions[3 * index + axis]);

/** The unit normal of each vertex, from the triangles around it. Vertices of no triangle get NaN. */
function vertexNormals({ positions, count, faces: { indices } }) {
  const sums = Array.from({ length: count }, () => [0, 0, 0]);
  for (let first = 0; first < indices.length; first += 3) {
    const corners = [...indices.subarray(first, first + 3)];
    const [a, b, c] = corners.map((corner) => vertexOf(positions, corner));
    const normal = cross(minus(b, a), minus(c, a));
    for (const corner of corners) for (const axis of [0, 1, 2]) sums[corner][axis] += normal[axis];
  }
  return sums.map((sum) => sum.map((value) => value / Math.hypot(...sum)));
}

if (!existsSync(CLOUDS)) test("denoising the bunny", { skip: "this needs the sample data" });
else {
  onEveryDevice("the defaults cut the bunny's distance from its mesh by 40%", (test) => {
    for (const noise of [0.5, 1]) {
      test(`with noise of ${noise} spacings`, { once: true }, async (device, t) => {
        const bunny = await readPoints(join(CLOUDS, "stanford-bunny.ply"));
        const normals = vertexNormals(bunny);
        const upload = (positions) => device.array(positions, { shape: [bunny.count, 3], dtype: "float32" });
        const clean = upload(bunny.positions);
        const deviation = noise * (await medianSpacing(clean));
        const gaussian = (i) =>
          Math.sqrt(-2 * Math.log(1 - randomFraction(i, 1))) * Math.cos(2 * Math.PI * randomFraction(i, 2));
        const noisy = bunny.positions.map((value, i) => value + deviation * gaussian(i));

        const errorOf = async (positions) => {
          const nearest = await (await nearestNeighbors(clean, upload(positions))).indices.read();
          const heights = Array.from(nearest, (vertex, point) =>
            dot(minus(vertexOf(positions, point), vertexOf(bunny.positions, vertex)), normals[vertex]),
          ).filter(Number.isFinite);
          return Math.sqrt(heights.reduce((sum, height) => sum + height ** 2, 0) / heights.length);
        };
        const cut = 1 - (await errorOf((await denoise(device, noisy)).cloud.positions)) / (await errorOf(noisy));
        t.diagnostic(`cut by ${(100 * cut).toFixed(1)}%`);
        assert.ok(cut >= 0.4, `it is cut by ${cut}`);
      });
    }
  });
}
