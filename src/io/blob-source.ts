import type { ByteSource } from "./byte-source.js";
import { FormatError } from "./format-error.js";

/** Each read is a trip to another process, so a small one fetches the tags or strips that follow it too. */
const LEAST_READ_BYTES = 2 ** 14;

export function blobSource(blob: Blob): ByteSource {
  let ahead: { offset: number; bytes: Uint8Array } = { offset: 0, bytes: new Uint8Array(0) };
  return {
    size: blob.size,
    async readInto(target, offset) {
      let piece = ahead;
      if (offset < piece.offset || offset + target.length > piece.offset + piece.bytes.length) {
        piece = { offset, bytes: await readSlice(blob, offset, Math.max(target.length, LEAST_READ_BYTES)) };
        if (target.length < LEAST_READ_BYTES) ahead = piece;
      }
      const start = offset - piece.offset;
      target.set(piece.bytes.subarray(start, start + target.length));
    },
    close: async () => {},
  };
}

async function readSlice(blob: Blob, offset: number, length: number): Promise<Uint8Array> {
  try {
    return new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
  } catch (cause) {
    throw new FormatError("it cannot be read. It may be a folder, or have changed since it was chosen.", { cause });
  }
}
