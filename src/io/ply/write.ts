import { isBigInteger } from "../../dtype.js";
import { type CheckedCloud, singleLines, type Table } from "../checked-cloud.js";
import { respell } from "../column-names.js";
import { areWholeWithin, type Column, convertValues, type ListColumn } from "../columns.js";
import { encodeColumns } from "../records.js";
import { encodeLines, encodeTextRows, numberWriter } from "../text/encode-rows.js";
import { encodeListRows, lengthTypeOf } from "./binary-lists.js";
import { FORMAT_NAMES, TYPE_NAMES } from "./header.js";

export function encodePly(cloud: CheckedCloud, encoding: string, losses: string[]): Iterable<Uint8Array> {
  const { count, columns, elements, header } = cloud;
  const vertexLists = elements.find(({ name }) => name === "vertex")?.columns ?? [];
  const given = [
    { name: "vertex", count, columns: [...columns, ...vertexLists] },
    ...elements.filter(({ name }) => name !== "vertex"),
  ];
  const tables = respell(given, losses).map((table) => ({
    ...table,
    columns: respell(table.columns, losses).map((column) => storable(column, table.count, losses)),
  }));
  // These two describe a range scan's grid, which is an element.
  const objectInfo = singleLines(header.objectInfo).filter(
    (text) => elements.length > 0 || !/^num_(cols|rows)\b/.test(text),
  );
  return encodeFile(tables, encoding, [
    "ply",
    `format ${FORMAT_NAMES[encoding as keyof typeof FORMAT_NAMES]} 1.0`,
    ...singleLines(header.comments).map((text) => `comment ${text}`),
    ...objectInfo.map((text) => `obj_info ${text}`),
    ...tables.flatMap(({ name, count, columns }) => [`element ${name} ${count}`, ...columns.map(declare)]),
    "end_header",
  ]);
}

/** PLY has no 64-bit integers, and only lists hold several values. */
function storable(column: Column | ListColumn, count: number, losses: string[]): Column | ListColumn {
  const { name, dtype, values } = column;
  if (isBigInteger(dtype)) {
    if (!areWholeWithin(values, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER))
      losses.push(`the last digits of ${name}`);
    return storable({ ...column, dtype: "float64", values: convertValues(values, "float64") }, count, losses);
  }
  if ("offsets" in column || column.width === 1) return column;
  return { name, dtype, values, offsets: new Int32Array(count + 1).map((_, row) => row * column.width) };
}

function declare(column: Column | ListColumn): string {
  const list = "offsets" in column ? `list ${TYPE_NAMES[lengthTypeOf(column)]} ` : "";
  return `property ${list}${TYPE_NAMES[column.dtype]} ${column.name}`;
}

function* encodeFile(tables: readonly Table[], encoding: string, header: string[]): Generator<Uint8Array> {
  yield encodeLines(header);
  const littleEndian = encoding === "binary";
  for (const table of tables) {
    const { count, columns } = table;
    if (columns.length === 0) continue;
    if (encoding === "ascii") yield* encodeTextRows(count, columns.map(numberWriter));
    else if (columns.every((column) => "width" in column)) yield* encodeColumns(count, columns, littleEndian);
    else yield* encodeListRows(table, littleEndian);
  }
}
