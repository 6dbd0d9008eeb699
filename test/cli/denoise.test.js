import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { decode } from "fast-png";
import { readPoints, writePoints } from "voxkiln/io";
import { assertAllWithin, CASES, generated } from "../points/support.js";
import { assertNear } from "../support/assertions.js";
import { reasonToSkip } from "../support/devices.js";
import { SLOW } from "../support/tiers.js";
import { sandbox, withoutProgress } from "./support.js";

const [SHEET, MAP] = ["a noisy sheet", "map coordinates"].map((wanted) => CASES.find(({ name }) => name === wanted));
const red = Uint8Array.from({ length: 500 }, (_, i) => i);

async function withSheet(t) {
  const box = sandbox(t);
  await writePoints(box.path("in.ply"), {
    positions: SHEET.points.data,
    attributes: { red },
    faces: Int32Array.of(0, 5, 9),
  });
  return box;
}

test("denoise filters a file, keeps its attributes and faces, and prints what it chose", async (t) => {
  const box = await withSheet(t);
  const text = box.succeeds("denoise in.ply -o out/default.ply");
  assertNear(Number(/radius (\S+) \(chosen\), epsilon \S+ \(chosen\)/.exec(text)[1]), 4 * SHEET.spacing, 1e-3);
  assert.match(text, /points moved by \S+ on average/);

  const flags = `--radius ${SHEET.radius} --epsilon ${SHEET.radius ** 2 / 100} --iterations 3`;
  const report = JSON.parse(box.succeeds(`denoise in.ply -o out.ply ${flags} --encoding ascii --json`));
  assert.deepEqual(
    [report.count, report.parameters.iterations, report.device.id, report.output],
    [500, 3, "cpu", "out.ply"],
  );
  assert.match(box.text("out.ply"), /format ascii/);
  const { positions, attributes, faces } = await readPoints(box.path("out.ply"));
  assertAllWithin(positions, SHEET.filteredThrice.data, 1e-5);
  assert.deepEqual([attributes, [...faces.indices]], [{ red }, [0, 5, 9]]);
});

for (const device of ["cpu", "cuda", "webgpu"]) {
  test(`denoise keeps millimetres from file to file on ${device}`, { skip: reasonToSkip(device) }, async (t) => {
    const box = sandbox(t);
    await writePoints(box.path("in.csv"), {
      positions: Float64Array.of(4684683.677, 5310000.001, 7, ...MAP.points.data),
    });
    box.succeeds(`denoise in.csv -o out.xyz --radius ${MAP.radius} --device ${device}`);
    assert.match(box.text("out.xyz"), /^4684683\.677 5310000\.001 7\n/);
    assertAllWithin((await readPoints(box.path("out.xyz"))).positions.subarray(3), MAP.filtered.data, 2e-5);
  });
}

test("denoise does not round a small LAS scan back to where it was", SLOW, async (t) => {
  const box = sandbox(t);
  const positions = generated(900, ([x, y, z]) => [0.03 * x, 0.03 * y, 0.0006 * z]).data;
  await writePoints(box.path("in.las"), { positions, header: { las: { scale: [0.001, 0.001, 0.001] } } });
  for (const name of ["out.las", "out.ply"]) box.succeeds(`denoise in.las -o ${name} --radius 0.004`);
  const [rounded, exact] = await Promise.all(["out.las", "out.ply"].map((name) => readPoints(box.path(name))));
  assert.deepEqual(rounded.header.las.scale, [1e-5, 1e-5, 1e-5]);
  assertAllWithin(rounded.positions, exact.positions, 0.51e-5);
});

test("denoise removes outliers, merges voxels, adds normals and says what it left out", async (t) => {
  const box = await withSheet(t);
  const countWith = (flags) =>
    JSON.parse(box.succeeds(`denoise in.ply -o out.pcd --force --json --iterations 0 ${flags}`)).count;
  assert.equal(countWith("--outlier-neighbors 12 --outlier-std 1"), SHEET.statisticalInliers.length);
  assert.equal(countWith(`--outlier-neighbors 16 --outlier-radius ${SHEET.radius}`), SHEET.radiusInliers.length);
  assert.equal(countWith(`--voxel-size ${SHEET.radius} --viewpoint 0,0,-9`), SHEET.voxels.shape[0]);
  assert.ok((await readPoints(box.path("out.pcd"))).attributes.nz.every((height) => height < 0));
  assert.deepEqual(
    withoutProgress(box.run("denoise in.ply -o out.npy").stderr).map((line) => /no place for the faces/.test(line)),
    [true],
  );
});

test("denoise warns of a radius that takes in everything", async (t) => {
  const box = sandbox(t);
  await writePoints(box.path("in.npy"), { positions: generated(900, (_, i) => [i % 30, (i / 30) | 0, 0]).data });
  const { status, stderr } = box.run("denoise in.npy -o out.npy --radius 500");
  assert.equal(status, 0);
  assert.match(stderr, /^voxkiln: warning: a radius of 500 .* try 4,/m);
});

test("denoise draws a rough surface beside a smoother one, and survives having nothing to draw", SLOW, async (t) => {
  const box = sandbox(t);
  await writePoints(box.path("in.ply"), { positions: generated(20_000, ([x, y, z]) => [x, y, 0.004 * z]).data });
  box.succeeds("denoise in.ply -o out.ply --radius 0.03 --preview out.png");
  const { data, width } = decode(readFileSync(box.path("out.png")));
  const roughness = (left) => {
    const greyAt = (step) => data[3 * ((200 + (step >> 8)) * width + left + 150 + (step & 255))];
    return Array.from({ length: 256 * 64 }, (_, step) => Math.abs(greyAt(step) - greyAt(step + 3))).reduce(
      (a, b) => a + b,
    );
  };
  assert.ok(roughness(width / 2) < roughness(0) / 2, `${roughness(0)} before and ${roughness(width / 2)} after`);

  for (const positions of [[], [1, 2, 3], [Number.NaN, 0, 0]]) {
    await writePoints(box.path("few.ply"), { positions: Float32Array.from(positions) });
    box.succeeds("denoise few.ply -o out.ply --preview out.png --force");
    assert.deepEqual([...(await readPoints(box.path("out.ply"))).positions], positions);
  }
});

test("denoise refuses bad files and flags, and replaces nothing unasked", SLOW, async (t) => {
  const box = await withSheet(t);
  writeFileSync(box.path("cut.ply"), readFileSync(box.path("in.ply")).subarray(0, 900));
  writeFileSync(box.path("bad.xyz"), "1 2 3\n4 five 6\n");
  writeFileSync(box.path("old.png"), "");
  box.fails("denoise cut.ply -o new/out.ply", 1, /cut\.ply/);
  box.fails("denoise bad.xyz -o out.ply", 1, /line 2/);
  box.fails("denoise none.ply -o out.ply", 1, /none\.ply/);
  box.fails("denoise in.ply -o cut.ply", 1, /already exists.*--force.*another file with -o/);
  box.fails("denoise in.ply -o out.ply --preview old.png", 1, /already exists.*--preview/);
  box.fails("denoise in.ply -o ./in.ply --force", 1, /is an input/);
  for (const [flags, pattern] of [
    ["", /--output/],
    ["-o out.laz", /-o must.*Write \.las/],
    ["-o out.las --encoding ascii", /--encoding/],
    ["-o out.ply --preview out.jpg", /--preview/],
    ["-o out.ply --radius 0", /--radius/],
    ["-o out.ply --iterations 1.5", /--iterations/],
    ["-o out.ply --viewpoint 1,2", /x,y,z/],
    ["-o out.ply --outlier-neighbors 1", /--outlier-neighbors/],
    ["-o out.ply --outlier-std 1 --outlier-radius 1", /cannot be used with/],
  ]) {
    box.fails(`denoise in.ply ${flags}`.trim(), 2, pattern);
  }
});
