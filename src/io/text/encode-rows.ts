import type { Column, ListColumn } from "../columns.js";
import { shortenFloat32 } from "./decimal.js";

const CHARACTERS_PER_PIECE = 2 ** 16;

/** Gives the text of a column in one row. */
export type CellWriter = (row: number) => string;

export function* encodeTextRows(count: number, cells: readonly CellWriter[], separator = " "): Generator<Uint8Array> {
  const encoder = new TextEncoder();
  for (let row = 0; row < count && cells.length > 0; ) {
    let piece = "";
    for (; row < count && piece.length < CHARACTERS_PER_PIECE; row++) {
      piece += cells[0](row);
      for (let place = 1; place < cells.length; place++) piece += separator + cells[place](row);
      piece += "\n";
    }
    yield encoder.encode(piece);
  }
}

export function encodeLines(lines: readonly string[]): Uint8Array {
  return new TextEncoder().encode(lines.map((line) => `${line}\n`).join(""));
}

/** A row's values with spaces between them, after their number if they are a list. They read back exactly. */
export function numberWriter(column: Column | ListColumn): CellWriter {
  const { dtype, values } = column;
  const textAt: CellWriter =
    dtype === "float32" ? (at) => formatNumber(shortenFloat32(values[at] as number)) : (at) => formatNumber(values[at]);
  function appendRange(start: string, from: number, end: number): string {
    let text = start;
    for (let at = from; at < end; at++) text += ` ${textAt(at)}`;
    return text;
  }
  if ("offsets" in column) {
    const { offsets } = column;
    return (row) => appendRange(`${offsets[row + 1] - offsets[row]}`, offsets[row], offsets[row + 1]);
  }
  const { width } = column;
  return width === 1 ? textAt : (row) => appendRange(textAt(row * width), row * width + 1, (row + 1) * width);
}

/** With C's spellings of what is not finite, which more programs read. */
function formatNumber(value: number | bigint): string {
  if (typeof value === "bigint" || Number.isFinite(value)) return Object.is(value, -0) ? "-0" : `${value}`;
  return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
}
