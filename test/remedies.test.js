// The slips of a first day, and whether the error says what to do instead.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openDevice } from "voxkiln";
import { growRegions, label, peakLocalMax, regionProps, watershed } from "voxkiln/image";
import { writeImage, writePoints } from "voxkiln/io";

const device = await openDevice("cpu");
const image = device.array(
  [
    [0, 0, 0, 0, 0],
    [0, 2, 0, 1, 0],
    [0, 0, 0, 0, 0],
  ],
  { dtype: "uint8" },
);

test("a whole result in place of its array is told which member to pass", async () => {
  await assert.rejects(regionProps(await label(image)), /Pass its `labels`\./);
});

test("a promise in place of an array is told of the await, and nothing else", async () => {
  const pending = label(image);
  await assert.rejects(regionProps(pending), /is an `await` missing\?\)\.$/);
  await pending;
});

test("an option in Python's spelling is told ours", async () => {
  await assert.rejects(peakLocalMax(image, { min_distance: 1 }), /Did you mean minDistance\?/);
});

test("peaks in place of markers are told a way that works", async () => {
  const peaks = await peakLocalMax(image);
  await assert.rejects(watershed(image, peaks), /growRegions\(image, peaks, \{ maxDistance: 0 \}\)/);
  const labels = await watershed(image, await growRegions(image, peaks, { maxDistance: 0 }), { mask: image });
  assert.deepEqual((await labels.toList())[1], [0, 1, 0, 2, 0]);
});

test("a device array given to a writer is told to be read", async () => {
  await assert.rejects(writeImage("unwritten.tif", image), /an NDArray.*data: await array\.read\(\)/s);
  await assert.rejects(writePoints("unwritten.ply", image), /an NDArray.*positions: await array\.read\(\)/s);
});
