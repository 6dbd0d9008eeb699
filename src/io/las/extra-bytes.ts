/** The record that describes what each point has after its standard fields. */
import type { DType } from "../../dtype.js";
import { viewOf } from "../byte-source.js";
import { type Column, columnOf, type Field, numbersOf, rowBytes } from "../columns.js";
import { damaged } from "../format-error.js";
import type { LasRecord } from "../point-cloud.js";
import { EXTRA_BYTES, getText, MOST_RECORD_BYTES, setText } from "./records.js";

export interface ExtraField extends Field {
  /** For each of its values. */
  readonly scaling?: { scale: number; offset: number }[];
}

/** Types 1 to 10. The next two tens are pairs and triples of them, and 0 is bytes without a meaning. */
const TYPES: DType[] = ["uint8", "int8", "uint16", "int16", "uint32", "int32", "uint64", "int64", "float32", "float64"];
const AT = { type: 2, options: 3, name: 4, scale: 112, offset: 136 };
const [HAS_SCALE, HAS_OFFSET] = [8, 16];
const DESCRIPTOR_BYTES = 192;

export const EXTRA_NAME_BYTES = 32;
export const MOST_EXTRA_FIELDS = Math.floor(MOST_RECORD_BYTES / DESCRIPTOR_BYTES);

/** The fields of a point's last `length` bytes. */
export function parseExtraFields(record: LasRecord | undefined, length: number): ExtraField[] {
  const fields: ExtraField[] = [];
  // Programs that drop the extra bytes often leave their description behind.
  const data = (length > 0 && record?.data) || new Uint8Array(0);
  for (let start = 0; start + DESCRIPTOR_BYTES <= data.length; start += DESCRIPTOR_BYTES) {
    fields.push(parseDescriptor(data.subarray(start, start + DESCRIPTOR_BYTES)));
  }
  const rest = length - rowBytes(fields);
  if (rest < 0) throw damaged("it describes more extra bytes than its points have");
  return [...fields, { name: "extra_bytes", dtype: "uint8", width: rest } as const].filter(({ width }) => width > 0);
}

function parseDescriptor(bytes: Uint8Array): ExtraField {
  const [type, options] = [bytes[AT.type], bytes[AT.options]];
  const name = getText(bytes, AT.name, EXTRA_NAME_BYTES) || "extra_bytes";
  if (type === 0) return { name, dtype: "uint8", width: options };
  if (type > 3 * TYPES.length) throw damaged(`its extra bytes have the unknown type ${type}`);
  const width = Math.ceil(type / TYPES.length);
  const view = viewOf(bytes);
  const scaling = Array.from({ length: width }, (_, part) => ({
    scale: options & HAS_SCALE ? view.getFloat64(AT.scale + 8 * part, true) : 1,
    offset: options & HAS_OFFSET ? view.getFloat64(AT.offset + 8 * part, true) : 0,
  }));
  const isScaled = scaling.some(({ scale, offset }) => scale !== 1 || offset !== 0);
  return { name, dtype: TYPES[(type - 1) % TYPES.length], width, ...(isScaled && { scaling }) };
}

export function applyScaling(column: Column, scaling: ExtraField["scaling"]): Column {
  if (!scaling) return column;
  const stored = numbersOf(column.values);
  const values = new Float64Array(stored.length);
  for (const [part, { scale, offset }] of scaling.entries()) {
    for (let at = part; at < values.length; at += scaling.length) values[at] = stored[at] * scale + offset;
  }
  return columnOf(column.name, values, column.width);
}

export function describeExtraFields(fields: readonly Field[]): LasRecord {
  const data = new Uint8Array(fields.length * DESCRIPTOR_BYTES);
  for (const [place, { name, dtype }] of fields.entries()) {
    data[place * DESCRIPTOR_BYTES + AT.type] = TYPES.indexOf(dtype) + 1;
    setText(data, place * DESCRIPTOR_BYTES + AT.name, EXTRA_NAME_BYTES, name);
  }
  return { ...EXTRA_BYTES, description: "Extra bytes", data };
}
