/** Tables of objects: from a CSV file, and into a page. */
import { dtypeOf, isBigInteger, type TypedArray } from "../../dtype.js";
import { readBytes } from "../../io/byte-source.js";
import { distinctNames } from "../../io/column-names.js";
import { type Cell, type Columns, revealText } from "../../io/csv.js";
import { badLine } from "../../io/format-error.js";
import { readFile } from "../../io/read-file.js";
import { readCells } from "../../io/text/cells.js";
import { Scanner } from "../../io/text/scanner.js";
import type { Blocks } from "./blocks.js";
import type { ObjectTable } from "./content.js";
import { rangeOf } from "./levels.js";
import type { Table } from "./scene.js";
import { check } from "./sources.js";

const COMMA = 44;
const HEADER_BYTES = 2 ** 12;
/** Fractions are float32 unless that would blur this share of a column's range. */
const TOLERANCE = 1e-5;

/** Whether a file starts as objects.csv does, which `readPoints` would take for a mere list of centroids. */
export function isObjectTable(path: string): Promise<boolean> {
  return readFile("view", path, async (file) => {
    const header = new Scanner(await readBytes(file, 0, Math.min(file.size, HEADER_BYTES), "the start")).readLine();
    return ["label", "centroid_x"].every((name) => header.replaceAll('"', "").split(",").includes(name));
  });
}

export function readTable(path: string): Promise<Columns> {
  return readFile("view", path, async (file) => {
    const scanner = new Scanner(await readBytes(file, 0, file.size, "the table"));
    const names = distinctNames(readCells(scanner, COMMA).map(revealText));
    const columns: string[][] = names.map(() => []);
    for (scanner.skipBlankLines(); !scanner.isDone; scanner.skipBlankLines()) {
      const cells = readCells(scanner, COMMA);
      if (cells.length !== names.length) throw badLine(scanner.line, `has ${cells.length} cells, not ${names.length}`);
      for (let place = 0; place < cells.length; place++) columns[place].push(cells[place]);
    }
    return Object.fromEntries(names.map((name, place) => [name, typed(columns[place])]));
  });
}

function typed(cells: string[]): ArrayLike<Cell> {
  const isNumber = (cell: string): boolean => /^(-?((0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?|Infinity)|NaN|)$/i.test(cell);
  if (!cells.every(isNumber)) return cells.map(revealText);
  const numbers = Float64Array.from(cells, (cell) => Number(cell || NaN));
  const needsDigits = numbers.some((value) => Math.abs(value) > Number.MAX_SAFE_INTEGER);
  return needsDigits && cells.every((cell) => /^-?\d+$/.test(cell)) ? cells : numbers;
}

export function checkTable(columns: Columns): Columns {
  const lists = typeof columns === "object" && columns !== null ? Object.entries(columns) : [];
  check(lists.length > 0, "table", "a path, or an object of columns", columns);
  for (const [name, cells] of lists) {
    const isList = Array.isArray(cells) || dtypeOf(cells) !== undefined;
    check(isList && cells.length === lists[0][1].length, `table.${name}`, "a list as long as the other columns", cells);
  }
  return columns;
}

export async function packTable({ name, columns }: ObjectTable, labels: number, blocks: Blocks): Promise<Table> {
  const packed: Table["columns"][number][] = [];
  for (const [title, cells] of Object.entries(columns)) {
    const values = compact(cells);
    packed.push({ name: title, cells: Array.isArray(values) ? values : await blocks.pack(values) });
  }
  return { name, count: Object.values(columns)[0].length, columns: packed, labels };
}

function compact(cells: ArrayLike<Cell>): TypedArray | string[] {
  const dtype = dtypeOf(cells);
  if (dtype && isBigInteger(dtype)) return cells as TypedArray;
  if (!dtype && !Array.from(cells).every((cell) => typeof cell === "number")) return Array.from(cells, String);
  const values = Float64Array.from(cells as ArrayLike<number>);
  if (values.every((value) => !Number.isFinite(value) || Number.isInteger(value))) return values;
  const [low, high] = rangeOf(values);
  const isBlurred = values.some((value) => Math.abs(Math.fround(value) - value) > TOLERANCE * (high - low));
  return isBlurred ? values : new Float32Array(values);
}
