// From the strips and tiles of pages to the values of an array.
import { bytesOf, itemSize, type TypedArray } from "../../dtype.js";
import { type ByteSource, byteWindow, readBytes } from "../byte-source.js";
import { appendExtent, type Extent, readExtents } from "../extents.js";
import { damaged } from "../format-error.js";
import { swapBytes, widenHalfFloats } from "../samples.js";
import { allocate } from "../stored-image.js";
import { RAW } from "./codecs.js";
import { unpackBits } from "./packed-bits.js";
import { type Page, type Region, segmentRegion, segmentRowBytes, segmentsPerPlane } from "./page.js";
import { undoFloatingPoint, undoHorizontal } from "./predictors.js";
import { Predictor } from "./tags.js";

export function planeSize({ width, height, interleaved }: Page): number {
  return width * height * interleaved;
}

/** Reads planes, numbered through all `pages`, into `target` one after another. The pages are alike in shape. */
export async function readPlanes(
  source: ByteSource,
  pages: Page[],
  planes: number[],
  target: TypedArray,
): Promise<void> {
  const [first] = pages;
  const planeBytes = planeSize(first) * itemSize(first.dtype);
  const extents: Extent[] = [];
  for (const [position, plane] of planes.entries()) {
    const page = pages[Math.floor(plane / first.planes)];
    const firstSegment = (plane % first.planes) * segmentsPerPlane(page);
    if (isVerbatim(page)) addExtents(extents, page, firstSegment, position * planeBytes);
    else await decodePlane(source, page, firstSegment, target, position * planeBytes);
  }
  await readExtents(source, extents, target, first.littleEndian);
}

function hasNativeSamples({ bits, dtype }: Page): boolean {
  return bits === 8 * itemSize(dtype);
}

function isVerbatim(page: Page): boolean {
  return page.codec === RAW && page.segmentWidth === page.width && hasNativeSamples(page);
}

function addExtents(extents: Extent[], page: Page, firstSegment: number, planeOffset: number): void {
  const rowBytes = segmentRowBytes(page);
  for (let segment = firstSegment; segment < firstSegment + segmentsPerPlane(page); segment++) {
    const { top, rows } = segmentRegion(page, segment);
    appendExtent(extents, {
      fileOffset: page.offsets[segment],
      targetOffset: planeOffset + top * rowBytes,
      length: rows * rowBytes,
    });
  }
}

async function decodePlane(
  source: ByteSource,
  page: Page,
  firstSegment: number,
  target: TypedArray,
  planeOffset: number,
): Promise<void> {
  const { codec, number } = page;
  const decode = await codec.load();
  const rowBytes = segmentRowBytes(page);
  // Segments at the lower edge may or may not be padded to the full height.
  const capacity = Math.min(page.segmentHeight * rowBytes, source.size * codec.maxExpansion);
  const decoded = allocate("uint8", capacity);
  for (let segment = firstSegment; segment < firstSegment + segmentsPerPlane(page); segment++) {
    const region = segmentRegion(page, segment);
    const needed = region.rows * rowBytes;
    const storedBytes = codec === RAW ? needed : page.byteCounts[segment];
    const stored = await readBytes(source, page.offsets[segment], storedBytes, `the pixels of page ${number}`);
    const length = await decode(stored, decoded);
    if (length > decoded.length)
      throw damaged(`the ${codec.name} data of page ${number} inflates past its declared size`);
    if (length < needed) throw damaged(`the ${codec.name} data of page ${number} ends before its declared size`);
    placeRegion(page, toHostSamples(page, decoded.subarray(0, needed), region.rows), region, target, planeOffset);
  }
}

/** Undoes the predictor, the byte order and any packing, in place where the samples keep their size. */
function toHostSamples(page: Page, bytes: Uint8Array, rows: number): Uint8Array {
  const { bits, dtype, interleaved, predictor } = page;
  const rowLength = page.segmentWidth * interleaved;
  if (bits % 8 !== 0) {
    const unpacked = allocate(bits < 8 ? "uint8" : "uint16", rows * rowLength);
    unpackBits(bytes, bits, rowLength, unpacked);
    return bytesOf(unpacked);
  }
  if (predictor === Predictor.FloatingPoint) undoFloatingPoint(bytes, bits / 8, rowLength, interleaved);
  else if (!page.littleEndian) swapBytes(bytes, bits / 8);
  if (predictor === Predictor.Horizontal) undoHorizontal(bytes, bits / 8, rowLength, interleaved);
  if (dtype !== "float32" || bits === 32) return bytes;
  const widened = allocate("float32", rows * rowLength);
  widenHalfFloats(new Uint16Array(bytes.buffer, bytes.byteOffset, widened.length), widened);
  return bytesOf(widened);
}

function placeRegion(page: Page, samples: Uint8Array, region: Region, target: TypedArray, planeOffset: number): void {
  const pixelBytes = page.interleaved * itemSize(page.dtype);
  const start = planeOffset + (region.top * page.width + region.left) * pixelBytes;
  const window = byteWindow(target, start, ((region.rows - 1) * page.width + region.columns) * pixelBytes);
  if (page.segmentWidth === page.width) {
    window.set(samples);
    return;
  }
  for (let row = 0; row < region.rows; row++) {
    const from = row * page.segmentWidth * pixelBytes;
    window.set(samples.subarray(from, from + region.columns * pixelBytes), row * page.width * pixelBytes);
  }
}
