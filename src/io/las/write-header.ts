import { viewOf } from "../byte-source.js";
import type { LasHeader, LasRecord } from "../point-cloud.js";
import { AT, HAS_WAVEFORMS, HEADER_BYTES } from "./header-layout.js";
import { FIRST_MODERN_FORMAT } from "./point-formats.js";
import { encodeRecord, isKind, recordBytes, setText, WAVEFORMS } from "./records.js";

/** What the header says about the points, which is found anew for each file. */
interface PointSummary {
  count: number;
  recordLength: number;
  /** The least and the greatest x, y and z. */
  bounds: [number, number][];
  /** For return numbers from 1 to 15. */
  countByReturn: number[];
}

export function minorVersion(version: string): number {
  return Number(version.slice(2));
}

/** All that comes before the points, and all that follows them. */
export function encodeLasFrame(las: Required<LasHeader>, points: PointSummary): [Uint8Array[], Uint8Array[]] {
  const minor = minorVersion(las.version);
  const before = las.records.filter(({ extended }) => !extended);
  const after = las.records.filter(({ extended }) => extended);
  const startSignature = minor === 0 ? Uint8Array.of(0xdd, 0xcc) : new Uint8Array(0);
  const bytes = new Uint8Array(HEADER_BYTES[minor]);
  const view = viewOf(bytes);
  const start = bytes.length + recordBytes(before) + startSignature.length;
  const end = start + points.count * points.recordLength;
  const waveforms = after.findIndex(isKind(WAVEFORMS));

  const setAll = (at: number, values: ArrayBufferView): void => bytes.set(new Uint8Array(values.buffer), at);
  const setUint64 = (at: number, ...values: number[]): void => setAll(at, BigUint64Array.from(values, BigInt));
  setText(bytes, 0, 4, "LASF");
  setAll(AT.fileSourceId, Uint16Array.of(las.fileSourceId, las.globalEncoding & ~(waveforms < 0 ? HAS_WAVEFORMS : 0)));
  bytes.set(las.projectId, AT.projectId);
  bytes.set([1, minor], AT.version);
  setText(bytes, AT.systemIdentifier, 32, las.systemIdentifier);
  setText(bytes, AT.software, 32, "voxkiln");
  setAll(AT.created, Uint16Array.of(...las.created, bytes.length));
  view.setUint32(AT.pointsStart, start, true);
  view.setUint32(AT.recordCount, before.length, true);
  bytes[AT.pointFormat] = las.pointFormat;
  view.setUint16(AT.recordLength, points.recordLength, true);
  if (las.pointFormat < FIRST_MODERN_FORMAT) {
    view.setUint32(AT.legacyCount, points.count, true);
    setAll(AT.legacyCountByReturn, Uint32Array.from(points.countByReturn.slice(0, 5)));
  }
  setAll(AT.scale, Float64Array.from(las.scale));
  setAll(AT.offset, Float64Array.from(las.offset));
  setAll(AT.bounds, Float64Array.from(points.bounds.flatMap(([least, greatest]) => [greatest, least])));
  if (waveforms >= 0) setUint64(AT.waveformsStart, end + recordBytes(after.slice(0, waveforms)));
  if (minor === 4) {
    if (after.length > 0) setUint64(AT.extendedStart, end);
    view.setUint32(AT.extendedCount, after.length, true);
    setUint64(AT.count, points.count);
    setUint64(AT.countByReturn, ...points.countByReturn);
  }
  const encodeAll = (records: LasRecord[]): Uint8Array[] => records.flatMap((record) => encodeRecord(record, minor));
  return [[bytes, ...encodeAll(before), startSignature], encodeAll(after)];
}
