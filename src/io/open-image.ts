import { loadFiles } from "#io/platform";
import { isPath } from "./arguments.js";
import type { PathGuard } from "./folder.js";
import { identifyFolder, identifyImage } from "./formats.js";
import { checkChoice, type ImageFile, type OpenOptions } from "./image-file.js";
import { checkOpenOptions } from "./open-options.js";
import { openRaw } from "./raw.js";
import { namingFile, openInput } from "./read-file.js";
import { withScalingSettled } from "./scaling.js";

/** A path or `file:` URL, a `File` or `Blob`, or the bytes of a file. */
export type ImageSource = string | URL | Blob | Uint8Array | ArrayBuffer;

/** An image file or folder that is open. Whatever is wrong with it is a `FileError`, now or from a read. */
export interface OpenImage extends ImageFile {
  /** What errors call it. */
  readonly name: string;
  close(): Promise<void>;
}

interface ImageInput {
  name: string;
  identify(): Promise<ImageFile>;
  close?(): Promise<void>;
}

async function findFolderOf(operation: string, source: ImageSource, guard?: PathGuard) {
  if (!isPath(source)) return undefined;
  const { findFolder, toPath } = await loadFiles(operation, source);
  const name = toPath(operation, source);
  return { name, ...(await namingFile(operation, name, () => findFolder(name, guard))) };
}

async function openImageInput(
  operation: string,
  source: ImageSource,
  options: OpenOptions,
  guard?: PathGuard,
): Promise<ImageInput> {
  const { raw } = options;
  const place = raw ? undefined : await findFolderOf(operation, source, guard);
  if (place?.isFolder) return { name: place.name, identify: () => identifyFolder(place.folder, options) };
  const { name, bytes } = await openInput(operation, source);
  const identify = async () => (raw ? openRaw(bytes, raw) : await identifyImage(bytes, options, place?.folder));
  return { name, identify, close: () => bytes.close() };
}

/** `guard` is asked about each file that `source` leads to: chunks, slices and the other files of an OME-TIFF. */
export async function openImage(
  operation: string,
  source: ImageSource,
  options: OpenOptions = {},
  guard?: PathGuard,
): Promise<OpenImage> {
  checkOpenOptions(operation, options);
  const input = await openImageInput(operation, source, options, guard);
  const { name } = input;
  let file: ImageFile | undefined;
  async function close(): Promise<void> {
    await file?.close?.();
    await input.close?.();
  }
  try {
    const image = await namingFile(operation, name, async () => {
      file = await input.identify();
      // Most formats have only one of each, and never look at these options.
      checkChoice("series", options.series, Number(file.details.series ?? 1));
      checkChoice("level", options.level, Number(file.details.levels ?? 1));
      return withScalingSettled(file, options.rescale);
    });
    return {
      ...image,
      name,
      async readBox(box, target) {
        if (!box.shape.includes(0)) await namingFile(operation, name, () => image.readBox(box, target));
      },
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Runs `work` on an image, and closes it. */
export async function withImage<T>(
  operation: string,
  source: ImageSource,
  work: (image: OpenImage) => T | Promise<T>,
  options: OpenOptions = {},
): Promise<T> {
  const image = await openImage(operation, source, options);
  try {
    return await namingFile(operation, image.name, async () => work(image));
  } finally {
    await image.close();
  }
}
