import assert from "node:assert/strict";
import { test } from "node:test";
import { Canvas } from "../../dist/viewer/canvas.js";
import { binSizes, drawSizeHistogram, HISTOGRAM_HEIGHT } from "../../dist/viewer/size-histogram.js";

test("sizes fall into round bins at any scale", () => {
  const { width, counts } = binSizes(Float64Array.of(12.1, 12.4, 19.9));
  assert.deepEqual([width, counts.length, counts[24], counts[39]], [0.5, 40, 2, 1]);
  for (const greatest of [3e-9, 1, 4.9, 7e5]) assert.ok(binSizes(Float64Array.of(greatest)).counts.length <= 61);
});

test("bars stand in proportion to their counts", () => {
  const canvas = new Canvas(HISTOGRAM_HEIGHT, 400, 0);
  drawSizeHistogram(canvas, 0, 0, 400, Float64Array.of(12.1, 12.4, 19.9), "µm");
  const heightAt = (x) => canvas.data.filter((level, place) => level === 160 && place % 1200 === 3 * x).length;
  assert.deepEqual([245, 300, 395].map(heightAt), [110, 0, 55]);
});
