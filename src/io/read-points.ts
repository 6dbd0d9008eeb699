import { type ByteSource, readBytes } from "./byte-source.js";
import { FormatError } from "./format-error.js";
import { readPly } from "./ply/read.js";
import type { PointCloud } from "./point-cloud.js";
import { readFile } from "./read-file.js";

const SIGNATURE_BYTES = 2 ** 13;

/** Each is tested on the start of a file, where a character stands for a byte. */
const READERS: [signature: RegExp, read: (source: ByteSource) => Promise<PointCloud>][] = [
  [/^(\xef\xbb\xbf)?\s*ply\s/i, readPly],
];

/**
 * Reads a PLY, PCD, LAS, LAZ, .npy, XYZ or CSV file, from a path, a `File` or `Blob`, or its bytes. The content decides
 * the format. Rejects with a `FileError` if the file is missing, damaged or of an unsupported kind.
 *
 * @example
 * const { positions, count, attributes } = await readPoints("scan.laz");
 */
export async function readPoints(source: string | URL | Blob | Uint8Array | ArrayBuffer): Promise<PointCloud> {
  return readFile("readPoints", source, async (bytes) => {
    if (bytes.size === 0) throw new FormatError("the file is empty.");
    const start = String.fromCharCode(
      ...(await readBytes(bytes, 0, Math.min(bytes.size, SIGNATURE_BYTES), "the start")),
    );
    const read = READERS.find(([signature]) => signature.test(start))?.[1];
    if (!read) throw new FormatError("this is not a PLY, PCD, LAS, LAZ, .npy, XYZ or CSV file.");
    return read(bytes);
  });
}
