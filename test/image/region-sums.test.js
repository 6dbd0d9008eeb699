// Float sums, which a device without float64 adds up in fixed point.
import assert from "node:assert/strict";
import { regionProps } from "voxkiln/image";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise } from "../support/generators.js";
import { fromIndices, mapped } from "../support/host-arrays.js";
import { modelRegionProps } from "../support/models/region-props.js";

const SHAPE = [5, 9, 57];
const noise = uniformNoise(SHAPE, { seed: 1, low: 1, high: 2 });

/** Each of `shades` gives the intensities of one label, from noise and the voxel's number within the label. */
async function assertSums(device, shades) {
  const RUN = 7;
  const labels = fromIndices(SHAPE, "int32", (index) => 1 + (Math.floor(index / RUN) % shades.length));
  const counts = shades.map(() => 0);
  const intensity = mapped(noise, "float32", (value, index) => {
    const row = labels.data[index] - 1;
    return shades[row](value, counts[row]++);
  });
  const actual = await regionProps(device.array(labels), { intensity: device.array(intensity) });
  const expected = modelRegionProps(labels, { intensity });
  for (const name of Object.keys(expected).filter((column) => /^(intensity|weighted)_/.test(column))) {
    // Relative to each label, or a bright one would hide any error in a dim one. A position is relative to a voxel.
    for (const [row, wanted] of expected[name].entries()) {
      const found = actual[name][row];
      const scale = Math.max(Math.abs(wanted), name.startsWith("weighted") ? 1 : 0);
      const agrees = Number.isFinite(wanted) ? Math.abs(found - wanted) <= 1e-6 * scale : Object.is(found, wanted);
      assert.ok(agrees, `${name} of label ${row + 1} is ${found}, not ${wanted}`);
    }
  }
}

const times = (factor) => (value) => factor * value;
const holding =
  (...odd) =>
  (value, place) =>
    odd[place - 10] ?? value;

const SCENES = {
  "tiny intensities": [times(2 ** -126), times(-1e-30)],
  "huge intensities": [times(1e30), times(-1e35)],
  "intensities whose sum is beyond float32": [times(5e35), times(-5e35)],
  "negative and mixed intensities": [times(-1), (value) => value - 1.25, (value) => 1.25 - value],
  "labels of very different brightness": [times(1e-25), times(1e25), times(1), times(0)],
  "one voxel that outshines its label": [holding(1e12), times(1)],
  "infinite intensities": [holding(Infinity), holding(-Infinity), holding(Infinity, -Infinity), times(1)],
  "NaN intensities": [holding(NaN), holding(NaN, Infinity), () => NaN, times(1)],
};

onEveryDevice("regionProps sums floats", (test) => {
  for (const [title, shades] of Object.entries(SCENES)) test(`with ${title}`, (device) => assertSums(device, shades));
});
