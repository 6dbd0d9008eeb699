import { requireOptions } from "../../array/arguments.js";
import { ArgumentError } from "../../errors.js";
import type { PathGuard } from "../../io/folder.js";
import type { OpenOptions } from "../../io/image-file.js";
import { type ImageSource, openImage } from "../../io/open-image.js";
import { OPEN_OPTIONS } from "../../io/open-options.js";
import { atIndex, SELECTION_OPTIONS, type Selection, select } from "../../io/select.js";
import { inMemory, type StoredImage } from "../../io/stored-image.js";
import { completeImage, type WritableImage } from "../../io/write-image.js";
import { describeShape } from "../../shape.js";
import { storedVolume, type Volume, volumeInMemory } from "./volume.js";

/** Those of `readImage`. */
export type OpenVolumeOptions = OpenOptions & Selection;

const OPERATION = "openVolume";

function spatialPart(stored: StoredImage, name: string, selection: Selection): StoredImage {
  let image = select(OPERATION, stored, name, selection);
  for (let axis = image.axes.length - 1; axis >= 0; axis--)
    if (!"ZYX".includes(image.axes[axis]) && image.shape[axis] === 1) image = atIndex(image, axis, 0);
  if (/^[ZYX]+$/.test(image.axes)) return image;
  throw new ArgumentError(OPERATION, {
    argument: "source",
    expected: "an image with only spatial axes",
    received: `${name}, of shape ${describeShape(image.shape)} with the axes ${image.axes}`,
    remedy: "Pick one with the options `channel` and `time`.",
  });
}

/**
 * Opens whatever `readImage` reads, and reads only its header. It takes an image in memory too.
 *
 * @example
 * const volume = await openVolume("brain.ome.zarr", { channel: 0 });
 */
export async function openVolume(
  source: ImageSource | WritableImage,
  options: OpenVolumeOptions = {},
): Promise<Volume> {
  requireOptions(OPERATION, options, [...OPEN_OPTIONS, ...SELECTION_OPTIONS]);
  if (typeof source === "object" && source !== null && "data" in source)
    return volumeInMemory(spatialPart(inMemory(completeImage(OPERATION, source)), "the image", options));
  return await openGuardedVolume(source, options);
}

export async function openGuardedVolume(
  source: ImageSource,
  options: OpenVolumeOptions,
  guard?: PathGuard,
): Promise<Volume> {
  const file = await openImage(OPERATION, source, options, guard);
  try {
    return storedVolume(spatialPart(file, file.name, options), () => file.close());
  } catch (error) {
    await file.close();
    throw error;
  }
}
