/** All that `writePoints` is given, checked and in the form that the encoders take. */
import { dtypeOf, type TypedArray } from "../dtype.js";
import { describeValue } from "../errors.js";
import { type Column, columnOf, convertValues, type ListColumn } from "./columns.js";
import type { Attributes, Geometry, GeometryChecker } from "./geometry.js";
import type { Faces, PlyElement, PlyLists, PointHeader } from "./point-cloud.js";

/** A `PointCloud` of which only the positions are required. */
export interface WritablePoints {
  /** x, y and z of each point in turn, unless `axes` says otherwise. */
  positions: TypedArray;
  /** If it is given, it must be the number of points. */
  count?: number;
  /** By name, one value for each point in turn, or the same number of values for each. */
  attributes?: Attributes;
  /** Polygons, or three indices for each triangle. */
  faces?: Faces | TypedArray;
  /** Further tables by name, such as edges. Only PLY has a place for them. */
  elements?: Readonly<Record<string, PlyElement>>;
  /** Each format keeps those parts of it that it has a place for. */
  header?: PointHeader;
}

export interface Table {
  readonly name: string;
  readonly count: number;
  readonly columns: readonly (Column | ListColumn)[];
}

export interface CheckedCloud extends Geometry {
  /** The faces come first, as "face". */
  readonly elements: readonly Table[];
  readonly header: PointHeader;
}

const CORNERS = "vertex_indices";

export function checkCloud(check: GeometryChecker, points: WritablePoints): CheckedCloud {
  if (!points?.positions) {
    const remedy = "For an array on a device, pass { positions: await array.read() }.";
    check.refuse("points", "an object with `positions`", describeValue(points), remedy);
  }
  const geometry = check.points("positions", points.positions);
  const { count = geometry.count, faces, elements = {}, header = {} } = points;
  if (count !== geometry.count) check.refuse("count", `${geometry.count}, like the positions`, describeValue(count));

  const tables: Table[] = check.entries("elements", elements).map(([name, element]) => {
    const argument = `elements.${name}`;
    if (!(Number.isSafeInteger(element?.count) && element.count >= 0) || (name === "vertex" && element.count !== count))
      check.refuse(`${argument}.count`, name === "vertex" ? `${count}` : "a count", describeValue(element?.count));
    if (name === "face" && faces) check.refuse(argument, "left out beside `faces`", describeValue(element));
    return { name, count: element.count, columns: checkProperties(check, argument, element) };
  });
  if (faces) tables.unshift(faceTable(check, faces, count));
  checkHeader(check, header);
  return { ...check.withAttributes(geometry, points.attributes), elements: tables, header };
}

export function triangleTable(indices: TypedArray): Table {
  return { name: "face", count: indices.length / 3, columns: [columnOf(CORNERS, convertValues(indices, "int32"), 3)] };
}

function faceTable(check: GeometryChecker, faces: Faces | TypedArray, points: number): Table {
  if (ArrayBuffer.isView(faces)) return triangleTable(check.faces(faces, points));
  const { offsets, properties = {} } = faces;
  const values = convertValues(check.faces(faces.indices, points, 1), "int32");
  const count = offsets?.length - 1;
  const corners = checkLists(check, "faces", CORNERS, { values, offsets }, count);
  return { name: "face", count, columns: [corners, ...checkProperties(check, "faces", { count, properties })] };
}

function checkProperties(check: GeometryChecker, owner: string, { count, properties }: PlyElement): Table["columns"] {
  return check.entries(`${owner}.properties`, properties).map(([name, property]) => {
    const argument = `${owner}.properties.${name}`;
    return (property as PlyLists)?.offsets
      ? checkLists(check, argument, name, property as PlyLists, count)
      : check.column(argument, name, property as TypedArray, count);
  });
}

function checkLists(
  check: GeometryChecker,
  argument: string,
  name: string,
  lists: PlyLists,
  count: number,
): ListColumn {
  const { values, offsets } = lists;
  const dtype = dtypeOf(values);
  if (!dtype) check.refuse(`${argument}.values`, "a typed array on the host", describeValue(values));
  const isValid =
    dtypeOf(offsets) === "int32" &&
    offsets.length === count + 1 &&
    offsets[count] === values.length &&
    offsets.every((offset, row) => (row === 0 ? offset === 0 : offset >= offsets[row - 1]));
  if (!isValid) {
    const expected = `an Int32Array that rises from 0 to ${values.length}, with a value for each row and one more`;
    check.refuse(`${argument}.offsets`, expected, describeValue(offsets));
  }
  return { name, dtype, values, offsets };
}

function checkHeader(check: GeometryChecker, header: PointHeader): void {
  check.entries("header", header as Record<string, unknown>);
  const { comments = [], objectInfo = [], viewpoint, texts = {} } = header;
  const textLists = check.entries("header.texts", texts).map(([name, list]) => [`texts.${name}`, list] as const);
  for (const [name, list] of [...Object.entries({ comments, objectInfo }), ...textLists]) {
    if (!Array.isArray(list) || list.some((text) => typeof text !== "string"))
      check.refuse(`header.${name}`, "a list of strings", describeValue(list));
  }
  if (viewpoint !== undefined && !areFinite(viewpoint, 7))
    check.refuse("header.viewpoint", "a list of 7 numbers", describeValue(viewpoint));
}

export function areFinite(list: unknown, length: number): list is number[] {
  return Array.isArray(list) && list.length === length && [...list].every(Number.isFinite);
}

/** The grid of an organised cloud, unless points have been added or removed since. */
export function gridOf({ count, header: { width = 0, height = 0 } }: CheckedCloud): [number, number] | undefined {
  const isWhole = [width, height].every((side) => Number.isInteger(side) && side > 0);
  return isWhole && width * height === count ? [width, height] : undefined;
}

/** A line break would end a comment, and the rest would be taken for part of the header. */
export function singleLines(texts: readonly string[] = []): string[] {
  return texts.flatMap((text) => text.split(/\r\n?|\n/));
}
