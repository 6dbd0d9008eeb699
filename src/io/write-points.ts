import type { TypedArray } from "../dtype.js";
import { describeValue } from "../errors.js";
import { checkOptionNames } from "./arguments.js";
import { type Attributes, GeometryChecker, type Layout } from "./geometry.js";
import { encodePly } from "./ply/write.js";
import { type WriteOptions, writeFile } from "./write-file.js";

export interface WritablePoints {
  /** x, y and z of each point in turn, unless `axes` says otherwise. */
  positions: TypedArray;
  /** If it is given, it must be the number of points. */
  count?: number;
  /** One value for each point, by name. */
  attributes?: Attributes;
}

export interface WritePointsOptions extends Layout, WriteOptions {}

/** The bytes of a point file in pieces, in the format that the extension of `name` stands for. Bad input throws at once. */
function encodePoints(name: string, points: WritablePoints, layout: Layout): Iterable<Uint8Array> {
  const check = new GeometryChecker("writePoints", layout);
  if (!/\.ply$/i.test(name)) check.refuse("path", "a name that ends in .ply", describeValue(name));
  if (!points?.positions) check.refuse("points", "an object with `positions`", describeValue(points));
  const geometry = check.points("positions", points.positions);
  const { count = geometry.count } = points;
  if (count !== geometry.count) check.refuse("count", `${geometry.count}, like the positions`, describeValue(count));
  return encodePly(check.withAttributes(geometry, points.attributes));
}

/**
 * Writes a point cloud as binary PLY. The positions are on the host and in x, y, z order, as in the file: for those of
 * `surfacePoints`, pass `axes: "zyx"` and the image's `spacing`. float64 stays float64, and attributes keep their
 * types. The file appears whole or not at all. Leave the arrays unchanged until then.
 *
 * @example
 * await writePoints("surface.ply", { positions, attributes: { label } }, { axes: "zyx", spacing: [2, 0.5, 0.5] });
 */
export async function writePoints(
  path: string | URL,
  points: WritablePoints,
  options: WritePointsOptions = {},
): Promise<void> {
  checkOptionNames("writePoints", options, ["axes", "spacing", "overwrite"]);
  await writeFile("writePoints", path, options, (name) => encodePoints(name, points, options));
}
