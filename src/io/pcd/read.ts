import { bytesOf } from "../../dtype.js";
import { assembleCloud } from "../assemble-cloud.js";
import { type ByteSource, readBytes, readRest, viewOf } from "../byte-source.js";
import { allocateColumn, type Column, type Field, rowBytes } from "../columns.js";
import { damaged } from "../format-error.js";
import type { PointCloud } from "../point-cloud.js";
import { readColumns } from "../records.js";
import { readDeclaredRows, refuseFurtherRows } from "../text/declared-rows.js";
import { Scanner } from "../text/scanner.js";
import { unpackColours } from "./colours.js";
import { type PcdHeader, readPcdHeader } from "./header.js";
import { decompressLzf } from "./lzf.js";

const isPadding = ({ name }: Field): boolean => name === "_";

export async function readPcd(source: ByteSource): Promise<PointCloud> {
  const header = await readPcdHeader(source);
  const { data, body, count, fields, kept } = header;
  const columns = await (data === "binary"
    ? readColumns(source, { start: body.start, count, fields, littleEndian: true })
    : (data === "ascii" ? readAscii : readCompressed)(source, header));
  return assembleCloud(unpackColours(columns.filter((column) => !isPadding(column))), kept);
}

async function readAscii(source: ByteSource, { body, count, fields }: PcdHeader): Promise<Column[]> {
  const scanner = new Scanner(await readRest(source, body.start), body.line);
  const columns = readDeclaredRows(scanner, count, fields) as Column[];
  refuseFurtherRows(scanner);
  return columns;
}

/** The data is one field after another. Whether that includes the padding differs between writers. */
async function readCompressed(source: ByteSource, { body, count, fields }: PcdHeader): Promise<Column[]> {
  if (count === 0) return fields.map((field) => allocateColumn(field, 0));
  const sizes = viewOf(await readBytes(source, body.start, 8, "the sizes of the compressed points"));
  const length = sizes.getUint32(4, true);
  const stored = [fields, fields.filter((field) => !isPadding(field))].find(
    (some) => count * rowBytes(some) === length,
  );
  if (!stored)
    throw damaged(`its header claims ${count} points of ${rowBytes(fields)} bytes, but it holds ${length} bytes`);
  const compressed = await readBytes(source, body.start + 8, sizes.getUint32(0, true), "the compressed points");
  let rest = decompressLzf(compressed, length);
  return stored.map((field) => {
    const column = allocateColumn(field, count);
    bytesOf(column.values).set(rest.subarray(0, column.values.byteLength));
    rest = rest.subarray(column.values.byteLength);
    return column;
  });
}
