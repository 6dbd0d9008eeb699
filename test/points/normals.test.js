import assert from "node:assert/strict";
import { estimateNormals } from "voxkiln/points";
import { testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { download, rowsOf } from "../support/host-arrays.js";
import { dot } from "../support/meshes.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";
import { assertAllWithin, CASES, generated, HARD_CLOUDS, isPresent, NOT_CLOUDS, SMALL_CLOUD } from "./support.js";

function facing(viewpoint, points, normals) {
  const positions = rowsOf(points);
  return rowsOf(normals).flatMap((normal, row) => {
    const side = Math.sign(
      dot(
        normal,
        viewpoint.map((value, axis) => value - positions[row][axis]),
      ),
    );
    return normal.map((value) => side * value);
  });
}

onEveryDevice("estimateNormals equals Open3D and NumPy", (test) => {
  for (const { name, points, radius, ...expected } of CASES) {
    test(name, { dtypes: [points.dtype] }, async (device) => {
      const cloud = device.array(points);
      const { normals, curvature } = await estimateNormals(cloud);
      assertAllWithin(await normals.read(), facing([0, 0, 0], points, expected.normals), 2e-4);
      assertAllWithin(await curvature.read(), expected.curvature.data, 2e-6);

      const viewpoint = [3, -2, 50];
      for (const k of [undefined, 500]) {
        const within = await estimateNormals(cloud, { k, radius: 3 * radius, viewpoint });
        assertAllWithin(await within.normals.read(), facing(viewpoint, points, expected.normalsWithin), 2e-3);
      }
    });
  }
});

onEveryDevice("estimateNormals", (test) => {
  test("turns a sphere's normals to a viewpoint inside it", async (device) => {
    const onSphere = ([u, v]) => [
      ...[Math.cos, Math.sin].map((f) => Math.sqrt(4 * u * (1 - u)) * f(2 * Math.PI * v)),
      2 * u - 1,
    ];
    const points = generated(3000, onSphere);
    const { normals } = await estimateNormals(device.array(points));
    assertAllWithin(
      await normals.read(),
      points.data.map((value) => -value),
      0.1,
    );
  });

  for (const { name, points, radius } of HARD_CLOUDS) {
    test(`gives unit vectors on ${name}`, async (device) => {
      const present = rowsOf(points).map(isPresent);
      for (const options of [{}, { radius }]) {
        const { normals, curvature } = await estimateNormals(device.array(points), options);
        const lengths = rowsOf(await download(normals)).map((normal) => Math.hypot(...normal));
        assertAllWithin(
          lengths,
          present.map((is) => (is ? 1 : Number.NaN)),
          1e-5,
        );
        assertAllWithin(
          await curvature.read(),
          present.map((is) => (is ? 1 / 6 : Number.NaN)),
          1 / 6 + 1e-6,
        );
      }
    });
  }

  test("gives a line normals that are square to it", async (device) => {
    const { normals } = await estimateNormals(
      device.array(HARD_CLOUDS.find(({ name }) => name.includes("collinear")).points),
    );
    for (const normal of rowsOf(await download(normals))) assert.ok(Math.abs(dot(normal, [1, 2, -1])) < 1e-4);
  });

  test("keeps only its results", (device) =>
    assertLeavesNoTrace(device, { points: SMALL_CLOUD }, async ({ points }) => {
      const { normals, curvature } = await estimateNormals(points);
      curvature.dispose();
      return normals;
    }));

  testBadInput(test, {
    operation: "estimateNormals",
    call: ({ points, ...options }) => estimateNormals(points, options),
    valid: { points: SMALL_CLOUD },
    invalid: { points: NOT_CLOUDS, k: [2, 3.5], radius: [0], viewpoint: [1, [0, 0], [0, 0, Number.NaN]] },
  });
});
