import { type DType, isFloat } from "../../dtype.js";
import type { ByteSource } from "../byte-source.js";
import { damaged } from "../format-error.js";
import type { DeclaredField } from "../text/declared-rows.js";
import { type Body, type HeaderLine, parseCount, readHeaderLines, refuseLine } from "../text/header-lines.js";

/** The names of the first PLY paper, which every reader knows. Later files also use those on the left. */
export const TYPE_NAMES: Partial<Record<DType, string>> = {
  int8: "char",
  uint8: "uchar",
  int16: "short",
  uint16: "ushort",
  int32: "int",
  uint32: "uint",
  float32: "float",
  float64: "double",
};

export const FORMAT_NAMES = {
  binary: "binary_little_endian",
  "binary-big-endian": "binary_big_endian",
  ascii: "ascii",
};

export interface DeclaredElement {
  name: string;
  count: number;
  fields: DeclaredField[];
}

export interface PlyHeader {
  format: string;
  elements: DeclaredElement[];
  comments: string[];
  objectInfo: string[];
  body: Body;
}

export async function readPlyHeader(source: ByteSource): Promise<PlyHeader> {
  const { lines, body } = await readHeaderLines(source, "end_header");
  const header: PlyHeader = { format: "", elements: [], comments: [], objectInfo: [], body };
  for (const line of lines.slice(1, -1)) {
    const [keyword, name, count] = line.words;
    const element = header.elements.at(-1);
    if (keyword === "comment" || keyword === "obj_info") {
      header[keyword === "comment" ? "comments" : "objectInfo"].push(line.text.slice(keyword.length + 1));
    } else if (keyword === "format") {
      if (!Object.values(FORMAT_NAMES).includes(name)) refuseLine(line, "an ASCII or binary format");
      header.format = name;
    } else if (keyword === "element") {
      if (header.elements.some((other) => other.name === name)) refuseLine(line, "a new element");
      header.elements.push({ name, count: parseCount(line, count, "an element with its count"), fields: [] });
    } else if (keyword === "property" && element) {
      element.fields.push(parseProperty(line));
    } else if (!element && keyword !== "property") {
      // Old exporters sign their files without the word "comment".
      header.comments.push(line.text);
    } else {
      refuseLine(line, "an element, one of its properties, or a comment");
    }
  }
  if (!header.format) throw damaged("its header has no format line");
  return header;
}

function parseProperty(line: HeaderLine): DeclaredField {
  const isList = line.words[1] === "list";
  const [type, ...nameWords] = line.words.slice(isList ? 3 : 1);
  const dtype = parseType(type);
  const lengthType = isList ? parseType(line.words[2]) : undefined;
  if (!dtype || nameWords.length === 0 || (isList && (!lengthType || isFloat(lengthType))))
    refuseLine(line, "a property with a known type and a name");
  return { name: nameWords.join(" "), dtype, width: 1, lengthType };
}

function parseType(word: string): DType | undefined {
  // The format has no 64-bit integers, but some writers use them.
  if (word === "int64" || word === "uint64") return word;
  return Object.entries(TYPE_NAMES).find((names) => names.includes(word))?.[0] as DType | undefined;
}
