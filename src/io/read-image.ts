import { checkOptionNames } from "./arguments.js";
import type { HostImage } from "./host-image.js";
import type { OpenOptions } from "./image-file.js";
import { type ImageSource, type OpenImage, withImage } from "./open-image.js";
import { OPEN_OPTIONS } from "./open-options.js";
import { SELECTION_OPTIONS, type Selection, select } from "./select.js";
import { readWhole } from "./stored-image.js";

/** Which image of a file to read, and which part of it. */
export interface ReadImageOptions extends Selection, OpenOptions {}

/**
 * Reads a TIFF, NIfTI, .npy or raw file, from a path, a `File` or `Blob`, or its bytes; or a folder that is an OME-Zarr
 * or holds numbered slices. The content decides the format.
 * Rejects with a `FileError` if the file is missing, damaged or of an unsupported kind.
 *
 * @example
 * const { data, shape, spacing } = await readImage("cells.tif", { channel: 1, region: { z: [10, 20] } });
 */
export async function readImage(source: ImageSource, options: ReadImageOptions = {}): Promise<HostImage> {
  checkOptionNames("readImage", options, [...SELECTION_OPTIONS, ...OPEN_OPTIONS]);
  async function read(file: OpenImage): Promise<HostImage> {
    const image = await readWhole(select("readImage", file, file.name, options));
    return file.notes.length > 0 ? { ...image, notes: [...file.notes] } : image;
  }
  return await withImage("readImage", source, read, options);
}
