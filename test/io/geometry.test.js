import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openDevice } from "voxkiln";
import { marchingCubes } from "voxkiln/image";
import { writeMesh, writePoints } from "voxkiln/io";
import { assertNear } from "../support/assertions.js";
import { filled } from "../support/host-arrays.js";
import { assertWatertight, cross, dot, minus, volumeOf } from "../support/meshes.js";
import { temporaryFolder } from "../support/temporary-folder.js";

const PLY_TYPES = {
  char: ["readInt8", 1],
  uchar: ["readUInt8", 1],
  short: ["readInt16LE", 2],
  ushort: ["readUInt16LE", 2],
  int: ["readInt32LE", 4],
  uint: ["readUInt32LE", 4],
  float: ["readFloatLE", 4],
  double: ["readDoubleLE", 8],
};

/** Each element as a list of rows, and the declarations of all properties. */
function parsePly(bytes) {
  let offset = bytes.indexOf("end_header\n") + 11;
  const [start, ...elements] = bytes.toString("ascii", 0, offset - 12).split("\nelement ");
  assert.equal(start, "ply\nformat binary_little_endian 1.0");
  const next = (type) => {
    const [read, size] = PLY_TYPES[type];
    offset += size;
    return bytes[read](offset - size);
  };
  const readProperty = ([type, lengthType, itemType]) =>
    type === "list" ? Array.from({ length: next(lengthType) }, () => next(itemType)) : next(type);
  const file = { properties: [] };
  for (const element of elements) {
    const [title, ...properties] = element.split("\nproperty ");
    const [name, length] = title.split(" ");
    file.properties.push(...properties);
    file[name] = Array.from({ length }, () => properties.flatMap((property) => readProperty(property.split(" "))));
  }
  assert.equal(offset, bytes.length);
  return file;
}

/** Each facet as its normal and its corners. */
function parseStl(bytes) {
  assert.notEqual(bytes.toString("ascii", 0, 5), "solid");
  const length = bytes.readUInt32LE(80);
  assert.equal(bytes.length, 84 + 50 * length);
  const vectorAt = (offset) => [0, 4, 8].map((part) => bytes.readFloatLE(offset + part));
  return Array.from({ length }, (_, facet) => [0, 12, 24, 36].map((part) => vectorAt(84 + 50 * facet + part)));
}

async function written(t, write, name, ...rest) {
  const path = join(temporaryFolder(t), name);
  await write(path, ...rest);
  return readFileSync(path);
}

const TRIANGLE = { vertices: Float32Array.of(0, 0, 0, 1, 0, 0, 0, 2, 0), faces: Int32Array.of(0, 1, 2) };

test("a mesh from marchingCubes faces outwards in both formats", async (t) => {
  const device = (await openDevice("cpu")).scope();
  t.after(() => device.dispose());
  const arrays = await marchingCubes(device.array(filled([1, 1, 1], "float32", 1)), { level: 0, closed: true });
  const mesh = {};
  for (const [name, array] of Object.entries(arrays)) mesh[name] = await array.read();
  const folder = temporaryFolder(t);
  for (const name of ["a.ply", "a.STL"]) await writeMesh(join(folder, name), mesh, { axes: "zyx", spacing: [6, 4, 2] });

  const { vertex, face, properties } = parsePly(readFileSync(join(folder, "a.ply")));
  assert.deepEqual(properties, [
    ...["x", "y", "z", "nx", "ny", "nz"].map((name) => `float ${name}`),
    "list uchar int vertex_indices",
  ]);
  const read = { vertices: vertex.map((row) => row.slice(0, 3)), faces: face };
  assertWatertight(read);
  assertNear(volumeOf(read), 8, 1e-6);
  for (const row of vertex) assertNear(dot(row, row.slice(3)), 1 + row.findIndex(Boolean), 1e-6);

  const facets = parseStl(readFileSync(join(folder, "a.STL")));
  assert.deepEqual(
    facets.map((facet) => facet.slice(1)),
    face.map((corners) => corners.map((corner) => read.vertices[corner])),
  );
  for (const [normal, a, b, c] of facets) {
    const area = cross(minus(b, a), minus(c, a));
    assertNear(dot(normal, area) / Math.hypot(...area), 1, 1e-6);
  }
});

test("spacing tilts the normals, which come before the attributes", async (t) => {
  const mesh = {
    ...TRIANGLE,
    normals: new Float32Array(9).fill(3 ** -0.5),
    attributes: { label: Int32Array.of(7, 8, 9) },
  };
  const { vertex } = parsePly(await written(t, writeMesh, "a.ply", mesh, { spacing: [2, 1, 1] }));
  assert.deepEqual(vertex[1], [2, 0, 0, 1 / 3, 2 / 3, 2 / 3, 8].map(Math.fround));
});

test("a facet without area has a normal of 0", async (t) => {
  const [[normal]] = parseStl(await written(t, writeMesh, "a.stl", { ...TRIANGLE, faces: Uint16Array.of(0, 0, 1) }));
  assert.deepEqual(normal, [0, 0, 0]);
});

test("points keep float64, and attributes their types", async (t) => {
  const path = join(temporaryFolder(t), "a.ply");
  const classes = [Int8Array, Uint8Array, Int16Array, Uint16Array, Int32Array, Uint32Array, Float32Array, Float64Array];
  const attributes = Object.fromEntries(classes.map((Class) => [Class.name, Class.of(-185284129)]));
  await writePoints(path, { positions: Float64Array.of(5000000.123, 2, 3), count: 1, attributes });
  const { vertex, face, properties } = parsePly(readFileSync(path));
  assert.deepEqual(
    [vertex, face],
    [[[5000000.123, 2, 3, ...Object.values(attributes).map(([value]) => value)]], undefined],
  );
  assert.deepEqual(
    properties.slice(3),
    Object.keys(PLY_TYPES).map((type, place) => `${type} ${classes[place].name}`),
  );
  await assert.rejects(writePoints(path, { positions: TRIANGLE.vertices }, { overwrite: false }), {
    name: "FileError",
  });
});

test("voxel positions are reversed, scaled and never rounded", async (t) => {
  const rowsFor = async (values, layout) =>
    parsePly(await written(t, writePoints, "a.ply", { positions: Int32Array.from(values) }, layout)).vertex;
  assert.deepEqual(await rowsFor([1, 2, 3], { axes: "zyx", spacing: [5, 1, 0.5] }), [[1.5, 2, 5]]);
  assert.deepEqual(await rowsFor([1, 2, 3, 4], { axes: "yx" }), [
    [2, 1, 0],
    [4, 3, 0],
  ]);
  assert.deepEqual(await rowsFor([2 ** 24 + 1, 0, 0]), [[2 ** 24 + 1, 0, 0]]);
});

test("empty meshes and those of several pieces arrive whole", async (t) => {
  for (const length of [0, 90_000]) {
    const vertices = Float32Array.from({ length: 3 * length }, (_, place) => place);
    const mesh = { vertices, faces: Int32Array.from(vertices, (place) => (7 * place) % length) };
    const { vertex, face } = parsePly(await written(t, writeMesh, "a.ply", mesh));
    assert.deepEqual([Float32Array.from(vertex.flat()), Int32Array.from(face.flat())], [vertices, mesh.faces]);
    assert.deepEqual(parseStl(await written(t, writeMesh, "a.stl", mesh)).at(-1)?.[3], vertex[mesh.faces.at(-1)]);
  }
});

test("names the argument that is wrong, and writes nothing", async (t) => {
  const folder = temporaryFolder(t);
  const [positions, three] = [TRIANGLE.vertices, new Int32Array(3)];
  for (const [argument, write, name, data, options] of [
    ["path", writeMesh, "a.obj", TRIANGLE],
    ["mesh", writeMesh, "a.ply", null],
    ["vertices", writeMesh, "a.ply", { ...TRIANGLE, vertices: new Float32Array(8) }],
    ["faces", writeMesh, "a.stl", { ...TRIANGLE, faces: Int32Array.of(0, 1, 3) }],
    ["faces", writeMesh, "a.stl", { ...TRIANGLE, faces: Float32Array.of(0, 1, 2) }],
    ["normals", writeMesh, "a.ply", { ...TRIANGLE, normals: three }],
    ["attributes", writeMesh, "a.ply", { ...TRIANGLE, normals: positions, attributes: { nx: three } }],
    ["axes", writeMesh, "a.ply", TRIANGLE, { axes: "yxz" }],
    ["options", writeMesh, "a.ply", TRIANGLE, { force: true }],
    ["path", writePoints, "a.stl", { positions }],
    ["points", writePoints, "a.ply", positions],
    ["positions", writePoints, "a.ply", { positions: [1, 2, 3] }],
    ["count", writePoints, "a.ply", { positions, count: 9 }],
    ["attributes", writePoints, "a.ply", { positions, attributes: three }],
    ["attributes", writePoints, "a.ply", { positions, attributes: { x: three } }],
    ["attributes.id", writePoints, "a.ply", { positions, attributes: { id: [1, 2, 3] } }],
    ["attributes.id", writePoints, "a.ply", { positions, attributes: { id: new Int32Array(2) } }],
    ["spacing", writePoints, "a.ply", { positions }, { spacing: [1, 0, 1] }],
  ]) {
    await assert.rejects(write(join(folder, name), data, options), { name: "ArgumentError", argument });
  }
  assert.deepEqual(readdirSync(folder), []);
});
