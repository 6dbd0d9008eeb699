/** The public header block of LAS 1.0 to 1.4. */
import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";
import type { LasHeader, LasRecord } from "../point-cloud.js";
import { FIRST_MODERN_FORMAT, POINT_FORMATS } from "./point-formats.js";
import { encodeRecord, getText, isKind, readRecords, recordBytes, setText, WAVEFORMS } from "./records.js";

export interface StoredLasHeader {
  las: Required<LasHeader>;
  count: number;
  recordLength: number;
  /** Where the points start, and where whatever follows them does. */
  start: number;
  end: number;
  isCompressed: boolean;
}

/** The offsets of its fields. */
const AT = {
  fileSourceId: 4,
  globalEncoding: 6,
  projectId: 8,
  version: 24,
  systemIdentifier: 26,
  software: 58,
  created: 90,
  headerBytes: 94,
  pointsStart: 96,
  recordCount: 100,
  pointFormat: 104,
  recordLength: 105,
  legacyCount: 107,
  legacyCountByReturn: 111,
  scale: 131,
  offset: 155,
  bounds: 179,
  waveformsStart: 227,
  extendedStart: 235,
  extendedCount: 243,
  count: 247,
  countByReturn: 255,
};

/** By minor version. */
const HEADER_BYTES = [227, 227, 227, 235, 375];
const HAS_WAVEFORMS = 2;
const COMPRESSION_BITS = 0xc0;

export async function readLasHeader(source: ByteSource): Promise<StoredLasHeader> {
  const [major, minor] = await readBytes(source, AT.version, 2, "the header");
  if (major !== 1 || minor >= HEADER_BYTES.length) throw unsupported(`LAS ${major}.${minor}`);
  const bytes = await readBytes(source, 0, HEADER_BYTES[minor], "the header");
  const view = viewOf(bytes);
  const uint16 = (at: number): number => view.getUint16(at, true);
  const uint32 = (at: number): number => view.getUint32(at, true);
  // Some writers of LAS 1.3 leave out its last field.
  const uint64 = (at: number): number =>
    at < Math.min(bytes.length, uint16(AT.headerBytes)) ? Number(view.getBigUint64(at, true)) : 0;
  const [scale, offset] = [AT.scale, AT.offset].map((at) => [0, 8, 16].map((axis) => view.getFloat64(at + axis, true)));
  if (![...scale, ...offset].every(Number.isFinite) || scale.includes(0))
    throw damaged("its scale or offset is not usable");
  const pointFormat = bytes[AT.pointFormat] & ~COMPRESSION_BITS;
  if (!POINT_FORMATS[pointFormat]) throw unsupported(`LAS point format ${pointFormat}`);
  const start = uint32(AT.pointsStart);
  if (uint16(AT.headerBytes) < HEADER_BYTES[0] || start < uint16(AT.headerBytes))
    throw damaged("its points start inside its header");

  const globalEncoding = uint16(AT.globalEncoding);
  const [extendedStart, extendedCount] =
    minor === 4
      ? [uint64(AT.extendedStart), uint32(AT.extendedCount)]
      : [uint64(AT.waveformsStart), globalEncoding & HAS_WAVEFORMS && 1];
  const hasExtended = extendedCount > 0 && extendedStart >= start;
  const records = [
    ...(await readRecords(source, {
      start: uint16(AT.headerBytes),
      end: start,
      count: uint32(AT.recordCount),
      extended: false,
    })),
    ...(hasExtended
      ? await readRecords(source, { start: extendedStart, end: source.size, count: extendedCount, extended: true })
      : []),
  ];
  return {
    las: {
      version: `1.${minor}`,
      pointFormat,
      scale,
      offset,
      records,
      globalEncoding,
      fileSourceId: uint16(AT.fileSourceId),
      projectId: bytes.slice(AT.projectId, AT.projectId + 16),
      systemIdentifier: getText(bytes, AT.systemIdentifier, 32),
      created: [uint16(AT.created), uint16(AT.created + 2)],
    },
    count: uint64(AT.count) || uint32(AT.legacyCount),
    recordLength: uint16(AT.recordLength),
    start,
    end: hasExtended ? extendedStart : source.size,
    isCompressed: (bytes[AT.pointFormat] & COMPRESSION_BITS) !== 0,
  };
}

/** Changes a header for points that start elsewhere, and are the last thing in the file. */
export function movePointsToEnd(header: Uint8Array, start: number): void {
  viewOf(header).setUint32(AT.pointsStart, start, true);
  if (header[AT.version + 1] === 4) header.fill(0, AT.extendedStart, AT.count);
}

/** What the header says about the points, which is found anew for each file. */
export interface PointSummary {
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
