import assert from "node:assert/strict";
import { spots } from "voxkiln/workflows";
import { onEveryDevice } from "../support/devices.js";

const UNBLURRED = { sigma: 0, minDistance: 1, threshold: 5, despike: true };

onEveryDevice("spots in slices that are one pixel high or wide", { bothShapes: true }, (test) => {
  for (const shape of [
    [3, 1, 5],
    [3, 5, 1],
  ]) {
    test(`a NaN stays in its slice, at shape ${shape}`, async (device) => {
      const [spot, missing, dark] = [[0, 0, 9, 0, 0], Array(5).fill(NaN), Array(5).fill(0)];
      const lines = shape[1] === 1 ? [spot, missing, dark] : [dark, [0, 0, 0, 0, 9], missing];
      const values = lines.flat();
      const { labels } = await spots(device.array(Float32Array.from(values), { shape }), UNBLURRED);
      assert.deepEqual(
        Array.from(await labels.read()),
        values.map((value) => Number(value === 9)),
      );
    });
  }
});
