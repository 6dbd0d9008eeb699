/** PCD packs a colour into one 32-bit field, whatever type that is declared as. */
import { bytesOf, itemSize } from "../../dtype.js";
import { COLOURS } from "../column-names.js";
import { type Column, columnOf, interleave } from "../columns.js";

const BYTE_ORDER = ["blue", "green", "red", "alpha"];

export function unpackColours(columns: readonly Column[]): readonly Column[] {
  const packed = columns.find(
    ({ name, dtype, width }) => /^rgba?$/i.test(name) && itemSize(dtype) === 4 && width === 1,
  );
  if (!packed || columns.some(({ name }) => COLOURS.includes(name))) return columns;
  const bytes = bytesOf(packed.values);
  const channels = [...COLOURS, "alpha"].slice(0, packed.name.length).map((name) => {
    const place = BYTE_ORDER.indexOf(name);
    return columnOf(
      name,
      new Uint8Array(bytes.length / 4).map((_, row) => bytes[4 * row + place]),
    );
  });
  return columns.flatMap((column) => (column === packed ? channels : [column]));
}

/** Colours of more than 8 bits stay in fields of their own. */
export function packColours(columns: readonly Column[], isText: boolean): readonly Column[] {
  const [blue, green, red, alpha] = BYTE_ORDER.map((channel) =>
    columns.find(({ name, dtype, width }) => name === channel && dtype === "uint8" && width === 1),
  );
  if (!red || !green || !blue || columns.some(({ name }) => /^rgba?$/i.test(name))) return columns;
  const { buffer } = interleave([blue.values, green.values, red.values, alpha?.values ?? new Uint8Array(0)], "uint8");
  // As PCL writes them: rgb is a float, except in text, where its bits would be at risk.
  const packed = columnOf(alpha ? "rgba" : "rgb", alpha || isText ? new Uint32Array(buffer) : new Float32Array(buffer));
  return columns.flatMap((column) =>
    column === red ? [packed] : [green, blue, alpha].includes(column) ? [] : [column],
  );
}
