/** The points of a LAZ file. laz-perf decodes them, but trusts the header, so that is checked first. */

import { loadLazPerf } from "#io/platform";
import { type ByteSource, checkRange, readBytes, viewOf } from "../byte-source.js";
import { rowBytes } from "../columns.js";
import { damaged, FormatError, unsupported } from "../format-error.js";
import { tooFewRows } from "../records.js";
import { FIRST_MODERN_FORMAT, POINT_FORMATS } from "./point-formats.js";
import { movePointsToEnd, type StoredLasHeader } from "./read-header.js";
import { isKind, LASZIP } from "./records.js";

/** The part of laz-perf that is used. Its own types need those of Emscripten. */
export interface LazPerf {
  HEAPU8: Uint8Array;
  _malloc(bytes: number): number;
  LASZip: new () => { open(file: number, length: number): void; getPoint(target: number): void };
}

const DECODABLE_FORMATS = [0, 1, 2, 3, 6, 7, 8];
const [POINTWISE_CHUNKED, LAYERED_CHUNKED] = [2, 3];
/** More than even identical points reach. */
const MOST_POINTS_PER_BYTE = 2 ** 12;
/** The decoder's memory ends at 2 GiB. */
const MOST_FILE_BYTES = 2e9;
const POINTS_PER_BATCH = 256;

/** The point records as LAS has them, to be read once and in order. */
export async function openLaz(source: ByteSource, header: StoredLasHeader): Promise<ByteSource> {
  const { las, count, recordLength } = header;
  const remedy = "Convert the file to LAS with laszip or PDAL.";
  if (!DECODABLE_FORMATS.includes(las.pointFormat)) throw unsupported("LAZ with waveforms", remedy);
  if (source.size > MOST_FILE_BYTES) throw unsupported("a LAZ file above 2 GB", remedy);
  const settings = las.records.find(isKind(LASZIP))?.data;
  if (!settings || settings.length < 16) throw damaged("it is marked as compressed, but does not say how");
  const isLayered = las.pointFormat >= FIRST_MODERN_FORMAT;
  if (viewOf(settings).getUint16(0, true) !== (isLayered ? LAYERED_CHUNKED : POINTWISE_CHUNKED))
    throw unsupported("this early kind of LAZ compression", remedy);

  const { chunks, end } = await readChunkTable(source, header);
  const stated = isLayered
    ? await countLayeredPoints(source, header, chunks)
    : chunks * viewOf(settings).getUint32(12, true);
  const most = Math.min(stated, (end - header.start) * MOST_POINTS_PER_BYTE);
  if (count > most) throw tooFewRows(count, most);

  // Each file gets its own instance, whose memory and whose state after an error go away with it.
  const lazPerf = await loadLazPerf().catch((cause) => {
    throw new FormatError("laz-perf, which decodes LAZ, could not be loaded.", { cause });
  });
  const file = lazPerf._malloc(source.size);
  const batch = lazPerf._malloc(POINTS_PER_BATCH * recordLength);
  if (!file || !batch) throw new FormatError("there is not enough memory to decompress it.");
  const length = await copyTableFirst(source, header, end, lazPerf.HEAPU8.subarray(file, file + source.size));
  const decoder = new lazPerf.LASZip();
  decoding(() => decoder.open(file, length));
  return {
    size: count * recordLength,
    async readInto(target) {
      for (let done = 0; done < target.length; done += POINTS_PER_BATCH * recordLength) {
        const end = batch + Math.min(POINTS_PER_BATCH * recordLength, target.length - done);
        decoding(() => {
          for (let point = batch; point < end; point += recordLength) decoder.getPoint(point);
        });
        target.set(lazPerf.HEAPU8.subarray(batch, end), done);
      }
    },
    close: async () => {},
  };
}

/**
 * Copies the file with its chunk table before the points, and gives the length. If the header claims too many, the
 * decoder then runs out of bytes, where it would have made further points of the table's.
 */
async function copyTableFirst(
  source: ByteSource,
  { start, end }: StoredLasHeader,
  tableStart: number,
  target: Uint8Array,
): Promise<number> {
  const pointsStart = start + end - tableStart;
  await source.readInto(target.subarray(0, start), 0);
  await source.readInto(target.subarray(start, pointsStart), tableStart);
  await source.readInto(target.subarray(pointsStart, end), start);
  movePointsToEnd(target, pointsStart);
  viewOf(target).setBigInt64(pointsStart, BigInt(start), true);
  return end;
}

function decoding(step: () => void): void {
  try {
    step();
  } catch (cause) {
    throw new FormatError("the file is truncated or damaged: its compressed points cannot be decoded.", { cause });
  }
}

async function readChunkTable(
  source: ByteSource,
  { start, end: limit, recordLength }: StoredLasHeader,
): Promise<{ chunks: number; end: number }> {
  const end = Number(viewOf(await readBytes(source, start, 8, "the compressed points")).getBigInt64(0, true));
  if (end <= start)
    throw unsupported("LAZ that was streamed or left unfinished", "Rewrite the file with laszip or PDAL.");
  const chunks = viewOf(await readBytes(source, end, 8, "the compressed points")).getUint32(4, true);
  if (end < start + 8 || end + 8 > limit) throw damaged("its table of chunks is out of place");
  // A chunk starts with one point as it is.
  if ((chunks - 1) * recordLength > end - start) throw damaged(`it claims ${chunks} chunks of points`);
  return { chunks, end };
}

/** After its first point, each chunk states its number of points and the size of each layer. */
async function countLayeredPoints(
  source: ByteSource,
  { las, start, recordLength }: StoredLasHeader,
  chunks: number,
): Promise<number> {
  // Nine layers, one each for colour and infrared, and one for each extra byte.
  const layers =
    9 + las.pointFormat - FIRST_MODERN_FORMAT + recordLength - rowBytes(POINT_FORMATS[las.pointFormat].fields);
  let count = 0;
  for (let chunk = 0, at = start + 8; chunk < chunks; chunk++) {
    const head = await readBytes(source, at + recordLength, 4 + 4 * layers, "a chunk of points");
    const [points, ...sizes] = new Uint32Array(head.buffer);
    const length = sizes.reduce((sum, size) => sum + size, recordLength + head.length);
    checkRange(source, at, length, "a chunk of points");
    count += points;
    at += length;
  }
  return count;
}
