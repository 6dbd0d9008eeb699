// From the strips and tiles of pages to the values of a box.
import { itemSize, type TypedArray } from "../../dtype.js";
import { type Shape, sizeOf } from "../../shape.js";
import { type Box, cellsUnder, copyBox, indicesIn, intersection, placeIn, wholeBox } from "../boxes.js";
import { byteWindow } from "../byte-source.js";
import { contiguousJobs } from "../contiguous.js";
import { damaged } from "../format-error.js";
import { type Job, runJobs, type Scratch } from "../jobs.js";
import type { StoredImage } from "../stored-image.js";
import { RAW } from "./codecs.js";
import { reverseBits } from "./packed-bits.js";
import { type Page, segmentRowBytes, segmentsPerPlane } from "./page.js";
import { firstOf, type Pages } from "./pages.js";
import { toHostSamples } from "./samples.js";

/** A strip or tile. Its box is in rows, columns and samples, and has the padding at the right but not that below. */
interface Segment {
  offset: number;
  byteCount: number;
  box: Box;
}

/**
 * Which axes of an image are the rows, columns and interleaved samples of a plane, with -1 for any of length 1.
 * The `outerRank` axes before them count the planes.
 */
export function findPixelAxes(shape: Shape, page: Page): { inPlane: number[]; outerRank: number } {
  let outerRank = shape.length;
  const inPlane = [page.interleaved, page.width, page.height].map((length) => {
    if (length === 1) return -1;
    outerRank = shape.slice(0, outerRank).lastIndexOf(length);
    return outerRank;
  });
  return { inPlane: inPlane.reverse(), outerRank };
}

export function pixelsOf(pages: Pages, shape: Shape): Pick<StoredImage, "chunkShape" | "readBox"> {
  const first = firstOf(pages);
  const { inPlane, outerRank } = findPixelAxes(shape, first);
  const planes = wholeBox(shape.slice(0, outerRank));
  const chunk = [first.codec === RAW ? 1 : first.segmentHeight, first.segmentWidth, first.interleaved];
  const segmentBytes = first.codec === RAW ? undefined : first.segmentHeight * segmentRowBytes(first);

  function* jobsFor(box: Box, target: TypedArray): Generator<Job> {
    const window = {
      start: inPlane.map((axis) => box.start[axis] ?? 0),
      shape: inPlane.map((axis) => box.shape[axis] ?? 1),
    };
    const size = sizeOf(window.shape);
    let done = 0;
    for (const index of indicesIn({ start: box.start.slice(0, outerRank), shape: box.shape.slice(0, outerRank) })) {
      const plane = placeIn(planes, index);
      const page = pages.at(Math.floor(plane / first.planes)) as Page;
      yield* planeJobs(page, plane % first.planes, window, target.subarray(done, done + size));
      done += size;
    }
  }
  return {
    chunkShape: shape.map((length, axis) => Math.min(chunk[inPlane.indexOf(axis)] ?? 1, length)),
    readBox: (box, target) => runJobs(jobsFor(box, target), segmentBytes),
  };
}

function* segmentsUnder(page: Page, plane: number, window: Box): Generator<Segment> {
  const { width, height, segmentWidth, segmentHeight, interleaved } = page;
  const across = Math.ceil(width / segmentWidth);
  for (const { start } of cellsUnder(window, [segmentHeight, segmentWidth, interleaved])) {
    const [top, left] = start;
    const number = plane * segmentsPerPlane(page) + (top / segmentHeight) * across + left / segmentWidth;
    const box = { start, shape: [Math.min(segmentHeight, height - top), segmentWidth, interleaved] };
    yield { offset: page.offsets[number], byteCount: page.byteCounts[number], box };
  }
}

/** Of an uncompressed segment, only the wanted rows need be read. */
function wantedRowsOf({ offset, box }: Segment, window: Box, rowBytes: number): Segment {
  const wanted = intersection(box, window);
  const [top, rows] = [wanted.start[0], wanted.shape[0]];
  return {
    offset: offset + (top - box.start[0]) * rowBytes,
    byteCount: rows * rowBytes,
    box: { start: box.start.with(0, top), shape: box.shape.with(0, rows) },
  };
}

function* planeJobs(page: Page, plane: number, window: Box, target: TypedArray): Generator<Job> {
  const { directory, dtype, littleEndian, codec } = page;
  const rowBytes = segmentRowBytes(page);
  const segments = segmentsUnder(page, plane, window);
  if (codec === RAW && page.bits === 8 * itemSize(dtype) && !page.reversedBits) {
    for (const { offset, box } of segments) {
      yield* contiguousJobs({ source: directory.source, offset, dtype, littleEndian }, box, window, target);
    }
    return;
  }
  for (const whole of segments) {
    const segment = codec === RAW ? wantedRowsOf(whole, window, rowBytes) : whole;
    yield async (scratch) => {
      const home = homeOf(page, segment.box, window, target);
      const bytes = await directory.namingFile(() => decodeSegment(page, segment, scratch, home));
      const samples = toHostSamples(page, bytes, segment.box.shape[0]);
      if (!home) copyBox(samples, segment.box, target, window);
    };
  }
}

/** The bytes of `target` in which a compressed segment can be decoded, if it lies there whole and as it is stored. */
function homeOf(page: Page, box: Box, window: Box, target: TypedArray): Uint8Array | undefined {
  const size = itemSize(page.dtype);
  const wanted = intersection(box, window).shape;
  const hasWholeRows = [1, 2].every((axis) => wanted[axis] === box.shape[axis] && wanted[axis] === window.shape[axis]);
  if (page.codec === RAW || page.bits !== 8 * size || !hasWholeRows || wanted[0] !== page.segmentHeight)
    return undefined;
  return byteWindow(target, size * placeIn(window, box.start), size * sizeOf(box.shape));
}

async function decodeSegment(
  page: Page,
  { offset, byteCount, box }: Segment,
  scratch: Scratch,
  home: Uint8Array | undefined,
): Promise<Uint8Array> {
  const { codec, number } = page;
  const rowBytes = segmentRowBytes(page);
  const needed = box.shape[0] * rowBytes;
  // Segments at the lower edge may or may not be padded to the full height.
  const capacity = codec === RAW ? 0 : Math.min(page.segmentHeight * rowBytes, byteCount * codec.maxExpansion);
  const room = home ? 0 : capacity;
  const bytes = scratch.take(room + byteCount);
  const [decoded, stored] = [home ?? bytes.subarray(0, room), bytes.subarray(room)];
  await page.directory.source.readInto(stored, offset);
  if (page.reversedBits) reverseBits(stored);
  if (codec === RAW) return stored;

  const length = await (await codec.load())(stored, decoded);
  if (length > decoded.length)
    throw damaged(`the ${codec.name} data of page ${number} inflates past its declared size`);
  if (length < needed) {
    throw damaged(`the ${codec.name} data of page ${number} ends before its declared size`);
  }
  return decoded.subarray(0, needed);
}
