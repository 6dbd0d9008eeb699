import assert from "node:assert/strict";
import fc from "fast-check";
import { labelMeshes, marchingCubes } from "voxkiln/image";
import { assertNear } from "../support/assertions.js";
import { FOUR_DIMENSIONS, testBadInput } from "../support/bad-input.js";
import { onEveryDevice } from "../support/devices.js";
import { loadCases } from "../support/fixtures.js";
import { uniformNoise, withScattered } from "../support/generators.js";
import { coordinatesOf, neighbourIndex, sizeOf } from "../support/grid.js";
import { download, filled, fromIndices, fromPoints, mapped, rowsOf } from "../support/host-arrays.js";
import { areaOf, assertWatertight, dot, eulerCharacteristic, minus, volumeOf } from "../support/meshes.js";
import { forAll, seeds, shapes } from "../support/properties.js";
import { assertLeavesNoTrace } from "../support/side-effects.js";

const AXES = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
const EMPTY = { vertices: [], faces: [], normals: [] };
const smallShapes = shapes(3).filter((shape) => sizeOf(shape) <= 1500);

async function toLists(arrays) {
  const lists = {};
  for (const [name, array] of Object.entries(arrays))
    lists[name] = array.ndim === 2 ? rowsOf(await download(array)) : [...(await array.read())];
  return lists;
}

const meshOf = async (device, volume, options) => toLists(await marchingCubes(device.array(volume), options));
const meshesOf = async (device, labels, options) => toLists(await labelMeshes(device.array(labels), options));
const enclosed = (mesh) => volumeOf({ ...mesh, vertices: mesh.vertices.map((vertex) => vertex.toReversed()) });
const distance = (a, b) => Math.hypot(...minus(a, b));

function disposeOfAll(arrays) {
  for (const array of Object.values(arrays)) array.dispose();
}

/** The crossed edges in their documented order, each with its vertex and the direction in which the values fall. */
function modelCrossings({ data, shape }, { level, closed, gradientDirection }) {
  const isInside = (value) => (gradientDirection === "ascent" ? value <= level : value > level);
  const cells = shape.map((length) => length + 1);
  return Array.from({ length: sizeOf(cells) }, (_, cell) => minus(coordinatesOf(cell, cells), [1, 1, 1])).flatMap(
    (point) =>
      AXES.flatMap((along) => {
        const [near, far] = [[0, 0, 0], along].map((step) => data[neighbourIndex(point, step, shape)]);
        if (isInside(near) === isInside(far) || (!closed && (near === undefined || far === undefined))) return [];
        const share = Number.isFinite(far - near) ? (level - near) / (far - near) : 0.5;
        const falls = isInside(near) === (gradientDirection !== "ascent") ? 1 : -1;
        return { vertex: point.map((at, axis) => at + share * along[axis]), down: along.map((step) => step * falls) };
      }),
  );
}

onEveryDevice("marchingCubes", (test) => {
  for (const { name, volume, options, expected } of loadCases("marching-cubes")) {
    test(`agrees with scikit-image on ${name}`, { dtypes: [volume.dtype] }, async (device) => {
      const mesh = await meshOf(device, volume, options);
      const theirs = rowsOf(expected.vertices);
      assert.equal(mesh.vertices.length, theirs.length);
      const untaken = [...mesh.vertices];
      const normals = expected.normals && rowsOf(expected.normals);
      for (const [row, vertex] of theirs.entries()) {
        const match = untaken.findIndex(
          (ours) => ours && Math.abs(ours[0] - vertex[0]) < 1e-4 && distance(ours, vertex) < 1e-4,
        );
        assert.ok(match >= 0, `no vertex at ${vertex}`);
        untaken[match] = undefined;
        if (normals) assert.ok(dot(mesh.normals[match], normals[row]) > 0.95);
      }
      if (!normals) return;
      assertNear(areaOf(mesh) / expected.area, 1, 0.003);
      assertNear(enclosed(mesh) / expected.volume, 1, 0.003);
    });
  }

  test("is watertight in all 256 cases, and where any two share a face", {
    large: true,
    slow: true,
  }, async (device) => {
    for (const axis of [0, 1, 2]) {
      // Blocks of 3 x 2 x 2 voxels with gaps between them, which spell out every number of 12 bits.
      const volume = fromPoints(
        [64, 48, 48].map((_, own) => (own === axis ? 64 : 48)),
        "float32",
        (point) => {
          const [a, b, c] = [0, 1, 2].map((turn) => point[(axis + turn) % 3]);
          if (a % 4 === 3 || b % 3 === 2 || c % 3 === 2) return 0;
          const number = ((a >> 2) << 8) | (Math.floor(b / 3) << 4) | Math.floor(c / 3);
          return (number >> (4 * (a % 4) + 2 * (b % 3) + (c % 3))) & 1;
        },
      );
      assertWatertight(await meshOf(device, volume, { closed: true }));
    }
  });

  test("has its vertices in order and is watertight, with ties, NaN and infinities", (device) => {
    const gradientDirection = fc.constantFrom("descent", "ascent");
    const drawn = {
      shape: smallShapes,
      seed: seeds,
      level: fc.constantFrom(1, 1.3),
      closed: fc.boolean(),
      gradientDirection,
    };
    const check = async ({ shape, seed, ...options }) => {
      let volume = mapped(uniformNoise(shape, { seed, dtype: "uint8", high: 4 }), "float32");
      for (const [salt, value] of [NaN, Infinity, -Infinity].entries())
        volume = withScattered(volume, value, { share: 0.02, seed: seed + salt + 1 });
      const mesh = await meshOf(device, volume, options);
      const crossings = options.closed || Math.min(...shape) > 1 ? modelCrossings(volume, options) : [];
      assert.equal(mesh.vertices.length, crossings.length);
      for (const [row, { vertex, down }] of crossings.entries()) {
        assertNear(distance(mesh.vertices[row], vertex), 0, 1e-4);
        assertNear(Math.hypot(...mesh.normals[row]), 1, 1e-5);
        assert.ok(dot(mesh.normals[row], down) > 0);
      }
      const isOnEdge = (a, b) =>
        shape.some((length, axis) =>
          [0, length - 1].some((at) => Math.abs(a[axis] - at) + Math.abs(b[axis] - at) < 1e-4),
        );
      assertWatertight(mesh, options.closed ? undefined : isOnEdge);
    };
    return forAll(drawn, check, { runs: 20 });
  });

  test("gives a ball and a torus their topology, and the ball its normals", async (device) => {
    const [shape, centre] = [
      [15, 29, 33],
      [7, 14, 16],
    ];
    const ball = await meshOf(
      device,
      fromPoints(shape, "float32", (point) => -distance(point, centre)),
      { level: -6 },
    );
    const ring = fromPoints(shape, "float32", ([z, y, x]) => -Math.hypot(z - 7, Math.hypot(y - 14, x - 16) - 9));
    assert.deepEqual([ball, await meshOf(device, ring, { level: -3 })].map(eulerCharacteristic), [2, 0]);
    for (const [row, vertex] of ball.vertices.entries())
      assertNear(dot(ball.normals[row], minus(vertex, centre)) / distance(vertex, centre), 1, 1e-3);
  });

  test("caps a full volume half a voxel out, along an axis of any length", async (device) => {
    const mesh = await meshOf(device, filled([1, 1, 4128], "uint8", 1), { level: 0, closed: true });
    assertWatertight(mesh);
    assertNear(enclosed(mesh), 4127 / 2 + 1 / 6, 1e-6);
  });

  test("tells a level from the float32 next to it", async (device) => {
    const volume = filled([1, 1, 1], "float32", 0.1);
    assert.equal((await meshOf(device, volume, { level: 0.1, closed: true })).faces.length, 8);
    assert.deepEqual(await meshOf(device, volume, { level: Math.fround(0.1), closed: true }), EMPTY);
  });

  test("gives empty arrays without a surface", async (device) => {
    for (const volume of [
      filled([3, 4, 5], "float32", 1),
      filled([2, 2, 2], "float32", NaN),
      filled([3, 0, 5], "float32", 0),
      filled([3, 4, 0], "float32", 0),
    ])
      assert.deepEqual(await meshOf(device, volume), EMPTY);
  });

  const valid = { volume: uniformNoise([3, 4, 5], { seed: 1 }) };
  const call = async ({ volume, ...options }) => disposeOfAll(await marchingCubes(volume, options));
  test("leaves no trace", (device) =>
    assertLeavesNoTrace(device, valid, (arrays) => call(arrays).then(() => device.synchronize())));
  testBadInput(test, {
    operation: "marchingCubes",
    call,
    valid,
    invalid: {
      volume: [FOUR_DIMENSIONS, filled([4, 5], "float32", 1)],
      level: [NaN, 1e40, "1"],
      spacing: [0, [1, 1]],
      gradientDirection: ["down"],
      closed: [1],
    },
  });
});

onEveryDevice("labelMeshes", (test) => {
  const IDS = [0, 2 ** 31 - 1, 185284129, 185284128, 3];

  test("gives each label the mesh of its mask", (device) => {
    const check = async ({ shape, seed, high }) => {
      const labels = mapped(uniformNoise(shape, { seed, dtype: "uint8", high }), "int32", (value) => IDS[value]);
      const spacing = [2, 1, 0.5];
      const all = await meshesOf(device, labels, { spacing });
      assert.deepEqual(
        all.labels,
        [...new Set(labels.data)].filter(Boolean).sort((a, b) => a - b),
      );
      assert.deepEqual([all.vertexOffsets.at(-1), all.faceOffsets.at(-1)], [all.vertices.length, all.faces.length]);
      for (const [row, label] of all.labels.entries()) {
        const [first, end] = all.vertexOffsets.slice(row);
        const faces = all.faces.slice(all.faceOffsets[row], all.faceOffsets[row + 1]);
        const mask = mapped(labels, "uint8", (value) => value === label);
        const expected = await meshOf(device, mask, { level: 0.5, closed: true, spacing });
        assert.deepEqual(
          faces.map((face) => face.map((vertex) => vertex - first)),
          expected.faces,
        );
        assert.ok(expected.vertices.every((vertex, place) => distance(vertex, all.vertices[first + place]) < 1e-4));
        assert.deepEqual(
          all.vertexLabels.slice(first, end),
          expected.vertices.map(() => label),
        );
        if (row === 0) assert.deepEqual((await meshesOf(device, labels, { label })).faces, expected.faces);
      }
    };
    return forAll({ shape: smallShapes, seed: seeds, high: fc.integer({ min: 2, max: 5 }) }, check, { runs: 8 });
  });

  test("points its normals out of touching balls", async (device) => {
    const centres = [
      [6, 6, 6],
      [6, 6, 15],
    ];
    const labels = fromPoints(
      [13, 13, 22],
      "int32",
      (point) => 1 + centres.findIndex((centre) => distance(point, centre) <= 5.2),
    );
    const { vertices, normals, vertexLabels } = await meshesOf(device, labels);
    assert.deepEqual([...new Set(vertexLabels)], [1, 2]);
    const cosines = vertices.map((vertex, row) => {
      const outwards = minus(vertex, centres[vertexLabels[row] - 1]);
      return dot(normals[row], outwards) / Math.hypot(...outwards);
    });
    // A mask's normals follow its staircase, so only their mean is close.
    assert.ok(cosines.every((cosine) => cosine > 0));
    assertNear(cosines.reduce((sum, cosine) => sum + cosine) / cosines.length, 1, 0.1);
  });

  test("makes an octahedron of each of 100,000 one-voxel labels", { large: true }, async (device) => {
    const labels = fromIndices([40, 50, 50], "int32", (index) => 7 * (100_000 - index));
    const { labels: ids, faces, faceOffsets } = await labelMeshes(device.array(labels));
    assert.deepEqual(await ids.read(), labels.data.toReversed());
    assert.ok((await faceOffsets.read()).every((offset, row) => offset === 8 * row));
    const corners = await faces.read();
    assert.ok(corners.every((vertex, place) => vertex === corners[place % 24] + 6 * Math.floor(place / 24)));
  });

  test("gives no meshes without labels, or for one that is absent", async (device) => {
    const none = { ...EMPTY, labels: [], vertexOffsets: [0], faceOffsets: [0], vertexLabels: [] };
    assert.deepEqual(await meshesOf(device, filled([3, 4, 5], "int32", 0)), none);
    assert.deepEqual(await meshesOf(device, filled([0, 4, 5], "int32", 0)), none);
    assert.deepEqual(await meshesOf(device, filled([3, 4, 5], "int32", 1), { label: 2 }), none);
  });

  const valid = { labels: uniformNoise([3, 4, 5], { seed: 1, dtype: "int32", high: 3 }) };
  const call = async ({ labels, ...options }) => disposeOfAll(await labelMeshes(labels, options));
  test("leaves no trace", (device) =>
    assertLeavesNoTrace(device, valid, (arrays) => call(arrays).then(() => device.synchronize())));
  testBadInput(test, {
    operation: "labelMeshes",
    call,
    valid,
    invalid: {
      labels: [filled([4, 5], "int32", 1), filled([2, 2, 2], "float32", 1), filled([2, 2, 2], "int32", -1)],
      label: [0, 1.5],
      spacing: [-1],
    },
  });
});
