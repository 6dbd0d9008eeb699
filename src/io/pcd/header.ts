import { type DType, isDType, isFloat, isSigned, itemSize } from "../../dtype.js";
import type { ByteSource } from "../byte-source.js";
import { type CheckedCloud, gridOf, singleLines } from "../checked-cloud.js";
import type { Field } from "../columns.js";
import { damaged } from "../format-error.js";
import type { PointHeader } from "../point-cloud.js";
import { type Body, type HeaderLine, parseCount, readHeaderLines, refuseLine } from "../text/header-lines.js";

export interface PcdHeader {
  fields: Field[];
  count: number;
  data: string;
  body: Body;
  kept: PointHeader;
}

const KINDS: Record<string, string> = { F: "float", I: "int", U: "uint" };

export async function readPcdHeader(source: ByteSource): Promise<PcdHeader> {
  const { lines, body } = await readHeaderLines(source, "DATA");
  const find = (keyword: RegExp): HeaderLine | undefined => lines.find(({ words }) => keyword.test(words[0]));
  const [width, height = 1, points] = [/^WIDTH$/i, /^HEIGHT$/i, /^POINTS$/i]
    .map(find)
    .map((line) => line && parseCount(line, line.words[1], "a keyword and a count"));
  const count = points ?? (width ?? NaN) * height;
  if (Number.isNaN(count)) throw damaged("its header has no POINTS line");

  const dataLine = lines[lines.length - 1];
  const data = dataLine.words[1]?.toLowerCase();
  if (!["ascii", "binary", "binary_compressed"].includes(data))
    refuseLine(dataLine, "DATA ascii, binary or binary_compressed");
  const viewpointLine = find(/^VIEWPOINT$/i);
  const viewpoint = viewpointLine?.words.slice(1).map(Number);
  if (viewpointLine && !(viewpoint?.length === 7 && viewpoint.every(Number.isFinite)))
    refuseLine(viewpointLine, "VIEWPOINT and 7 numbers");
  const comments = lines.filter(({ text }) => /^#(?!\s*\.PCD v)/.test(text)).map(({ text }) => text.slice(1).trim());

  const [names, sizes, types, counts] = [/^(FIELDS|COLUMNS)$/i, /^SIZE$/i, /^TYPE$/i, /^COUNT$/i].map(find);
  if (!names) throw damaged("its header has no FIELDS line");
  for (const line of [sizes, types, counts]) {
    if (line && line.words.length !== names.words.length) refuseLine(line, "as long as the list of FIELDS");
  }
  const fields = names.words.slice(1).map((name, place): Field => {
    const [size, type] = [sizes?.words[place + 1] ?? "4", types?.words[place + 1] ?? "F"];
    const dtype = `${KINDS[type.toUpperCase()]}${8 * Number(size)}`;
    if (!isDType(dtype)) throw damaged(`its header gives field ${place + 1} a TYPE and a SIZE that no number has`);
    // PCL takes a count of 0 for 1.
    return { name, dtype, width: (counts && parseCount(counts, counts.words[place + 1], "COUNT and numbers")) || 1 };
  });
  const grid = (width ?? 0) * height === count && count > 0 && { width, height };
  return { fields, count, data, body, kept: { comments, viewpoint, ...grid } };
}

function typeLetter(dtype: DType): string {
  return isFloat(dtype) ? "F" : isSigned(dtype) ? "I" : "U";
}

export function pcdHeaderLines(cloud: CheckedCloud, fields: readonly Field[], data: string): string[] {
  const { comments, viewpoint = [0, 0, 0, 1, 0, 0, 0] } = cloud.header;
  const [width, height] = gridOf(cloud) ?? [cloud.count, 1];
  return [
    "# .PCD v0.7 - Point Cloud Data file format",
    ...singleLines(comments).map((text) => `# ${text}`),
    "VERSION 0.7",
    `FIELDS ${fields.map(({ name }) => name).join(" ")}`,
    `SIZE ${fields.map(({ dtype }) => itemSize(dtype)).join(" ")}`,
    `TYPE ${fields.map(({ dtype }) => typeLetter(dtype)).join(" ")}`,
    `COUNT ${fields.map(({ width }) => width).join(" ")}`,
    `WIDTH ${width}`,
    `HEIGHT ${height}`,
    `VIEWPOINT ${viewpoint.join(" ")}`,
    `POINTS ${cloud.count}`,
    `DATA ${data}`,
  ];
}
