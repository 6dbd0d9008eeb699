import { assembleCloud } from "../assemble-cloud.js";
import type { ByteSource } from "../byte-source.js";
import { COLOURS } from "../column-names.js";
import { type Column, columnOf, type NumberArray, rowBytes } from "../columns.js";
import { damaged } from "../format-error.js";
import type { PointCloud } from "../point-cloud.js";
import { readColumns } from "../records.js";
import { applyScaling, type ExtraField, parseExtraFields } from "./extra-bytes.js";
import { openLaz } from "./laz.js";
import { BYTE_COLOURS, BYTE_TO_WORD, EXACT_PREFIX, NO_POSITION } from "./own-marks.js";
import { type LasField, POINT_FORMATS } from "./point-formats.js";
import { readLasHeader } from "./read-header.js";
import { describesStorage, EXTRA_BYTES, isKind } from "./records.js";

export async function readLas(source: ByteSource): Promise<PointCloud> {
  const header = await readLasHeader(source);
  const { las, count, recordLength } = header;
  const standard = POINT_FORMATS[las.pointFormat].fields;
  if (recordLength < rowBytes(standard))
    throw damaged(`${recordLength} bytes are too few for point format ${las.pointFormat}`);
  if (count === 0 && !header.isCompressed && header.end - header.start >= recordLength)
    throw damaged("its header claims no points, but some follow. The program that wrote it may not have finished");
  const fields: (LasField & ExtraField)[] = [
    ...standard.map((field, axis) =>
      axis < 3 ? { ...field, scaling: [{ scale: las.scale[axis], offset: las.offset[axis] }] } : field,
    ),
    ...parseExtraFields(las.records.find(isKind(EXTRA_BYTES)), recordLength - rowBytes(standard)),
  ];
  const [points, start] =
    header.isCompressed && count > 0
      ? [await openLaz(source, header), 0]
      : [{ ...source, size: header.end }, header.start];
  const stored = await readColumns(points, { start, count, fields, littleEndian: true });
  let columns = stored.flatMap((column, place) => {
    const { bits, scaling } = fields[place];
    return bits ? unpackBits(column.values as Uint8Array, bits) : [applyScaling(column, scaling)];
  });
  if (las.records.some(isKind(BYTE_COLOURS))) columns = narrowColours(columns);
  const records = las.records.filter((record) => !describesStorage(record));
  return assembleCloud(restoreExact(restoreMissing(columns), standard), { las: { ...las, records } });
}

function unpackBits(bytes: Uint8Array, bits: NonNullable<LasField["bits"]>): Column[] {
  let used = 0;
  return bits.map(([name, size]) => {
    const [shift, mask] = [used, 2 ** size - 1];
    const values = new Uint8Array(bytes.length);
    for (let row = 0; row < bytes.length; row++) values[row] = (bytes[row] >> shift) & mask;
    used += size;
    return columnOf(name, values);
  });
}

/** Unless another program has made use of all 16 bits since. */
function narrowColours(columns: Column[]): Column[] {
  const colours = columns.filter(({ name, dtype }) => COLOURS.includes(name) && dtype === "uint16");
  if (!colours.every(({ values }) => areScaledBytes(values as Uint16Array))) return columns;
  // Both bytes of such a value are equal.
  return columns.map((column) =>
    colours.includes(column) ? columnOf(column.name, new Uint8Array(column.values as Uint16Array)) : column,
  );
}

function areScaledBytes(words: Uint16Array): boolean {
  for (let row = 0; row < words.length; row++) if (words[row] !== (words[row] & 255) * BYTE_TO_WORD) return false;
  return true;
}

function restoreMissing(columns: Column[]): Column[] {
  const marks = columns.find(({ name, dtype, width }) => name === NO_POSITION && dtype === "uint8" && width === 1);
  if (!marks) return columns;
  for (const { values } of columns.slice(0, 3)) {
    for (let row = 0; row < values.length; row++) if (marks.values[row]) (values as NumberArray)[row] = NaN;
  }
  return columns.filter((column) => column !== marks);
}

function restoreExact(columns: Column[], standard: readonly LasField[]): Column[] {
  const byName = new Map(columns.map((column) => [column.name, column]));
  const names = standard.slice(3).flatMap(({ name, bits }) => bits?.map(([part]) => part) ?? [name]);
  const exact = new Map(names.map((name) => [name, byName.get(EXACT_PREFIX + name)]));
  const replacements = new Set(exact.values());
  return columns
    .filter((column) => !replacements.has(column))
    .map((column) => ({ ...(exact.get(column.name) ?? column), name: column.name }));
}
