import { type ByteSource, readBytes, viewOf } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";
import type { LasHeader } from "../point-cloud.js";
import { AT, HAS_WAVEFORMS, HEADER_BYTES } from "./header-layout.js";
import { POINT_FORMATS } from "./point-formats.js";
import { getText, readRecords } from "./records.js";

export interface StoredLasHeader {
  las: Required<LasHeader>;
  count: number;
  recordLength: number;
  /** Where the points start, and where whatever follows them does. */
  start: number;
  end: number;
  isCompressed: boolean;
}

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
