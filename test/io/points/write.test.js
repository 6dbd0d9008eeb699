import assert from "node:assert/strict";
import { test } from "node:test";
import { readPoints } from "voxkiln/io";
import { checkPointsPath, listPointLosses } from "../../../dist/io/write-points.js";
import { FIXTURES, fixturePath, listed, readText, roundTrip, surveyCloud, TARGETS, written } from "./support.js";

function assertSamePositions(actual, expected, tolerance) {
  assert.equal(actual.length, expected.length);
  const place = expected.findIndex(
    (value, at) => !(Object.is(value, actual[at]) || Math.abs(value - actual[at]) <= tolerance),
  );
  assert.equal(place, -1, `${expected[place]} became ${actual[place]}`);
}

for (const [name, options] of TARGETS) {
  test(`${name} keeps millimetres, missing points and all attributes`, async (t) => {
    for (const count of [0, 1, 30_000]) {
      const cloud = surveyCloud(count);
      const { positions, attributes } = await roundTrip(t, name, cloud, options);
      assertSamePositions(positions, cloud.positions, name.endsWith("las") ? 1e-9 : 0);
      for (const [attribute, values] of Object.entries(cloud.attributes)) {
        // Text has no types, and PCD's normals take that of the positions.
        const isRetyped = /xyz|csv/.test(name) || (name.endsWith("pcd") && /^n[xyz]$/.test(attribute));
        const found = isRetyped ? values.constructor.from(attributes[attribute]) : attributes[attribute];
        assert.deepEqual(found, values, attribute);
      }
    }
    assert.deepEqual(listPointLosses(name, surveyCloud(3)), []);
  });
}

test("each fixture comes back from its own format as it was", async (t) => {
  for (const name of Object.keys(FIXTURES).filter((each) => each !== "grid.npy")) {
    const cloud = await readPoints(fixturePath(name));
    const extension = name.slice(-4).replace("laz", "las");
    for (const [target, options] of TARGETS.filter(([each]) => each.endsWith(extension))) {
      assert.deepEqual(listed(await roundTrip(t, target, cloud, options)), listed(cloud), `${name} as ${target}`);
    }
  }
});

test("PLY keeps long polygons, lists of any length and plain triangles", async (t) => {
  const positions = new Float32Array(9);
  const cloud = {
    positions,
    count: 3,
    attributes: {},
    faces: { indices: Int32Array.from({ length: 303 }, (_, at) => at % 3), offsets: Int32Array.of(0, 3, 303) },
    elements: {
      vertex: {
        count: 3,
        properties: { seen: { values: Uint16Array.of(1, 2, 300), offsets: Int32Array.of(0, 0, 1, 3) } },
      },
    },
  };
  for (const [name, options] of TARGETS.slice(0, 3)) assert.deepEqual(await roundTrip(t, name, cloud, options), cloud);
  const { faces } = await roundTrip(t, "a.ply", { positions, faces: Uint8Array.of(2, 1, 0) });
  assert.deepEqual(faces, { indices: Int32Array.of(2, 1, 0), offsets: Int32Array.of(0, 3) });
});

test("a grid is written only while it fits, and a comment cannot end the header", async (t) => {
  const header = { width: 3, height: 2, viewpoint: [1, 2, 3, 0, 1, 0, 0], comments: ["one\nend_header\nDATA ascii"] };
  const comments = ["one", "end_header", "DATA ascii"];
  const headerAfter = async (name, count) =>
    (await roundTrip(t, name, { positions: new Float32Array(3 * count), header })).header;
  assert.deepEqual(await headerAfter("a.pcd", 6), { ...header, comments });
  assert.deepEqual(await headerAfter("a.pcd", 5), { ...header, comments, width: 5, height: 1 });
  for (const name of ["a.ply", "a.xyz"]) assert.deepEqual(await headerAfter(name, 5), { comments });
});

test("LAS keeps its grid and records while it can, and never trusts them", async (t) => {
  const cloud = await readPoints(fixturePath("format-1.las"));
  for (const [move, scale] of [
    [(value) => value + 1, [0.001, 0.001, 0.01]],
    [(value) => value + 0.003, [0.001, 0.001, 0.001]],
    [(value) => value - 4e7, [0.001, 0.001, 0.01]],
  ]) {
    const positions = cloud.positions.slice(0, 6).map(move);
    const bytes = await written(t, "a.las", { positions, header: cloud.header });
    const found = await readPoints(bytes);
    assertSamePositions(found.positions, positions, 1e-7);
    assert.deepEqual([found.header.las.scale, found.header.las.records], [scale, cloud.header.las.records]);
    assert.equal(bytes.readDoubleLE(179), Math.max(found.positions[0], found.positions[3]));
  }
});

test("LAS takes each version, and a point format with colours when there are some", async (t) => {
  const { positions, attributes } = surveyCloud(1);
  for (const [version, plain, coloured] of [
    ["1.0", "1.0 0", "1.2 2"],
    ["1.3", "1.3 0", "1.3 2"],
    [undefined, "1.4 6", "1.4 7"],
  ]) {
    const formatOf = async (cloud) => {
      const found = await roundTrip(t, "a.las", { ...cloud, header: { las: { version } } });
      assertSamePositions(found.positions, positions, 1e-9);
      return `${found.header.las.version} ${found.header.las.pointFormat}`;
    };
    assert.deepEqual([await formatOf({ positions }), await formatOf({ positions, attributes })], [plain, coloured]);
  }
});

test("LAS keeps values that its own fields are too small for", async (t) => {
  const colours = Object.fromEntries(["red", "green", "blue"].map((name) => [name, Float32Array.of(0.25)]));
  const given = { ...colours, classification: Int32Array.of(-300), return_number: Uint8Array.of(99) };
  const { attributes } = await roundTrip(t, "a.las", { positions: new Float32Array(3), attributes: given });
  assert.deepEqual(attributes, { ...attributes, ...given });
});

test("lists what a format cannot hold", async () => {
  const lossesOf = async (name, target) => listPointLosses(target, await readPoints(fixturePath(name)));
  assert.deepEqual(await lossesOf("mesh-ascii.ply", "a.ply"), []);
  assert.deepEqual(await lossesOf("mesh-ascii.ply", "a.pcd"), ["the faces", "the edge element"]);
  assert.deepEqual(await lossesOf("grid.npy", "a.csv"), ["the 3 x 2 grid"]);
  assert.deepEqual(await lossesOf("extra.las", "a.ply"), [
    "the coordinate system",
    "the LAS records",
    'the name "pulse width" (written as pulse_width)',
    "the last digits of serial",
  ]);
  assert.deepEqual(listPointLosses("a.las", await readText("x,y,z,kind\n0,0,0,oak\n10000000.001,0,0,elm")), [
    "the text of kind (written as numbers)",
    "digits of the positions below 0.01",
  ]);
});

test("names the argument that is wrong", async (t) => {
  checkPointsPath("folder.laz/SCAN.PCD", "binary-compressed");
  assert.throws(() => checkPointsPath("a.laz"), { argument: "path", message: /Write \.las instead/ });
  const positions = new Float32Array(9);
  const faces = { indices: Int32Array.of(0, 1, 2), offsets: Int32Array.of(0, 3) };
  for (const [argument, name, cloud, options] of [
    ["encoding", "a.ply", {}, { encoding: "binary-compressed" }],
    ["encoding", "a.csv", {}, { encoding: "binary" }],
    ["faces", "a.ply", { faces: { ...faces, indices: Int32Array.of(0, 1, 3) } }],
    ["faces.offsets", "a.ply", { faces: { ...faces, offsets: Int32Array.of(0, 4) } }],
    ["faces.offsets", "a.ply", { faces: { indices: faces.indices } }],
    [
      "elements.edge.properties.from",
      "a.ply",
      { elements: { edge: { count: 2, properties: { from: faces.indices } } } },
    ],
    ["elements.vertex.count", "a.ply", { elements: { vertex: { count: 2, properties: {} } } }],
    ["header.comments", "a.ply", { header: { comments: "one" } }],
    ["header.viewpoint", "a.pcd", { header: { viewpoint: [0, 0, 0] } }],
    ["header.las.scale", "a.las", { header: { las: { scale: [1, 0, 1] } } }],
  ]) {
    await assert.rejects(written(t, name, { positions, ...cloud }, options), { name: "ArgumentError", argument });
  }
});
