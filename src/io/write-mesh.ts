import type { TypedArray } from "../dtype.js";
import { describeValue } from "../errors.js";
import { checkOptionNames } from "./arguments.js";
import { triangleTable } from "./checked-cloud.js";
import { type Attributes, GeometryChecker, type Layout } from "./geometry.js";
import { encodePly } from "./ply/write.js";
import { encodeStl } from "./stl/write.js";
import { type WriteOptions, writeFile } from "./write-file.js";

/** A triangle mesh in ordinary memory. */
export interface WritableMesh {
  /** x, y and z of each vertex in turn, unless `axes` says otherwise. */
  vertices: TypedArray;
  /** Three vertices for each triangle, anticlockwise from outside in x, y, z. */
  faces: TypedArray;
  /** Laid out like `vertices`. */
  normals?: TypedArray;
  /** One value for each vertex, by name. */
  attributes?: Attributes;
}

/** How the vertices are laid out, and whether a file may be replaced. */
export interface WriteMeshOptions extends Layout, WriteOptions {}

/** The bytes of a mesh file in pieces, in the format that the extension of `name` stands for. Bad input throws at once. */
function encodeMesh(name: string, mesh: WritableMesh, layout: Layout): Iterable<Uint8Array> {
  const check: GeometryChecker = new GeometryChecker("writeMesh", layout);
  if (!/\.(ply|stl)$/i.test(name)) check.refuse("path", "a name that ends in .ply or .stl", describeValue(name));
  if (!mesh?.vertices) check.refuse("mesh", "an object with `vertices` and `faces`", describeValue(mesh));
  const { count, columns } = check.points("vertices", mesh.vertices);
  const normals = mesh.normals === undefined ? [] : check.normals(mesh.normals, count);
  const faces = check.faces(mesh.faces, count);
  const geometry = check.withAttributes({ count, columns: [...columns, ...normals] }, mesh.attributes);
  if (/\.stl$/i.test(name)) return encodeStl(geometry, faces);
  return encodePly({ ...geometry, elements: [triangleTable(faces)], header: {} }, "binary", []);
}

/**
 * Writes a triangle mesh as binary PLY or STL, by the extension of `path`. The arrays are on the host and in x, y, z
 * order, as in the file: for those of `marchingCubes`, pass `axes: "zyx"`. STL is float32, and has no place for the
 * vertices' normals or attributes. The file appears whole or not at all. Leave the arrays unchanged until then.
 *
 * @example
 * await writeMesh("cell.ply", { vertices: await vertices.read(), faces: await faces.read() }, { axes: "zyx" });
 */
export async function writeMesh(path: string | URL, mesh: WritableMesh, options: WriteMeshOptions = {}): Promise<void> {
  checkOptionNames("writeMesh", options, ["axes", "spacing", "overwrite"]);
  await writeFile("writeMesh", path, options, (name) => encodeMesh(name, mesh, options));
}
