import { ArgumentError, describeValue } from "../errors.js";
import { checkOptionNames, oneOf } from "./arguments.js";
import { type CheckedCloud, checkCloud, gridOf, type WritablePoints } from "./checked-cloud.js";
import { GeometryChecker, type Layout } from "./geometry.js";
import { encodeLas } from "./las/write.js";
import { encodeNpyPoints } from "./npy/write-points.js";
import { encodePcd } from "./pcd/write.js";
import { encodePly } from "./ply/write.js";
import { encodeCsvPoints, encodeXyz } from "./text/write.js";
import { type WriteOptions, writeFile } from "./write-file.js";

/** How a PLY or PCD file stores its values. "binary" is little-endian. */
export type PointEncoding = "binary" | "binary-big-endian" | "binary-compressed" | "ascii";

/** How the positions are laid out, and how they are stored. */
export interface WritePointsOptions extends Layout, WriteOptions {
  /** For PLY and PCD, "binary" by default or "ascii". PLY also takes "binary-big-endian", PCD "binary-compressed". */
  encoding?: PointEncoding;
}

/** What only some formats have a place for. */
type Extra = "elements" | "grid" | "viewpoint" | "texts" | "records";

interface Format {
  extensions: string[];
  /** The first is the default. */
  encodings: PointEncoding[];
  holds: Extra[];
  /** Throws at once for bad input and adds to `losses` at once, but makes the pieces only as they are asked for. */
  encode(cloud: CheckedCloud, encoding: PointEncoding, losses: string[]): Iterable<Uint8Array>;
}

const FORMATS: Format[] = [
  { extensions: [".ply"], encodings: ["binary", "binary-big-endian", "ascii"], holds: ["elements"], encode: encodePly },
  {
    extensions: [".pcd"],
    encodings: ["binary", "binary-compressed", "ascii"],
    holds: ["grid", "viewpoint"],
    encode: encodePcd,
  },
  { extensions: [".las"], encodings: ["binary"], holds: ["records"], encode: encodeLas },
  { extensions: [".npy"], encodings: ["binary"], holds: [], encode: encodeNpyPoints },
  { extensions: [".xyz", ".txt", ".asc"], encodings: ["ascii"], holds: ["texts"], encode: encodeXyz },
  { extensions: [".csv"], encodings: ["ascii"], holds: ["texts"], encode: encodeCsvPoints },
];

function extensionOf(path: string): string {
  return /\.\w+$/.exec(path)?.[0].toLowerCase() ?? "";
}

export function isPointsPath(path: string): boolean {
  return FORMATS.some(({ extensions }) => extensions.includes(extensionOf(path)));
}

function formatFor(path: string, encoding?: PointEncoding): Format {
  const extension = extensionOf(path);
  const format = FORMATS.find(({ extensions }) => extensions.includes(extension));
  if (!format) {
    throw new ArgumentError("writePoints", {
      argument: "path",
      expected: `a name that ends in ${oneOf(FORMATS.flatMap(({ extensions }) => extensions))}`,
      received: describeValue(path),
      remedy: extension === ".laz" ? "LAZ can only be read. Write .las instead." : undefined,
    });
  }
  if (encoding !== undefined && !format.encodings.includes(encoding)) {
    const expected = `${oneOf(format.encodings.map(describeValue))} for ${extension}`;
    throw new ArgumentError("writePoints", { argument: "encoding", expected, received: describeValue(encoding) });
  }
  return format;
}

function describeExtras(cloud: CheckedCloud): Record<Extra, string[]> {
  const { viewpoint, texts = {}, las } = cloud.header;
  const grid = gridOf(cloud);
  const hasColumn = (name: string): boolean => cloud.columns.some((column) => column.name === name);
  const describeRecord = (userId: string): string =>
    userId === "LASF_Projection" ? "the coordinate system" : "the LAS records";
  return {
    elements: cloud.elements.map(({ name }) => (name === "face" ? "the faces" : `the ${name} element`)),
    grid: grid && !grid.includes(1) ? [`the ${grid.join(" x ")} grid`] : [],
    viewpoint: viewpoint?.some((value, place) => value !== (place === 3 ? 1 : 0)) ? ["the viewpoint"] : [],
    texts: Object.keys(texts)
      .filter(hasColumn)
      .map((name) => `the text of ${name} (written as numbers)`),
    records: Array.isArray(las?.records)
      ? [...new Set(las.records.map((record) => describeRecord(record?.userId)))]
      : [],
  };
}

function encodePoints(
  path: string,
  points: WritablePoints,
  options: WritePointsOptions,
): { pieces: Iterable<Uint8Array>; losses: string[] } {
  const check = new GeometryChecker("writePoints", options);
  const { encodings, holds, encode } = formatFor(path, options.encoding);
  const cloud = checkCloud(check, points);
  const losses = Object.entries(describeExtras(cloud)).flatMap(([extra, found]) =>
    holds.includes(extra as Extra) ? [] : found,
  );
  return { pieces: encode(cloud, options.encoding ?? encodings[0], losses), losses };
}

/** Throws the `ArgumentError` that `writePoints` would for this extension and encoding. */
export function checkPointsPath(path: string, encoding?: PointEncoding): void {
  formatFor(path, encoding);
}

/** What of `points` the format of `path` cannot hold, as phrases such as "the faces". */
export function listPointLosses(path: string, points: WritablePoints): string[] {
  return encodePoints(path, points, {}).losses;
}

/**
 * Writes a point cloud as PLY, PCD, LAS, .npy, XYZ or CSV, by the extension of `path`. What the format has no place for,
 * such as faces outside PLY, is left out. The positions are on the host and in x, y, z order, as in the file: for those
 * of `surfacePoints`, pass `axes: "zyx"` and the image's `spacing`. float64 stays float64. The file appears whole or not
 * at all. Leave the arrays unchanged until then.
 *
 * @example
 * await writePoints("moved.pcd", { ...cloud, positions }, { encoding: "binary-compressed" });
 * await writePoints("surface.ply", { positions, attributes: { label } }, { axes: "zyx", spacing: [2, 0.5, 0.5] });
 */
export async function writePoints(
  path: string | URL,
  points: WritablePoints,
  options: WritePointsOptions = {},
): Promise<void> {
  checkOptionNames("writePoints", options, ["axes", "spacing", "overwrite", "encoding"]);
  await writeFile("writePoints", path, options, (name) => encodePoints(name, points, options).pieces);
}
