/** Tables as comma-separated text, after RFC 4180 but with plain line feeds. */
import type { TypedArray } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { MOST_NUMBER_BYTES, spellNumber } from "./text/spell-number.js";

export type Cell = number | bigint | string;
export type Columns = Readonly<Record<string, ArrayLike<Cell>>>;

const ROWS_PER_PIECE = 4096;
const COMMA = 0x2c;
const LINE_FEED = 0x0a;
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
  const bytes = new Uint8Array(Math.min(ROWS_PER_PIECE, rows) * columns.length * (MOST_NUMBER_BYTES + 1));
  for (let first = 0; first < rows; first += ROWS_PER_PIECE) {
    const end = Math.min(first + ROWS_PER_PIECE, rows);
    const parts = columns.map((column) => asFloats(column, first, end));
    if (parts.every((part) => part !== undefined)) yield new TextDecoder().decode(spellRows(parts, bytes));
    else for (let row = first; row < end; row++) yield encodeRow(columns.map((column) => column[row]));
  }
}

/** Undefined unless the column is a typed array, and floats hold these cells exactly. */
function asFloats(column: ArrayLike<Cell>, first: number, end: number): Float64Array | undefined {
  if (!ArrayBuffer.isView(column)) return undefined;
  const cells = (column as TypedArray).subarray(first, end);
  if (!(cells instanceof BigInt64Array || cells instanceof BigUint64Array)) return new Float64Array(cells);
  const floats = new Float64Array(cells.length).map((_, row) => Number(cells[row]));
  return floats.every(Number.isSafeInteger) ? floats : undefined;
}

function spellRows(columns: readonly Float64Array[], bytes: Uint8Array): Uint8Array {
  let at = 0;
  for (let row = 0; row < columns[0].length; row++) {
    for (const column of columns) {
      at = spellNumber(column[row], bytes, at);
      bytes[at++] = COMMA;
    }
    bytes[at - 1] = LINE_FEED;
  }
  return bytes.subarray(0, at);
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
