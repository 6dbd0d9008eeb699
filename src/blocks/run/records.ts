/** What a step found in one block: named lists of numbers, in a file whose parts can be read alone. */
import { bytesOf, type DType, dtypeOf, isDType, itemSize, type TypedArray } from "../../dtype.js";
import { type ByteSource, readBytes, viewOf } from "../../io/byte-source.js";
import { damaged } from "../../io/format-error.js";
import { allocate } from "../../io/stored-image.js";

export type BlockRecord = Readonly<Record<string, TypedArray>>;

type Entry = [name: string, dtype: DType, length: number];

/** The file starts with the length of a JSON list of entries. That follows, and then the values of each. */
const PREFIX_BYTES = 4;

export function encodeRecord(record: BlockRecord): Uint8Array[] {
  const entries = Object.entries(record).map(([name, values]) => [name, dtypeOf(values), values.length]);
  const header = new TextEncoder().encode(JSON.stringify(entries));
  return [bytesOf(Uint32Array.of(header.length)), header, ...Object.values(record).map((values) => bytesOf(values))];
}

export interface RecordReader {
  /** All of a list by default. One that the record lacks is empty. */
  read<Values extends TypedArray>(name: string, first?: number, length?: number): Promise<Values>;
}

function parseEntries(bytes: Uint8Array): Entry[] {
  try {
    const entries: Entry[] = JSON.parse(new TextDecoder().decode(bytes));
    if (entries.every(([, dtype, length]) => isDType(dtype) && Number.isInteger(length) && length >= 0)) return entries;
  } catch {
    // It is refused below.
  }
  throw damaged("its list of contents cannot be read");
}

/** Fails for a file that is not whole, as a crash of the machine may leave one. */
export async function openRecord(source: ByteSource): Promise<RecordReader> {
  const headerBytes = viewOf(await readBytes(source, 0, PREFIX_BYTES, "the start")).getUint32(0, true);
  const lists = new Map<string, { dtype: DType; length: number; offset: number }>();
  let offset = PREFIX_BYTES + headerBytes;
  for (const [name, dtype, length] of parseEntries(
    await readBytes(source, PREFIX_BYTES, headerBytes, "the contents"),
  )) {
    lists.set(name, { dtype, length, offset });
    offset += length * itemSize(dtype);
  }
  if (offset !== source.size) throw damaged(`it has ${source.size} bytes in place of ${offset}`);
  return {
    async read<Values extends TypedArray>(name: string, first = 0, length = Infinity): Promise<Values> {
      const list = lists.get(name) ?? { dtype: "float64", length: 0, offset };
      const values = allocate(list.dtype, Math.min(length, list.length - first));
      await source.readInto(bytesOf(values), list.offset + first * itemSize(list.dtype));
      return values as Values;
    },
  };
}
