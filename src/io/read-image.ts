import { checkOptionNames } from "./arguments.js";
import type { HostImage } from "./host-image.js";
import type { OpenOptions } from "./image-file.js";
import { type ImageSource, withImage } from "./open-image.js";
import { OPEN_OPTIONS } from "./open-options.js";
import { SELECTION_OPTIONS, type Selection, select } from "./select.js";
import { readWhole } from "./stored-image.js";

export interface ReadImageOptions extends Selection, OpenOptions {}

/**
 * Reads a TIFF or .npy file, from a path, a `File` or `Blob`, or its bytes. The content decides the format.
 * Rejects with a `FileError` if the file is missing, damaged or of an unsupported kind.
 *
 * @example
 * const { data, shape, spacing } = await readImage("cells.tif", { channel: 1 });
 */
export async function readImage(source: ImageSource, options: ReadImageOptions = {}): Promise<HostImage> {
  checkOptionNames("readImage", options, [...SELECTION_OPTIONS, ...OPEN_OPTIONS]);
  return await withImage(
    "readImage",
    source,
    (image) => readWhole(select("readImage", image, image.name, options)),
    options,
  );
}
