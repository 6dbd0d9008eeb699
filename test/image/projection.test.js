import assert from "node:assert/strict";
import { project } from "../../dist/image/projection.js";
import { onEveryDevice } from "../support/devices.js";
import { uniformNoise, withScattered } from "../support/generators.js";
import { coordinatesOf } from "../support/grid.js";
import { mapped } from "../support/host-arrays.js";

const AXES = [
  { down: 1, across: 2 },
  { down: 0, across: 2 },
  { down: 1, across: 0 },
];
const ONE_PIXEL = { ...AXES[0], height: 1, width: 1 };

/** At one pixel per voxel. Of equally bright objects, the first on the ray shows. */
function modelProjection(image, labels, { down, across }) {
  const [height, width] = [image.shape[down], image.shape[across]];
  const maxima = new Float32Array(height * width).fill(-Infinity);
  const [ownerMaxima, owners] = [maxima.slice(), new Int32Array(height * width)];
  for (const [index, stored] of image.data.entries()) {
    const [point, value] = [coordinatesOf(index, image.shape), Math.fround(Number(stored))];
    const pixel = point[down] * width + point[across];
    if (value > maxima[pixel]) maxima[pixel] = value;
    if (labels.data[index] > 0 && value > ownerMaxima[pixel])
      [ownerMaxima[pixel], owners[pixel]] = [value, labels.data[index]];
  }
  return { height, width, maxima, labels: owners };
}

onEveryDevice("project", (test) => {
  for (const [shape, dtype] of [
    [[9, 13, 57], "uint16"],
    [[1, 5, 122], "uint8"],
    [[6, 1, 3], "float32"],
    [[5, 7, 1], "float64"],
    [[5, 6, 7], "int64"],
  ]) {
    test(`gives the maxima and the brightest labels of ${dtype} [${shape}]`, { dtypes: [dtype] }, async (device) => {
      const low = dtype.startsWith("uint") ? 0 : -200;
      const noise = uniformNoise(shape, { seed: 1, dtype, low, high: low + 250 });
      const image = dtype.startsWith("float") ? withScattered(noise, Number.NaN, { share: 0.3, seed: 2 }) : noise;
      const labels = mapped(uniformNoise(shape, { seed: 3, low: -20, high: 6 }), "int32", (value) =>
        Math.max(value, 0),
      );
      const arrays = [device.array(image), device.array(labels)];
      const { liveBytes } = device.memory();
      for (const axes of AXES) {
        const expected = modelProjection(image, labels, axes);
        const { height, width, maxima, labels: owners } = await project(...arrays, { ...axes, ...expected });
        assert.deepEqual({ height, width, maxima, labels: owners }, expected);
      }
      assert.equal(device.memory().liveBytes, liveBytes);
    });
  }

  test("repeats voxels to enlarge, and keeps the brightest to reduce", async (device) => {
    const image = device.array(Float32Array.of(1, 9, 3, 2, 4), { shape: [1, 5] });
    const labels = device.array(Int32Array.of(7, 0, 5, 6, 0), { shape: [1, 5] });
    const { maxima, labels: owners } = await project(image, labels, { ...AXES[0], height: 2, width: 2 });
    assert.deepEqual([...maxima], [9, 4, 9, 4]);
    assert.deepEqual([...owners], [7, 5, 7, 5]);
  });

  test("shows the lower label unless another is brighter by the margin, in either order", async (device) => {
    for (const order of [(pair) => pair, (pair) => pair.reverse()]) {
      const image = device.array(order([100, 110]), { shape: [2, 1, 1] });
      const labels = device.array(order([1, 2]), { shape: [2, 1, 1], dtype: "int32" });
      assert.equal((await project(image, labels, ONE_PIXEL, 20)).labels[0], 1);
      assert.equal((await project(image, labels, ONE_PIXEL, 5)).labels[0], 2);
    }
  });
});
