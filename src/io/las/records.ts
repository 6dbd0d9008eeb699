/** The variable-length records of a LAS file. Extended ones follow the points, and have a longer size field. */
import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged } from "../format-error.js";
import type { LasRecord } from "../point-cloud.js";

type Kind = Pick<LasRecord, "userId" | "recordId">;

export const EXTRA_BYTES: Kind = { userId: "LASF_Spec", recordId: 4 };
export const WAVEFORMS: Kind = { userId: "LASF_Spec", recordId: 65535 };
export const LASZIP: Kind = { userId: "laszip encoded", recordId: 22204 };
export const MOST_RECORD_BYTES = 65535;

const DESCRIPTION_BYTES = 32;
const headerBytes = (extended: boolean | undefined): number => (extended ? 60 : 54);

export function isKind({ userId, recordId }: Kind): (record: LasRecord) => boolean {
  return (record) => record.userId === userId && record.recordId === recordId;
}

/** Whether it describes how or in which order one file stores its points, and so is wrong for any other. */
export function describesStorage(record: LasRecord): boolean {
  const kinds = [EXTRA_BYTES, LASZIP, { userId: "LAStools", recordId: 30 }];
  return ["copc", "voxkiln"].includes(record.userId) || kinds.some((kind) => isKind(kind)(record));
}

/** Text that is padded with zeros. */
export function getText(bytes: Uint8Array, start: number, length: number): string {
  return new TextDecoder()
    .decode(bytes.subarray(start, start + length))
    .replace(/\0.*/s, "")
    .trim();
}

export function setText(bytes: Uint8Array, start: number, length: number, text: string): void {
  new TextEncoder().encodeInto(text, bytes.subarray(start, start + length));
}

export async function readRecords(
  source: ByteSource,
  { start, end, count, extended }: { start: number; end: number; count: number; extended: boolean },
): Promise<LasRecord[]> {
  const size = headerBytes(extended);
  const records: LasRecord[] = [];
  for (let at = start; records.length < count; ) {
    const head = await readBytes(source, at, size, "a variable-length record");
    const view = viewOf(head);
    const length = extended ? Number(view.getBigUint64(20, true)) : view.getUint16(20, true);
    const data = await readBytes(source, at + size, length, "a variable-length record");
    at += size + length;
    if (at > end) throw damaged("its variable-length records run into its points");
    const description = getText(head, size - DESCRIPTION_BYTES, DESCRIPTION_BYTES);
    records.push({
      userId: getText(head, 2, 16),
      recordId: view.getUint16(18, true),
      description,
      data,
      ...(extended && { extended }),
    });
  }
  return records;
}

export function recordBytes(records: readonly LasRecord[]): number {
  return records.reduce((sum, { data, extended }) => sum + headerBytes(extended) + data.length, 0);
}

export function encodeRecord(
  { userId, recordId, description, data, extended }: LasRecord,
  minor: number,
): Uint8Array[] {
  const head = new Uint8Array(headerBytes(extended));
  const view = viewOf(head);
  if (minor === 0) view.setUint16(0, 0xaabb, true);
  setText(head, 2, 16, userId);
  view.setUint16(18, recordId, true);
  if (extended) view.setBigUint64(20, BigInt(data.length), true);
  else view.setUint16(20, data.length, true);
  setText(head, head.length - DESCRIPTION_BYTES, DESCRIPTION_BYTES, description);
  return [head, data];
}
