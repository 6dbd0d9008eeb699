import { assembleCloud } from "../assemble-cloud.js";
import { type ByteSource, readRest } from "../byte-source.js";
import type { Table } from "../checked-cloud.js";
import { distinctNames } from "../column-names.js";
import { areWholeWithin, type Column, convertValues, type ListColumn, rowBytes } from "../columns.js";
import { damaged, FormatError } from "../format-error.js";
import type { Faces, PlyElement, PointCloud } from "../point-cloud.js";
import { readColumns } from "../records.js";
import { readDeclaredRows, refuseFurtherRows } from "../text/declared-rows.js";
import { Scanner } from "../text/scanner.js";
import { decodeListRows } from "./binary-lists.js";
import { FORMAT_NAMES, type PlyHeader, readPlyHeader } from "./header.js";

export async function readPly(source: ByteSource): Promise<PointCloud> {
  const header = await readPlyHeader(source);
  if (!header.elements.some(({ name }) => name === "vertex")) throw new FormatError("it has no vertex element.");
  const tables = await (header.format === "ascii" ? readAscii(source, header) : readBinary(source, header));
  const vertex = tables.find(({ name }) => name === "vertex") as Table;
  const columns = vertex.columns.map(withFixedWidth);
  const { comments, objectInfo } = header;
  const cloud = assembleCloud(
    columns.filter((column) => "width" in column),
    { comments, objectInfo },
  );

  const elements: [string, PlyElement][] = [];
  for (const table of tables) {
    const rest = table === vertex ? { ...table, columns: columns.filter((column) => "offsets" in column) } : table;
    if (rest.count === 0 || rest.columns.length === 0) continue;
    const faces = table.name === "face" && facesOf(table, cloud.count);
    if (faces) cloud.faces = faces;
    else elements.push([table.name, { count: table.count, properties: propertiesOf(rest.columns) }]);
  }
  if (elements.length > 0) cloud.elements = Object.fromEntries(elements);
  return cloud;
}

function describeRows(element: string): string {
  return element === "vertex" ? "points" : element === "face" ? "faces" : `rows of ${element}`;
}

async function readAscii(source: ByteSource, { elements, body }: PlyHeader): Promise<Table[]> {
  const scanner = new Scanner(await readRest(source, body.start), body.line);
  const tables = elements.map(({ name, count, fields }) => {
    return { name, count, columns: readDeclaredRows(scanner, count, fields, describeRows(name)) };
  });
  refuseFurtherRows(scanner);
  return tables;
}

async function readBinary(source: ByteSource, { format, elements, body }: PlyHeader): Promise<Table[]> {
  const littleEndian = format === FORMAT_NAMES.binary;
  const tables: Table[] = [];
  let { start } = body;
  for (const element of elements) {
    const { name, count, fields } = element;
    const what = describeRows(name);
    const { columns, length } =
      count > 0 && fields.some(({ lengthType }) => lengthType)
        ? decodeListRows(await readRest(source, start), element, littleEndian, what)
        : {
            columns: await readColumns(source, { start, count, fields, littleEndian, what }),
            length: count * rowBytes(fields),
          };
    tables.push({ name, count, columns });
    start += length;
  }
  return tables;
}

/** Lists of one length are as good as a wider column. */
function withFixedWidth(column: Column | ListColumn): Column | ListColumn {
  if (!("offsets" in column)) return column;
  const { offsets, ...rest } = column;
  const width = offsets[1] ?? 1;
  return width > 0 && offsets.every((offset, row) => offset === row * width) ? { ...rest, width } : column;
}

function propertiesOf(columns: Table["columns"]): PlyElement["properties"] {
  const names = distinctNames(columns.map(({ name }) => name));
  return Object.fromEntries(
    columns.map((column, place) => [
      names[place],
      "offsets" in column ? { values: column.values, offsets: column.offsets } : column.values,
    ]),
  );
}

function facesOf({ columns }: Table, points: number): Faces | undefined {
  const corners = columns.find(({ name }) => /^vertex_ind(ices|ex)$/.test(name));
  if (!corners || !("offsets" in corners)) return undefined;
  if (!areWholeWithin(corners.values, 0, points - 1))
    throw damaged(`a face has a corner that is none of its ${points} points`);
  const others = columns.filter((column) => column !== corners);
  return {
    indices: convertValues(corners.values, "int32"),
    offsets: corners.offsets,
    ...(others.length > 0 && { properties: propertiesOf(others) }),
  };
}
