import { identifyImage } from "./formats.js";
import { namingFile, openInput } from "./read-file.js";
import type { StoredImage } from "./stored-image.js";

export type ImageSource = string | URL | Blob | Uint8Array | ArrayBuffer;

/** An image file that is open. Whatever is wrong with it is a `FileError`, now or from a read. */
export interface OpenImage extends StoredImage {
  /** What errors call it. */
  readonly name: string;
  close(): Promise<void>;
}

export async function openImage(operation: string, source: ImageSource): Promise<OpenImage> {
  const { name, bytes } = await openInput(operation, source);
  try {
    const stored = await namingFile(operation, name, () => identifyImage(bytes));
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
): Promise<T> {
  const image = await openImage(operation, source);
  try {
    return await namingFile(operation, image.name, async () => work(image));
  } finally {
    await image.close();
  }
}
