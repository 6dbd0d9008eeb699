import { identifyImage } from "./formats.js";
import type { ImageFile, OpenOptions } from "./image-file.js";
import { checkOpenOptions } from "./open-options.js";
import { openRaw } from "./raw.js";
import { namingFile, openInput } from "./read-file.js";

export type ImageSource = string | URL | Blob | Uint8Array | ArrayBuffer;

/** An image file that is open. Whatever is wrong with it is a `FileError`, now or from a read. */
export interface OpenImage extends ImageFile {
  /** What errors call it. */
  readonly name: string;
  close(): Promise<void>;
}

export async function openImage(operation: string, source: ImageSource, options: OpenOptions = {}): Promise<OpenImage> {
  checkOpenOptions(operation, options);
  const { name, bytes } = await openInput(operation, source);
  try {
    const stored = await namingFile(operation, name, async () =>
      options.raw ? openRaw(bytes, options.raw) : identifyImage(bytes),
    );
    return {
      ...stored,
      name,
      readBox: (box, target) => namingFile(operation, name, () => stored.readBox(box, target)),
      close: () => bytes.close(),
    };
  } catch (error) {
    await bytes.close();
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
