import { type ByteSource, byteWindow } from "./byte-source.js";
import { swapBytes } from "./samples.js";

/** A run of bytes that goes from the file into an array unchanged, byte order apart. */
export interface Extent {
  fileOffset: number;
  targetOffset: number;
  length: number;
}

// A piece is swapped while it is still in the cache and while the next ones are being read.
const PIECE_BYTES = 2 ** 21;
const READS_IN_FLIGHT = 4;

/** Adds an extent to the list, as part of the last one if it continues that. */
export function appendExtent(extents: Extent[], next: Extent): void {
  const last = extents.at(-1);
  const continues =
    last && last.fileOffset + last.length === next.fileOffset && last.targetOffset + last.length === next.targetOffset;
  if (continues) last.length += next.length;
  else extents.push(next);
}

function* piecesOf(extents: Extent[]): Generator<Extent> {
  for (const { fileOffset, targetOffset, length } of extents) {
    for (let done = 0; done < length; done += PIECE_BYTES) {
      yield {
        fileOffset: fileOffset + done,
        targetOffset: targetOffset + done,
        length: Math.min(PIECE_BYTES, length - done),
      };
    }
  }
}

export async function readExtents(
  source: ByteSource,
  extents: Extent[],
  target: ArrayBufferView & { BYTES_PER_ELEMENT: number },
  littleEndian: boolean,
): Promise<void> {
  const pieces = piecesOf(extents);
  async function readPieces(): Promise<void> {
    for (const { fileOffset, targetOffset, length } of pieces) {
      const bytes = byteWindow(target, targetOffset, length);
      await source.readInto(bytes, fileOffset);
      if (!littleEndian) swapBytes(bytes, target.BYTES_PER_ELEMENT);
    }
  }
  // Even after a failure, no read may be left running when the file is closed.
  for (const outcome of await Promise.allSettled(Array.from({ length: READS_IN_FLIGHT }, readPieces))) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}
