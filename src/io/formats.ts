/** Tells what format a file or a folder has, by its content. */

import { loadZarrReader } from "#io/platform";
import { type ByteSource, readSignature } from "./byte-source.js";
import { GzipSource } from "./compression/gzip-source.js";
import type { Folder } from "./folder.js";
import { FormatError, unsupported } from "./format-error.js";
import type { ImageFile, OpenOptions } from "./image-file.js";
import { openGzippedNifti, openNifti } from "./nifti/read.js";
import { openNpy } from "./npy/read.js";
import { openSlices } from "./slices/read.js";
import { openTiff } from "./tiff/read.js";
import { isZarr } from "./zarr/read-documents.js";

export interface Format {
  name: string;
  /** Any of these at `offset` identifies the format; a character stands for a byte. */
  signatures: string[];
  offset?: number;
  /** Absent for formats that are recognised only to be refused by name. `folder` is where the file lies. */
  open?: (source: ByteSource, options: OpenOptions, folder?: Folder) => Promise<ImageFile>;
}

const FORMATS: Format[] = [
  { name: "TIFF", signatures: ["II*\0", "MM\0*", "II+\0", "MM\0+"], open: openTiff },
  { name: ".npy", signatures: ["\x93NUMPY"], open: openNpy },
  { name: "gzip", signatures: ["\x1f\x8b"], open: openGzip },
  { name: "NIfTI", signatures: ["n+1\0"], offset: 344, open: openNifti },
  { name: "NIfTI", signatures: ["n+2\0"], offset: 4, open: openNifti },
  { name: "two-file NIfTI (.hdr and .img)", signatures: ["ni1\0"], offset: 344 },
  { name: "two-file NIfTI (.hdr and .img)", signatures: ["ni2\0"], offset: 4 },
  { name: "PNG", signatures: ["\x89PNG"] },
  { name: "JPEG", signatures: ["\xff\xd8\xff"] },
  { name: "zip or .npz", signatures: ["PK\x03\x04"] },
  { name: "HDF5", signatures: ["\x89HDF"] },
  { name: "Zeiss CZI", signatures: ["ZISRAWFILE"] },
  { name: "Nikon ND2", signatures: ["\xda\xce\xbe\x0a"] },
  { name: "DICOM", signatures: ["DICM"], offset: 128 },
];

const SIGNATURE_BYTES = 348;

export async function formatOf(source: ByteSource): Promise<Format | undefined> {
  const start = await readSignature(source, SIGNATURE_BYTES);
  return FORMATS.find(({ signatures, offset }) => signatures.some((bytes) => start.startsWith(bytes, offset)));
}

async function openGzip(file: ByteSource): Promise<ImageFile> {
  const content = await GzipSource.open(file);
  try {
    if (await content.holds(SIGNATURE_BYTES)) {
      if ((await formatOf(content))?.name === "NIfTI") return await openGzippedNifti(content);
    }
    throw unsupported("a gzip file that holds no NIfTI image", "Unpack it first.");
  } finally {
    // An open image then holds no decoder until it is read.
    await content.close();
  }
}

/** Opens a file as the format that its first bytes announce. `folder` is where it lies. */
export async function identifyImage(
  source: ByteSource,
  options: OpenOptions = {},
  folder?: Folder,
): Promise<ImageFile> {
  if (source.size === 0) throw new FormatError("the file is empty.");
  const format = await formatOf(source);
  if (!format) throw new FormatError("this is not a TIFF, NIfTI or .npy file. A raw file needs its shape and dtype.");
  if (!format.open) throw unsupported(`the ${format.name} format`, "Convert the file to TIFF, NIfTI or .npy.");
  return await format.open(source, options, folder);
}

export async function identifyFolder(folder: Folder, options: OpenOptions): Promise<ImageFile> {
  if (await isZarr(folder)) return await (await loadZarrReader()).openZarr(folder, options);
  return await openSlices(folder, { formatOf, open: (source) => identifyImage(source, options, folder) });
}
