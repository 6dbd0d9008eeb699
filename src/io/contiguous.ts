/** Boxes out of values that lie in a file uncompressed and in C order. */
import { bytesOf, type DType, itemSize, type TypedArray, typedArrayClass } from "../dtype.js";
import { type Shape, sizeOf } from "../shape.js";
import { type Box, copyBox, indicesIn, intersection, placeIn, wholeBox } from "./boxes.js";
import type { ByteSource } from "./byte-source.js";
import { type Job, runJobs } from "./jobs.js";
import { swapBytes } from "./samples.js";
import type { StoredImage } from "./stored-image.js";

interface ContiguousValues {
  source: ByteSource;
  offset: number;
  dtype: DType;
  littleEndian: boolean;
}

/** A piece is swapped and copied while it is still in the cache. */
const PIECE_BYTES = 2 ** 20;
/** Reading across a gap of this size costs no more than another call of the system. */
const BRIDGED_GAP_BYTES = 2 ** 13;

/** Boxes that are each one run of the stored values, and together cover the wanted ones. */
function* piecesCovering(stored: Box, wanted: Box, sampleBytes: number): Generator<Box> {
  let axis = stored.shape.length - 1;
  let stepBytes = sampleBytes;
  for (; axis > 0; axis--) {
    const gapBytes = (stored.shape[axis] - wanted.shape[axis]) * stepBytes;
    if (gapBytes > BRIDGED_GAP_BYTES || stored.shape[axis] * stepBytes > PIECE_BYTES) break;
    stepBytes *= stored.shape[axis];
  }
  const steps = Math.floor(PIECE_BYTES / stepBytes);
  const end = wanted.start[axis] + wanted.shape[axis];
  for (const outer of indicesIn({ start: wanted.start.slice(0, axis), shape: wanted.shape.slice(0, axis) })) {
    for (let first = wanted.start[axis]; first < end; first += steps) {
      yield {
        start: [...outer, first, ...stored.start.slice(axis + 1)],
        shape: [...outer.map(() => 1), Math.min(steps, end - first), ...stored.shape.slice(axis + 1)],
      };
    }
  }
}

/** The jobs that fill the part of `box` that lies in `stored`, which is where the values belong in the image. */
export function* contiguousJobs(values: ContiguousValues, stored: Box, box: Box, target: TypedArray): Generator<Job> {
  const { source, offset, dtype, littleEndian } = values;
  const sampleBytes = itemSize(dtype);
  const wanted = intersection(stored, box);
  for (const piece of piecesCovering(stored, wanted, sampleBytes)) {
    const length = sizeOf(piece.shape);
    const first = placeIn(box, piece.start);
    const lastIndex = piece.start.map((start, axis) => start + piece.shape[axis] - 1);
    const isRunOfTarget =
      sizeOf(intersection(piece, box).shape) === length && placeIn(box, lastIndex) - first + 1 === length;
    yield async (scratch) => {
      const bytes = isRunOfTarget
        ? bytesOf(target.subarray(first, first + length))
        : scratch.take(length * sampleBytes);
      await source.readInto(bytes, offset + placeIn(stored, piece.start) * sampleBytes);
      if (!littleEndian) swapBytes(bytes, sampleBytes);
      if (!isRunOfTarget) copyBox(new (typedArrayClass(dtype))(bytes.buffer, 0, length), piece, target, box);
    };
  }
}

/** The caller has checked that the file holds them all. */
export function contiguousArray(values: ContiguousValues, shape: Shape): Pick<StoredImage, "chunkShape" | "readBox"> {
  const withAnAxis = (box: Box): Box => (shape.length > 0 ? box : wholeBox([1]));
  return {
    chunkShape: shape.map((length, axis) => (axis === shape.length - 1 ? Math.max(length, 1) : 1)),
    readBox: (box, target) => runJobs(contiguousJobs(values, withAnAxis(wholeBox(shape)), withAnAxis(box), target)),
  };
}

/** Bytes after the last value may be a second array, or betray a shape that is too small. */
export function noteUnreadBytes({ size }: ByteSource, end: number): string[] {
  return size > end ? [`Its last ${size - end} bytes lie beyond the shape that it declares, and were not read.`] : [];
}
