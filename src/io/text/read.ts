import { assembleCloud } from "../assemble-cloud.js";
import { type ByteSource, readRest } from "../byte-source.js";
import { COLOURS, COORDINATES, NORMALS } from "../column-names.js";
import { areWholeWithin, type Column, columnOf, convertValues } from "../columns.js";
import { revealText } from "../csv.js";
import { FormatError } from "../format-error.js";
import type { PointCloud } from "../point-cloud.js";
import { nameByContent } from "../unnamed-columns.js";
import { refuseDoubtful } from "./doubts.js";
import { readLayout } from "./layout.js";
import { RowReader } from "./rows.js";
import { Scanner } from "./scanner.js";

const ALWAYS_FLOAT = [...COORDINATES, ...NORMALS, "curvature"];

/** Reads XYZ, CSV and their kin: a row for each point. */
export async function readTextPoints(source: ByteSource): Promise<PointCloud> {
  const scanner = new Scanner(asUtf8(await readRest(source, 0)));
  const layout = readLayout(scanner);
  const { hasHeader, comments } = layout;
  const { at, line } = scanner;
  const reader = new RowReader(scanner, layout);
  const stored = reader.read();
  const { claimed } = reader;
  const count = stored[0].values.length;
  if (claimed !== undefined && claimed !== count)
    throw new FormatError(`a line above the points says that there are ${claimed}, but there are ${count}.`);
  [scanner.at, scanner.line] = [at, line];
  refuseDoubtful(scanner, layout, stored);

  const columns = stored.map(({ values }, place) =>
    columnOf(revealText(layout.names[place]) || `column_${place + 1}`, values),
  );
  if (!hasHeader) {
    const first = layout.names.indexOf("x");
    const firstText = stored.findIndex(({ texts }, place) => texts && place > first);
    const named = nameByContent(columns.slice(first, firstText < 0 ? undefined : firstText), claimed !== undefined);
    for (const [place, column] of named.entries())
      if (!column.name.startsWith("column_")) columns[first + place] = column;
  }
  const texts = stored.flatMap(({ texts }, place) =>
    texts ? [[columns[place].name, [...texts.keys()].map(revealText)]] : [],
  );
  return assembleCloud(narrow(columns), { comments, texts: texts.length > 0 ? Object.fromEntries(texts) : undefined });
}

/** Spreadsheets and PowerShell save "Unicode text" as UTF-16, with a byte order mark. */
export function utf16Encoding(bytes: Uint8Array): string | undefined {
  return { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
}

function asUtf8(bytes: Uint8Array): Uint8Array {
  const encoding = utf16Encoding(bytes);
  return encoding ? new TextEncoder().encode(new TextDecoder(encoding).decode(bytes)) : bytes;
}

/** Text has no types, so whole numbers get that which other formats would give them. */
function narrow(columns: readonly Column[]): Column[] {
  const colours = columns.filter(({ name }) => [...COLOURS, "alpha"].includes(name));
  const allFit = (some: Column[], least: number, greatest: number): boolean =>
    some.every(({ values }) => areWholeWithin(values, least, greatest));
  const colourType = allFit(colours, 0, 255) ? "uint8" : allFit(colours, 0, 65535) ? "uint16" : "float64";
  // The parts of a wide column must agree to be joined.
  const stemOf = ({ name }: Column): string => name.replace(/\[\d+\]$/, "");
  const floats = new Set([
    ...ALWAYS_FLOAT,
    ...columns.filter((column) => !allFit([column], -(2 ** 31), 2 ** 31 - 1)).map(stemOf),
  ]);
  return columns.map((column) => {
    const dtype = colours.includes(column) ? colourType : floats.has(stemOf(column)) ? "float64" : "int32";
    return columnOf(column.name, convertValues(column.values, dtype));
  });
}
