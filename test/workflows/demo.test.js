import assert from "node:assert/strict";
import { test } from "node:test";
import { demo } from "voxkiln/workflows";
import { scoreDetections } from "../../dist/workflows/demo/score.js";
import { makeDemoStack } from "../../dist/workflows/demo/stack.js";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";

onEveryDevice("demo", (test) => {
  test("finds every nucleus, splits those that touch, and keeps only the labels", {
    large: true,
    slow: true,
  }, async (device) => {
    const { liveBytes } = device.memory();
    const { expected, found, spurious, isCorrect, spots, stack, cloud } = await demo(device);
    assert.ok(cloud.isCorrect && Math.abs(cloud.errorBefore - 0.25) < 0.01 && cloud.errorAfter < 0.1);
    assert.deepEqual([expected, found, spurious, isCorrect], [40, 40, 0, true]);

    const labels = await spots.labels.read();
    const touching = new Set();
    for (const step of [1, stack.shape[2]]) {
      for (let voxel = step; voxel < labels.length; voxel++) {
        if (labels[voxel] && labels[voxel - step] && labels[voxel] !== labels[voxel - step]) {
          touching.add(labels[voxel]).add(labels[voxel - step]);
        }
      }
    }
    assert.ok(touching.size >= 6, `only ${touching.size} objects touch`);
    spots.labels.dispose();
    assert.equal(device.memory().liveBytes, liveBytes);
  });
});

test("the demo's stack is the same every time", () => {
  assertArraysEqual(makeDemoStack().stack, makeDemoStack().stack);
});

test("the demo's score counts missed, split and stray objects", () => {
  const score = (...places) => {
    const onAxis = (x) => [0, 0, x];
    const { found, spurious, isCorrect } = scoreDetections([0, 10].map(onAxis), places.map(onAxis), 1);
    return [found, spurious, isCorrect];
  };
  assert.deepEqual(score(10.5, 0), [2, 0, true]);
  assert.deepEqual(score(0), [1, 0, false]);
  assert.deepEqual(score(0, 9.5, 10.5), [2, 1, false]);
  assert.deepEqual(score(5), [0, 1, false]);
});

test("demo refuses what is not a device", () => assertRefuses(() => demo("cpu"), "demo", "`device`"));
