/** Tables as comma-separated text, after RFC 4180 but with plain line feeds. */
import { ArgumentError } from "../errors.js";

export type Cell = number | bigint | string;
export type Columns = Readonly<Record<string, ArrayLike<Cell>>>;

const ROWS_PER_PIECE = 4096;
/** A spreadsheet runs such a cell as a formula, quoted or not. */
const FORMULA = /^\s*[=+\-@]|^[\t\r]/;

/** The header and the rows, in pieces, since a large table outgrows one string. Numbers read back exactly. */
export function* encodeCsv(table: Columns): Generator<string> {
  const columns = Object.values(table);
  const rows = columns[0]?.length ?? 0;
  for (const [argument, { length }] of Object.entries(table)) {
    if (length === rows) continue;
    throw new ArgumentError("encodeCsv", { argument, expected: `${rows} rows long`, received: `${length} long` });
  }

  yield encodeRow(Object.keys(table));
  for (let first = 0; first < rows; first += ROWS_PER_PIECE) {
    const length = Math.min(ROWS_PER_PIECE, rows - first);
    yield encodeRows(Array.from({ length }, (_, row) => columns.map((column) => plainest(column[first + row]))));
  }
}

function plainest(cell: Cell): Cell {
  return typeof cell === "bigint" && Number.isSafeInteger(Number(cell)) ? Number(cell) : cell;
}

function encodeRows(rows: readonly (readonly Cell[])[]): string {
  if (!rows.every((cells) => cells.every(Number.isFinite))) return rows.map(encodeRow).join("");
  // JSON spells finite numbers alike, and makes no string of each.
  return `${JSON.stringify(rows).slice(2, -2).replaceAll("],[", "\n")}\n`;
}

function encodeRow(cells: readonly Cell[]): string {
  return `${cells.map((cell) => (typeof cell === "string" ? encodeText(cell) : cell)).join(",")}\n`;
}

export function encodeText(text: string): string {
  const inert = FORMULA.test(text) ? `'${text}` : text;
  // Some locales split at semicolons or tabs.
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/** Takes off the apostrophe that `encodeText` puts before a formula. */
export function revealText(cell: string): string {
  return cell.startsWith("'") && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell;
}
