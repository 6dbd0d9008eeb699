import { type ByteSource, readBytes } from "./byte-source.js";
import { FormatError, unsupported } from "./format-error.js";
import type { ImageFile } from "./image-file.js";
import { openNpy } from "./npy/read.js";
import type { StoredImage } from "./stored-image.js";
import { openTiff } from "./tiff/read.js";

interface Format {
  name: string;
  /** Any of these at `offset` identifies the format; a character stands for a byte. */
  signatures: string[];
  offset?: number;
  /** Absent for formats that are recognised only to be refused by name. */
  open?: (source: ByteSource) => Promise<StoredImage>;
}

const FORMATS: Format[] = [
  { name: "TIFF", signatures: ["II*\0", "MM\0*", "II+\0", "MM\0+"], open: openTiff },
  { name: ".npy", signatures: ["\x93NUMPY"], open: openNpy },
  { name: "PNG", signatures: ["\x89PNG"] },
  { name: "JPEG", signatures: ["\xff\xd8\xff"] },
  { name: "gzip", signatures: ["\x1f\x8b"] },
  { name: "zip or .npz", signatures: ["PK\x03\x04"] },
  { name: "HDF5", signatures: ["\x89HDF"] },
  { name: "Zeiss CZI", signatures: ["ZISRAWFILE"] },
  { name: "Nikon ND2", signatures: ["\xda\xce\xbe\x0a"] },
  { name: "NIfTI", signatures: ["n+1\0"], offset: 344 },
  { name: "NIfTI", signatures: ["n+2\0"], offset: 4 },
  { name: "DICOM", signatures: ["DICM"], offset: 128 },
];

const SIGNATURE_BYTES = 512;

/** Opens a file as the format that its first bytes announce. */
export async function identifyImage(source: ByteSource): Promise<ImageFile> {
  if (source.size === 0) throw new FormatError("the file is empty.");
  const start = String.fromCharCode(
    ...(await readBytes(source, 0, Math.min(source.size, SIGNATURE_BYTES), "the start")),
  );
  const format = FORMATS.find(({ signatures, offset }) => signatures.some((bytes) => start.startsWith(bytes, offset)));
  if (!format) throw new FormatError("this is not a TIFF or .npy file.");
  if (!format.open) throw unsupported(`the ${format.name} format`, "Convert the file to TIFF or .npy.");
  return { format: format.name, details: {}, notes: [], ...(await format.open(source)) };
}
