import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { openDevice } from "voxkiln";
import { peakLocalMax } from "voxkiln/image";
import { writePoints } from "voxkiln/io";
import { view } from "voxkiln/viewer";
import { spots } from "voxkiln/workflows";
import { openerFor } from "../../dist/viewer/html/open-in-browser.js";
import { sandbox, twoSpots } from "../cli/support.js";
import { spotsInNoise } from "../support/generators.js";
import { fromIndices, fromPoints } from "../support/host-arrays.js";
import { readPage } from "../support/viewer-page.js";

async function pageOf(t, sources, options) {
  const result = await view(sources, { output: sandbox(t).path("page.html"), open: false, ...options });
  return { ...readPage(result.path), result };
}

function positionsOf({ unpack }, { offsets, origin }) {
  return Array.from(unpack(offsets), (offset, at) => origin[at % 3] + offset);
}

test("arrays on a device, peaks and a table become layers", async (t) => {
  const scope = (await openDevice("cpu")).scope();
  t.after(() => scope.dispose());
  const stack = { ...twoSpots(), spacing: [2, 0.5, 0.25], unit: "micron" };
  const { labels, objects } = await spots(scope.array(stack), { sigma: 2, minDistance: 3, spacing: stack.spacing });
  const cone = fromPoints(stack.shape, "float32", ([z, y, x]) => -Math.hypot(z - 3, y - 8, x - 20));
  const peaks = await peakLocalMax(scope.array(cone));
  const page = await pageOf(t, [stack, { labels }, { points: peaks, name: "peaks" }, { table: objects }]);

  const [image, labelled, points] = page.layers;
  assert.deepEqual(
    page.result.layers.map(({ kind, name, shape }) => [kind, name, shape]),
    [
      ["image", "image", [16, 24, 40]],
      ["labels", "labels", [16, 24, 40]],
      ["points", "peaks", [1, 3]],
      ["points", "centroids", [2, 3]],
    ],
  );
  assert.deepEqual([page.unpack(image.values), page.unpack(labelled.values)], [stack.data, await labels.read()]);
  assert.deepEqual([page.unit, labelled.grid.spacing, page.notes], ["µm", [0.25, 0.5, 2], []]);
  assert.deepEqual(positionsOf(page, points), [5, 4, 6]);
  assert.deepEqual([page.tables[0].count, page.tables[0].labels], [2, 1]);
  assert.equal(page.result.bytes, Buffer.byteLength(page.html));
});

test("each channel of one time point is a layer, in whatever order the axes lie", async (t) => {
  const series = fromPoints([4, 3, 2, 5], "int16", ([x, time, channel, y]) => 1000 * time + 100 * channel + 10 * y + x);
  const page = await pageOf(t, { image: { ...series, axes: "XTCY" }, name: "cells" }, { time: 2 });
  for (const [channel, { name, values, colormap }] of page.layers.entries()) {
    assert.deepEqual([name, colormap], [`channel ${channel} of cells`, ["green", "magenta"][channel]]);
    assert.deepEqual(
      page.unpack(values),
      fromPoints([5, 4], "int16", ([y, x]) => 2000 + 100 * channel + 10 * y + x).data,
    );
  }
  assert.deepEqual([page.layers.length, page.notes], [2, ["cells: time point 2 of 0 to 2 is shown."]]);
});

test("the first contrast keeps noise dark around a few spots, and spans a smooth image", async (t) => {
  const spots = [{ centre: [100, 100], radius: 2, height: 5000 }];
  const sparse = spotsInNoise([200, 200], { seed: 1, spots, background: 1000, noise: 10 });
  const ramp = fromIndices([200, 200], "uint16", (index) => (index === 7 ? 65535 : index / 4));
  const [[low, high], smooth] = (await pageOf(t, [sparse, ramp])).layers.map(({ contrast }) => contrast);
  assert.ok((1000 - low) / (high - low) < 0.25, `the limits are ${low} and ${high}`);
  assert.ok(smooth[0] <= 100 && smooth[1] > 9900 && smooth[1] < 10_000, `the limits are ${smooth}`);
});

test("layers in different units share the first one", async (t) => {
  const flat = fromIndices([4, 4], "uint8", (index) => index);
  const { unit, layers, notes } = await pageOf(t, [
    { ...flat, spacing: [2, 2], unit: "um" },
    { image: flat, spacing: [500, 250], unit: "nm" },
    { image: fromIndices([2, 2], "uint8", () => 1), name: "plain" },
  ]);
  assert.deepEqual([unit, layers[1].grid.spacing.slice(0, 2)], ["µm", [0.25, 0.5]]);
  assert.match(notes.join(), /plain has no calibration/);
});

test("map coordinates keep their millimetres, and 16-bit colours are scaled", async (t) => {
  const positions = Float64Array.of(4684683.677, 512345.001, 250.25, NaN, NaN, NaN, 4784683.678, 612345.002, 251.5);
  const [red, green, blue] = [65535, 257, 0].map((level) => Uint16Array.of(level, 0, 0));
  const path = sandbox(t).path("survey.dat.ply");
  await writePoints(path, { positions, attributes: { red, green, blue } });
  const page = await pageOf(t, path);
  const [layer] = page.clouds.layers;
  const inMillimetres = (values) => [...values].filter(Number.isFinite).map((value) => value.toFixed(4));
  assert.deepEqual(inMillimetres(positionsOf(page, layer)), inMillimetres(positions));
  assert.deepEqual([...page.unpack(layer.colours)], [255, 1, 0, 0, 0, 0]);
});

test("a large cloud is thinned evenly, and the page says so", async (t) => {
  const count = 3_000_000;
  const positions = new Float32Array(3 * count);
  for (let row = 0; row < count; row++) positions[3 * row] = row;
  const page = await pageOf(t, { points: { positions }, name: "scan" });
  const { offsets, origin } = page.clouds.layers[0];
  const kept = page.unpack(offsets).filter((_, at) => at % 3 === 0);
  assert.deepEqual(page.notes, ["scan is downsampled to 2,000,000 of its 3,000,000 points."]);
  assert.equal(kept.length, 2_000_000);
  assert.ok(kept.every((offset, place) => Math.abs(origin[0] + offset - 1.5 * place) <= 1.5));
});

test("a cloud is a layer of the image only if it lies within it", async (t) => {
  const cloud = (shift) => ({ positions: Float32Array.of(shift + 5, 5, 5, shift + 30, 20, 10) });
  const page = await pageOf(t, [twoSpots(), { points: cloud(0), name: "in" }, { points: cloud(900), name: "out" }]);
  assert.deepEqual([page.layers.at(-1).name, page.clouds.layers.map(({ name }) => name)], ["in", ["out"]]);
});

test("a CSV table keeps its text, its long numbers and its gaps", async (t) => {
  const path = sandbox(t).path("objects.csv");
  writeFileSync(
    path,
    `label,centroid_y,centroid_x,file,sum\r\n1,4684683.677,,"a, ""b""",9007199254740993\r\n2,4684683.678,2.5,'=1+1,1\r\n`,
  );
  const { tables, unpack } = await pageOf(t, path);
  const columns = tables[0].columns.map(({ cells }) => (Array.isArray(cells) ? cells : [...unpack(cells)]));
  assert.deepEqual(columns, [
    [1, 2],
    [4684683.677, 4684683.678],
    [NaN, 2.5],
    ['a, "b"', "=1+1"],
    ["9007199254740993", "1"],
  ]);
});

test("bad arguments are named, and nothing is written", async (t) => {
  const output = sandbox(t).path("page.html");
  const image = twoSpots();
  for (const [sources, options, message] of [
    [[], {}, /`sources` must be at least one/],
    [7, {}, /`sources` must be paths/],
    [{ image, colormap: "jet" }, {}, /`colormap` must be one of gray/],
    [{ image, contrastLimits: [5, 5] }, {}, /`contrastLimits`/],
    [{ image, spacing: [1, 1] }, {}, /`spacing` must be a positive number for each of Z, Y, X/],
    [{ labels: image, colormap: "gray" }, {}, /one with `colormap`/],
    [{ ...image, shape: [2, 2] }, {}, /`image.data.length`/],
    [{ data: new Uint8Array(0), shape: [0, 4] }, {}, /at least one voxel/],
    [{ points: [[1, 2, 3], [1]] }, {}, /`points\[1\]`/],
    [{ points: null }, {}, /`points` must be/],
    [{ table: { a: [1], b: [1, 2] } }, {}, /`table.b`/],
    [image, { time: 1 }, /`time` must be 0 unless a time series/],
    [{ ...image, axes: "TYX" }, { time: 16 }, /`time` must be from 0 to 15/],
    [image, { opne: false }, /one with `opne`/],
  ]) {
    await assert.rejects(view(sources, { output, open: false, ...options }), { operation: "view", message });
  }
  assert.ok(!existsSync(output));
});

test("an input is never replaced, nor another file without leave", async (t) => {
  const box = sandbox(t);
  await box.save("a.tif", twoSpots());
  const [output, before] = [box.path("a.tif"), readFileSync(box.path("a.tif"))];
  await assert.rejects(view(output, { output, open: false }), /is an input/);
  await assert.rejects(view(twoSpots(), { output, open: false, overwrite: false }), /already exists/);
  assert.deepEqual(readFileSync(output), before);
});

test("a browser is opened only where there is a display", () => {
  assert.deepEqual(openerFor("linux", { WAYLAND_DISPLAY: "wayland-0" }), ["xdg-open"]);
  assert.deepEqual(openerFor("darwin", {}), ["open"]);
  for (const [platform, env] of [
    ["linux", {}],
    ["linux", { DISPLAY: ":0", CI: "true" }],
    ["darwin", { SSH_CONNECTION: "yes" }],
    ["win32", { NODE_TEST_CONTEXT: "child" }],
  ]) {
    assert.equal(openerFor(platform, env), undefined);
  }
});

test("the page carries the licences of what it bundles", async (t) => {
  const { html } = await pageOf(t, twoSpots());
  for (const name of ["@niivue/niivue", "gl-matrix", "nifti-reader-js", "fflate"]) {
    assert.match(html, new RegExp(`\n${name} [\\d.]+\n[^]{0,200}Copyright`));
  }
});
