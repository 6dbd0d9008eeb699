import { type ByteSource, readSignature } from "./byte-source.js";
import { FormatError, unsupported } from "./format-error.js";
import { readLas } from "./las/read.js";
import { readLasHeader } from "./las/read-header.js";
import { readNpyPoints } from "./npy/read-points.js";
import { readPcd } from "./pcd/read.js";
import { readPly } from "./ply/read.js";
import type { PointCloud } from "./point-cloud.js";
import { readFile } from "./read-file.js";
import { readTextPoints } from "./text/read.js";

const SIGNATURE_BYTES = 2 ** 13;

/** Each is tested on the start of a file, where a character stands for a byte. */
const READERS: [signature: RegExp, name: string, read: (source: ByteSource) => Promise<PointCloud>][] = [
  [/^(\xef\xbb\xbf)?\s*ply\s/i, "PLY", readPly],
  [/^LASF/, "LAS", readLas],
  [/^\x93NUMPY/, ".npy", readNpyPoints],
  [
    /^(\xef\xbb\xbf)?\s*(#[^\r\n]*[\r\n]\s*)*(# \.PCD|(VERSION|FIELDS|COLUMNS)\s[\s\S]*\s(POINTS|WIDTH)\s)/,
    "PCD",
    readPcd,
  ],
];

/** Some of these have lines of three numbers, and would pass for XYZ. */
const OTHER_FORMATS: [signature: RegExp, name: string][] = [
  [/^ASTM-E57/, "E57"],
  [/^(II[*+]\0|MM\0[*+])/, "TIFF"],
  [/^.\x8b/, "gzip"],
  [/^PK(?=[^ -~]{2})/, "zip, .npz or .xlsx"],
  [/^solid\b[\s\S]*\bfacet\b/, "STL"],
  [/^(ST)?C?N?OFF\s/, "OFF"],
  [/^\s*ncols\s+\d+\s+nrows\s/i, "Esri ASCII grid"],
  [/^# vtk DataFile/, "VTK"],
  [/^v[ \t]+[-\d.].*\s+v[nt]?[ \t]/m, "OBJ"],
  [/^(\d+\s*\n){2}(\S+ \S+ \S+\s*\n){4}/, "PTX"],
];

/** The name of the format that a file's start announces, whether or not it can be read. Plain text announces none. */
export async function pointFormatOf(source: ByteSource): Promise<string | undefined> {
  const start = await readSignature(source, SIGNATURE_BYTES);
  const name = [...READERS, ...OTHER_FORMATS].find(([signature]) => signature.test(start))?.[1];
  return name === "LAS" && (await readLasHeader(source)).isCompressed ? "LAZ" : name;
}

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
    const start = await readSignature(bytes, SIGNATURE_BYTES);
    const read = READERS.find(([signature]) => signature.test(start))?.[2];
    if (read) return read(bytes);
    const other = OTHER_FORMATS.find(([signature]) => signature.test(start))?.[1];
    if (other) throw unsupported(`the ${other} format`, "Convert the file to PLY, PCD, LAS, .npy, XYZ or CSV.");
    return readTextPoints(bytes);
  });
}
