// Measures of a host mesh: { vertices, faces, normals }, each a list of rows.
import assert from "node:assert/strict";

export const minus = (a, b) => a.map((at, axis) => at - b[axis]);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

function sumOverTriangles({ vertices, faces }, measure) {
  return faces.reduce((sum, face) => sum + measure(...face.map((vertex) => vertices[vertex])), 0);
}

export const areaOf = (mesh) => sumOverTriangles(mesh, (a, b, c) => Math.hypot(...cross(minus(b, a), minus(c, a))) / 2);

/** For rows of x, y and z: positive if the triangles are anticlockwise from outside. */
export const volumeOf = (mesh) => sumOverTriangles(mesh, (a, b, c) => dot(a, cross(b, c)) / 6);

/** Of a closed mesh. */
export const eulerCharacteristic = ({ vertices, faces }) => vertices.length - faces.length / 2;

/** Every vertex is used, and every side occurs once each way, but for those between vertices that `mayBeOpen`. */
export function assertWatertight({ vertices, faces }, mayBeOpen = () => false) {
  const sides = faces.flatMap((face) => face.map((from, corner) => [from, face[(corner + 1) % 3]]));
  const keys = new Set(sides.map(([from, to]) => from * vertices.length + to));
  assert.equal(keys.size, sides.length, "a side occurs twice in one direction");
  const isOpen = ([from, to]) => !keys.has(to * vertices.length + from) && !mayBeOpen(vertices[from], vertices[to]);
  assert.equal(sides.find(isOpen), undefined);
  assert.equal(new Set(faces.flat()).size, vertices.length);
}
