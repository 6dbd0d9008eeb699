import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { writePoints } from "voxkiln/io";
import { fromIndices } from "../support/host-arrays.js";
import { readPage } from "../support/viewer-page.js";
import { sandbox, twoSpots } from "./support.js";

const namesIn = ({ layers }) => layers.map(({ kind, name }) => `${kind} ${name}`);

function look(box, words) {
  const { output } = JSON.parse(box.succeeds(`view ${words} -o page.html --force --no-open --json`));
  return readPage(box.path(output));
}

test("a result folder", async (t) => {
  const box = sandbox(t);
  const stack = { ...twoSpots(), spacing: [2, 0.5, 0.5], unit: "um" };
  await box.save("cells.tif", stack);
  box.succeeds("spots cells.tif --sigma 2 -o out");
  const run = box.json("out/run.json");
  const record = (input, parameters) =>
    writeFileSync(box.path("out/run.json"), JSON.stringify({ input: { ...run.input, ...input }, parameters }));

  await t.test("shows its image, labels, centroids and table", () => {
    const page = look(box, "out");
    assert.deepEqual(namesIn(page), ["image cells.tif", "labels labels", "points centroids"]);
    assert.deepEqual([page.unpack(page.layers[0].values), page.layers[0].grid.spacing], [stack.data, [0.5, 0.5, 2]]);
    const sizes = page.tables[0].columns.find(({ name }) => name === "voxel_count").cells;
    assert.deepEqual(
      [...page.unpack(sizes)],
      box.rows("out/objects.csv").map((row) => row.voxel_count),
    );
  });

  await t.test("shares its image with another result", () => {
    cpSync(box.path("out"), box.path("other"), { recursive: true });
    const page = look(box, "out other");
    assert.deepEqual(namesIn(page).slice(0, 3), ["image cells.tif", "labels out: labels", "labels other: labels"]);
    assert.deepEqual(
      page.tables.map(({ labels }) => labels),
      [1, 2],
    );
  });

  await t.test("opens the recorded file as it was opened, at the recorded time, channel and spacing", async () => {
    const series = fromIndices([3, 2, ...stack.shape], "uint16", (index) => Math.floor(index / stack.data.length));
    writeFileSync(box.path("bare"), stack.data);
    record({ name: "gone.raw", path: box.path("bare"), open: { raw: { shape: stack.shape, dtype: "uint16" } } });
    const raw = look(box, "out");
    assert.deepEqual(raw.unpack(raw.layers[0].values), stack.data);

    await box.save("series.tif", { ...series, axes: "TCZYX" });
    record({ name: "series.tif", path: box.path("gone"), spacing: [3, 1, 1], unit: "nm" }, { time: 2, channel: 1 });
    const { layers, unit, unpack } = look(box, "out");
    const channels = layers.slice(0, 2).map(({ values, visible }) => [unpack(values)[0], visible]);
    assert.deepEqual(
      [channels, unit, layers[2].grid.spacing],
      [
        [
          [4, false],
          [5, true],
        ],
        "nm",
        [1, 1, 3],
      ],
    );
  });

  await t.test("finds an image that moved into it, and otherwise shows the labels alone", async () => {
    record({});
    renameSync(box.path("cells.tif"), box.path("out/cells.tif"));
    assert.equal(namesIn(look(box, "out"))[0], "image cells.tif");
    await box.save("out/cells.tif", twoSpots([16, 24, 41]));
    assert.match(box.succeeds("view out --no-open"), /cells.tif no longer has the shape .* labels are shown alone/);
    rmSync(box.path("out/cells.tif"));
    const page = look(box, "out");
    assert.deepEqual(
      [namesIn(page)[0], page.notes],
      ["labels labels", ["The image cells.tif was not found, so its labels are shown alone."]],
    );
  });

  await t.test("may hold its labels as Zarr", () => {
    cpSync(box.path("out"), box.path("zarr"), { recursive: true });
    rmSync(box.path("zarr/labels.tif"));
    mkdirSync(box.path("zarr/labels.ome.zarr"));
    const array = { zarr_format: 2, shape: stack.shape, chunks: stack.shape, dtype: "<u2", order: "C", fill_value: 9 };
    writeFileSync(
      box.path("zarr/labels.ome.zarr/.zarray"),
      JSON.stringify({ ...array, compressor: null, filters: null }),
    );
    const { layers, unpack } = look(box, "zarr");
    assert.deepEqual([layers[0].kind, new Set(unpack(layers[0].values))], ["labels", new Set([9])]);
  });

  await t.test("is named if it lies within a batch", () => {
    for (const folder of ["batch/a", "batch/b/t000"]) cpSync(box.path("out"), box.path(folder), { recursive: true });
    box.fails("view batch --no-open", 1, /in subfolders. Choose from batch.a, batch.b.t000\.$/);
    writeFileSync(box.path("batch/a/run.json"), "{");
    box.fails("view batch/a --no-open", 1, /run.json: it cannot be read as the record of a run/);
  });
});

test("content tells images from clouds, and names or flags tell labels", async (t) => {
  const box = sandbox(t);
  for (const name of ["ä b.tif", "truth-labels.tif"]) await box.save(name, twoSpots());
  await writePoints(box.path("scan.npy"), { positions: Float32Array.of(900, 0, 0, 901, 1, 1) });
  writeFileSync(box.path("marks.tif"), "x,y,z\n1,2,3\n4,5,6\n");
  const words = [
    "ä b.tif",
    "truth-labels.tif",
    "scan.npy",
    "marks.tif",
    "--image",
    "truth-labels.tif",
    "--labels",
    "ä b.tif",
  ];
  const summary = JSON.parse(box.succeeds(["view", ...words, "--no-open", "--json"]));
  assert.deepEqual(namesIn(summary), [
    "image truth-labels.tif",
    "image ä b.tif",
    "labels truth-labels.tif",
    "labels ä b.tif",
    "points marks.tif",
    "points scan.npy",
  ]);
  assert.deepEqual([summary.opened, summary.bytes], [false, readFileSync(box.path(summary.output)).length]);
});

test("nothing is replaced unasked, and a failure leaves no trace", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", { ...twoSpots(), axes: "TYX" });
  assert.match(box.succeeds("view a.tif --no-open"), /^a.tif: time point 0 of 0 to 15 is shown.\nWrote a.html /);
  assert.match(box.succeeds("view a.tif --time 3 --no-open"), /time point 3 of .*\nWrote a-2.html /);
  box.fails("view a.tif -o a.html --no-open", 1, /a.html already exists. Replace it with --force/);
  box.fails("view a.tif --time 16 -o new/b.html --no-open", 1, /--time must be from 0 to 15/);
  box.fails("view a.tif missing.tif --no-open", 1, /missing.tif: /);
  box.fails("view a.tif -o a.tif --force --no-open", 2, /ends in .html/);
  box.fails("view --no-open", 2, /at least one file/);
  cpSync(box.path("a.tif"), box.path("odd.html"));
  box.fails("view odd.html --force --no-open", 1, /is an input/);
});

test("with a display, the page's address goes to the desktop's opener", {
  skip: process.platform !== "linux" && "this needs Linux",
}, async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  mkdirSync(box.path("bin"));
  writeFileSync(box.path("bin/xdg-open"), '#!/bin/sh\necho "$@" >> opened\n', { mode: 0o755 });
  const env = { PATH: box.path("bin"), DISPLAY: "none", WAYLAND_DISPLAY: "", CI: "", NODE_TEST_CONTEXT: "" };
  const opens = (words, changes) =>
    JSON.parse(box.succeeds(["view", "a.tif", "--json", ...words], { env: { ...env, ...changes } })).opened;
  assert.deepEqual(
    [opens(["--no-open"]), opens([], { DISPLAY: "" }), opens([], { PATH: box.path(".") }), opens(["-o", "#1; b.html"])],
    [false, false, false, true],
  );
  assert.match(box.text("opened"), /^file:\/\/\S+\/%231;%20b.html\n$/);
});
