import { bytesOf, isFloat } from "../../dtype.js";
import { ArgumentError, describeBytes } from "../../errors.js";
import { byteWindows } from "../byte-source.js";
import type { CheckedCloud } from "../checked-cloud.js";
import { asciiName, NORMALS, respell } from "../column-names.js";
import { type Column, columnOf, convertValues, rowBytes } from "../columns.js";
import { encodeColumns } from "../records.js";
import { encodeLines, encodeTextRows, numberWriter } from "../text/encode-rows.js";
import { packColours } from "./colours.js";
import { pcdHeaderLines } from "./header.js";
import { compressLzf } from "./lzf.js";

/** The sizes are 32-bit, and data that does not compress grows by a 32nd. */
const MOST_COMPRESSED_BYTES = 4e9;

export function encodePcd(cloud: CheckedCloud, encoding: string, losses: string[]): Iterable<Uint8Array> {
  const columns = respell(withPclNormals(cloud.columns), losses, fieldName);
  const bytes = cloud.count * rowBytes(columns);
  if (encoding === "binary-compressed" && bytes > MOST_COMPRESSED_BYTES) {
    const expected = `"binary" or "ascii" for ${describeBytes(bytes)} of points`;
    throw new ArgumentError("writePoints", { argument: "encoding", expected, received: `"${encoding}"` });
  }
  return encodeFile(cloud, columns, encoding.replace("-", "_"));
}

/** A lone underscore would stand for padding. */
function fieldName(name: string): string {
  return asciiName(name).replace(/^_$/, "__");
}

/** Open3D reads normals as the type of the positions, whatever the header says. */
function withPclNormals(columns: readonly Column[]): readonly Column[] {
  const normals = columns.filter(({ name, dtype }) => NORMALS.includes(name) && isFloat(dtype));
  if (normals.length < 3) return columns;
  return columns.map((column) => {
    const { name, values, width } = column;
    return normals.includes(column)
      ? columnOf(`normal_${name[1]}`, convertValues(values, columns[0].dtype), width)
      : column;
  });
}

function* encodeFile(cloud: CheckedCloud, unpacked: readonly Column[], data: string): Generator<Uint8Array> {
  const columns = packColours(unpacked, data === "ascii");
  yield encodeLines(pcdHeaderLines(cloud, columns, data));
  if (data === "ascii") yield* encodeTextRows(cloud.count, columns.map(numberWriter));
  else if (data === "binary") yield* encodeColumns(cloud.count, columns);
  else {
    // A repeat only refers backwards, so streams can simply be joined.
    const pieces = columns.flatMap(({ values }) => Array.from(byteWindows(values), compressLzf));
    yield bytesOf(
      Uint32Array.of(
        pieces.reduce((sum, { length }) => sum + length, 0),
        cloud.count * rowBytes(columns),
      ),
    );
    yield* pieces;
  }
}
