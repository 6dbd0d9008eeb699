import assert from "node:assert/strict";
import { describe, test } from "node:test";
import fc from "fast-check";
import { surfacePoints } from "voxkiln/image";
import { assertArraysEqual } from "../support/assertions.js";
import { assertRefuses, testBadInput } from "../support/bad-input.js";
import { windingCorridor } from "../support/corridor.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { smoothNoise, uniformNoise } from "../support/generators.js";
import { download, filled, fromIndices, fromList, fromPoints, mapped } from "../support/host-arrays.js";
import { modelSurfacePoints } from "../support/models/surface-points.js";
import { forAll, seeds, shapes, someOptions } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { asView } from "../support/views.js";

const CASES = loadCases("surface-points");

async function assertGroups(device, labels, options = {}, kind = "plain") {
  const found = await surfacePoints(asView(device, labels, kind), { ...options, returnGroups: true });
  for (const [subject, expected] of Object.entries(modelSurfacePoints(labels, options)))
    assertArraysEqual(await download(found[subject]), expected, { subject });
}

describe("the model of surfacePoints equals SciPy's erosion", () => {
  for (const { name, labels, options, expected } of CASES)
    test(name, () => assertArraysEqual(modelSurfacePoints(labels, options).points, expected));
});

onEveryDevice("surfacePoints equals SciPy's erosion", (test) => {
  for (const { name, labels, options, expected } of CASES) {
    test(name, async (device) =>
      assertArraysEqual(await download(await surfacePoints(device.array(labels), options)), expected),
    );
  }
});

onEveryDevice("surfacePoints equals its model", (test) => {
  for (const ndim of [1, 2, 3]) {
    test(`on odd ${ndim}D shapes`, async (device) => {
      const scenes = {
        shape: shapes(ndim),
        seed: seeds,
        layout: fc.constantFrom(uniformNoise, smoothNoise),
        high: fc.constantFrom(1.5, 4, 256, 70_000),
        options: someOptions({ label: fc.constantFrom(1, 3), axis: fc.integer({ min: -ndim, max: ndim - 1 }) }),
      };
      const check = ({ shape, seed, layout, high, options }) =>
        assertGroups(device, layout(shape, { seed, dtype: "int32", high }), options);
      await forAll(scenes, check, { runs: 12 });
    });
  }

  const HARD = {
    "a corridor that winds through the volume": () => windingCorridor(21),
    "a thick corridor and its walls, as sparse labels": () => {
      const { data } = windingCorridor(9);
      const isCorridor = (point) => data[point.reduce((index, at) => index * 9 + Math.floor(at / 3), 0)];
      return fromPoints([27, 27, 27], "int32", (point) => (isCorridor(point) ? 185_284_129 : 185_284_128));
    },
    "a checkerboard": () => fromPoints([9, 10, 11], "int32", ([z, y, x]) => (z + y + x) % 2),
    "one label that fills a long volume": () => filled([3, 3, 4099], "int32", 256),
    "a volume of one slice, which is all edge": () => filled([1, 5, 6], "int32", 1),
    "no labels": () => filled([3, 4, 5], "int32", 0),
    "no voxels": () => filled([3, 0, 5], "int32", 0),
  };
  for (const [title, make] of Object.entries(HARD)) test(`on ${title}`, (device) => assertGroups(device, make()));

  test("on 100,000 labels of one voxel", { once: true }, (device) =>
    assertGroups(
      device,
      fromIndices([40, 50, 50], "int32", (index) => 1 + ((index * 7919) % 100_000)),
    ),
  );

  test("on a view", (device) =>
    assertGroups(device, smoothNoise([7, 8, 9], { seed: 1, dtype: "int32", high: 3 }), {}, "transposed"));
});

onEveryDevice("surfacePoints", (test) => {
  const labels = uniformNoise([4, 5], { seed: 1, dtype: "int32", high: 4 });
  const call = ({ labels, ...options }) => surfacePoints(labels, options);

  test("leaves its input and the device's memory as they were", async (device) => {
    await assertLeavesNoTrace(device, { labels }, call);
    await assertLeavesNoTrace(device, { labels }, async (arrays) => {
      const { points, ...rest } = await call({ ...arrays, returnGroups: true });
      assert.deepEqual(Object.keys(rest), ["labels", "offsets"]);
      for (const array of Object.values(rest)) array.dispose();
      return points;
    });
  });

  test("refuses labels out of range even if another is asked for", async (device) => {
    for (const bad of [fromList([1, -1], "int32"), fromList([1, 2 ** 32 + 1], "int64"), fromList([2 ** 32], "int64")])
      await assertRefuses(() => call({ labels: device.array(bad), label: 1 }), "surfacePoints", "`labels`");
  });

  testBadInput(test, {
    operation: "surfacePoints",
    call,
    valid: { labels },
    invalid: {
      labels: [
        filled([2, 2, 2, 2], "int32", 1),
        mapped(labels, "float32"),
        mapped(labels, "int32", (label) => label - 1),
        mapped(labels, "uint32", (label) => label + 2 ** 31),
      ],
      label: [0, -1, 1.5, 2 ** 31, "1"],
      axis: [2, -3, 0.5],
      returnGroups: [1],
      labelId: [1],
    },
  });
});
