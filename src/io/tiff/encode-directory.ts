// The container as it is written, always little-endian.
import { roundUp } from "../../shape.js";
import { viewOf } from "../byte-source.js";
import { BIG, FieldType, Tag, type TagName, type Variant } from "./tags.js";

/** A rational is a numerator and a denominator, and text is its bytes. */
export type Field = [name: TagName, type: keyof typeof NUMBER_BYTES, values: ArrayLike<number>];

const NUMBER_BYTES = { Ascii: 1, Short: 2, Long: 4, Rational: 4, Long8: 8 };
// Offsets must be even; 8 also lets a reader map the pixels that follow.
export const ALIGNMENT = 8;

function setUnsigned(view: DataView, at: number, width: number, value: number): void {
  if (width === 1) view.setUint8(at, value);
  else if (width === 2) view.setUint16(at, value, true);
  else if (width === 4) view.setUint32(at, value, true);
  else view.setBigUint64(at, BigInt(value), true);
}

function aligned(length: number): number {
  return roundUp(length, ALIGNMENT);
}

function tableBytes(fields: Field[], variant: Variant): number {
  return variant.entryCount + fields.length * variant.entry + variant.offset;
}

/** The room that a field's values take after the table: none if they fit in their entry. */
function overflowBytes([, type, values]: Field, variant: Variant): number {
  const length = values.length * NUMBER_BYTES[type];
  return length > variant.offset ? aligned(length) : 0;
}

export function directoryBytes(fields: Field[], variant: Variant): number {
  return fields.reduce((sum, field) => sum + overflowBytes(field, variant), aligned(tableBytes(fields, variant)));
}

export function encodeHeader(variant: Variant, firstDirectory: number): Uint8Array {
  const header = new Uint8Array(variant.header);
  header.set(variant === BIG ? [0x49, 0x49, 43, 0, 8] : [0x49, 0x49, 42]);
  setUnsigned(viewOf(header), variant.header - variant.offset, variant.offset, firstDirectory);
  return header;
}

/** A directory that will lie at `offset` in the file. `next` is the offset of the next one, or 0. */
export function encodeDirectory(fields: Field[], variant: Variant, offset: number, next: number): Uint8Array {
  const bytes = new Uint8Array(directoryBytes(fields, variant));
  const view = viewOf(bytes);
  setUnsigned(view, 0, variant.entryCount, fields.length);
  let entry = variant.entryCount;
  let overflow = aligned(tableBytes(fields, variant));
  for (const field of fields.toSorted(([a], [b]) => Tag[a] - Tag[b])) {
    const [name, type, values] = field;
    setUnsigned(view, entry, 2, Tag[name]);
    setUnsigned(view, entry + 2, 2, FieldType[type]);
    setUnsigned(view, entry + 4, variant.offset, type === "Rational" ? values.length / 2 : values.length);
    let start = entry + 4 + variant.offset;
    if (overflowBytes(field, variant) > 0) {
      setUnsigned(view, start, variant.offset, offset + overflow);
      start = overflow;
      overflow += overflowBytes(field, variant);
    }
    const width = NUMBER_BYTES[type];
    for (let i = 0; i < values.length; i++) setUnsigned(view, start + i * width, width, values[i]);
    entry += variant.entry;
  }
  setUnsigned(view, entry, variant.offset, next);
  return bytes;
}
