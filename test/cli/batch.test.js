import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { readImage } from "voxkiln/io";
import { subfolderNames } from "../../dist/cli/subfolders.js";
import { filled } from "../support/host-arrays.js";
import { RESULT_FILES, sandbox, twoSpots, withoutProgress } from "./support.js";

const resultsIn = (...folders) => folders.flatMap((name) => [name, ...RESULT_FILES.map((file) => `${name}/${file}`)]);

test("several images get a subfolder each and one table, and a bad one does not stop the rest", async (t) => {
  const box = sandbox(t);
  const hostile = "=1+1, a.npy";
  await box.save("a.tif", { ...twoSpots(), spacing: [2, 1, 1], unit: "µm" });
  await box.save("a.npy", filled([4, 4], "uint8", 1));
  await box.save(hostile, twoSpots([24, 40]));
  writeFileSync(box.path("bad.tif"), "");
  const { status, stdout, stderr } = box.run(["spots", hostile, "a.tif", "bad.tif", "a.npy", "-o", "out", "--json"]);
  assert.equal(status, 1);
  assert.deepEqual(withoutProgress(stderr), ["voxkiln: bad.tif: the file is empty.", "voxkiln: 1 of 4 images failed."]);
  const outcomes = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    outcomes.map(({ count, error }) => count ?? error),
    [2, 2, "bad.tif: the file is empty.", 0],
  );
  assert.deepEqual(box.list("out"), ["objects.csv", ...resultsIn("a", "a-2", "=1+1, a")].sort());

  const [header, flat, , ...deep] = box.text("out/objects.csv").trimEnd().split("\n");
  const [ownHeader, ...own] = box.text("out/a/objects.csv").trimEnd().split("\n");
  assert.deepEqual([header, ...deep], [`file,time,unit,${ownHeader}`, ...own.map((row) => `a.tif,,µm,${row}`)]);
  const [{ voxel_count, volume, centroid_y }] = box.rows("out/=1+1, a/objects.csv");
  assert.ok(flat.startsWith(`"'=1+1, a.npy",,,1,${voxel_count},${volume},,${centroid_y},`), flat);
  box.fails("spots a.tif a.npy -o out", 1, /out.objects\.csv already exists/);
});

test("a time series gets a subfolder for each point, unless --time picks one", async (t) => {
  const box = sandbox(t);
  const { data, shape } = twoSpots([24, 40]);
  const frames = [data, data.map(() => 100), data.toReversed()].flatMap((frame) => [...frame]);
  await box.save("film.tif", { data: Uint16Array.from(frames), shape: [3, ...shape], axes: "TYX" });
  assert.match(box.succeeds("spots film.tif -o out --sigma 2"), /time 1: 0 objects.*\n.*time 2: 2 objects.*t002\n/);
  assert.deepEqual(box.list("out"), ["objects.csv", ...resultsIn("t000", "t001", "t002")].sort());
  assert.deepEqual(
    box.rows("out/objects.csv").map(({ time, peak_x }) => `${time} ${peak_x}`),
    ["0 10", "0 30", "2 29", "2 9"],
  );
  box.succeeds("spots film.tif -o last --sigma 2 --time 2");
  assert.equal(box.text("last/objects.csv"), box.text("out/t002/objects.csv"));
  assert.equal(box.json("last/run.json").parameters.time, 2);
  box.fails("spots film.tif -o none --time 3", 1, /no --time 3.*It has 3/);
});

test("a raw file takes its shape and calibration from flags", async (t) => {
  const box = sandbox(t);
  writeFileSync(box.path("a.raw"), twoSpots().data);
  const printed = box.succeeds(
    "spots a.raw --shape 16,24,40 --dtype uint16 --spacing 0.5 --unit mm --diameter 3 -o out",
  );
  assert.match(printed, / 2 objects .*\n {2}Chose --split intensity --sigma [\d.,]+\. /);
  const { spacing, unit } = await readImage(box.path("out/labels.tif"));
  assert.deepEqual([spacing, unit], [[0.5, 0.5, 0.5], "mm"]);
});

test("subfolder names never clash or leave the folder", () => {
  const paths = ["x/a.tif", "y/A.ome.tif", "a-2.tif", "...tif", "dose 0.5", "b.1.npy", "c.nii.gz", "objects.csv.tif"];
  const names = ["a", "A-3", "a-2", "image", "dose 0.5", "b.1", "c", "objects.csv-2"];
  assert.deepEqual(subfolderNames(paths, RESULT_FILES), names);
});
