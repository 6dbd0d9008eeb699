import { isComplex } from "../dtype.js";
import { ArgumentError, describeValue } from "../errors.js";
import { sizeOf } from "../shape.js";
import { oneOf, type Refusal, refusalFor } from "./arguments.js";
import type { ImageCompression, Planner, WritePlan, WriteStoredOptions } from "./image-format.js";
import { planNifti } from "./nifti/write.js";
import { planNpy } from "./npy/write.js";
import type { AnyImage } from "./slabs.js";
import type { ImageHeader } from "./stored-image.js";
import { tiffPlanner } from "./tiff/write.js";
import { resolveTarget } from "./write-file.js";
import { planZarr } from "./zarr/write.js";

interface Format {
  extensions: string[];
  /** The first is the default. */
  compressions: ImageCompression[];
  plan: Planner;
  isFolder?: boolean;
  holdsScaling?: boolean;
}

const FORMATS: Format[] = [
  { extensions: [".tif", ".tiff"], compressions: ["none", "deflate"], plan: tiffPlanner({ requireOme: false }) },
  { extensions: [".ome.tif", ".ome.tiff"], compressions: ["none", "deflate"], plan: tiffPlanner({ requireOme: true }) },
  { extensions: [".zarr"], compressions: ["zstd", "none"], plan: planZarr, isFolder: true },
  { extensions: [".nii"], compressions: ["none"], plan: planNifti, holdsScaling: true },
  { extensions: [".nii.gz"], compressions: ["deflate"], plan: planNifti, holdsScaling: true },
  { extensions: [".npy"], compressions: ["none"], plan: planNpy },
];

const ZARR_OPTIONS = ["pyramidLevels", "omeZarrVersion", "chunkShape"] as const;
const DEFAULT_MEMORY_BYTES = 384 * 2 ** 20;

/** The format that a name asks for, if images are written in it. */
export function imageFormatOf(path: string): Format | undefined {
  const name = path.toLowerCase().replace(/(?<=\.zarr)[\\/]+$/, "");
  return FORMATS.findLast(({ extensions }) => extensions.some((extension) => name.endsWith(extension)));
}

/** Throws the `ArgumentError` that writing would for this name and these options, whatever the image. */
export function checkImagePath(operation: string, path: string, options: WriteStoredOptions): Format {
  const refuse: Refusal = refusalFor(operation);
  const format = imageFormatOf(path);
  if (!format)
    refuse("path", `a name that ends in ${oneOf(FORMATS.map(({ extensions }) => extensions[0]))}`, describeValue(path));
  const { compression, labels = false } = options;
  const [extension] = format.extensions;
  if (compression !== undefined && !format.compressions.includes(compression)) {
    refuse(
      "compression",
      `${oneOf(format.compressions.map(describeValue))} for ${extension}`,
      describeValue(compression),
    );
  }
  if (typeof labels !== "boolean") refuse("labels", "true or false", describeValue(labels));
  for (const name of format.isFolder ? [] : ZARR_OPTIONS) {
    if (options[name] !== undefined)
      refuse(name, `left out for ${extension}, as it is for .zarr`, describeValue(options[name]));
  }
  return format;
}

/** Throws the `ArgumentError` that writing would, and says what the format changes. It touches no file. */
export function planImageFile(
  operation: string,
  path: string,
  header: ImageHeader,
  options: WriteStoredOptions,
): WritePlan {
  const { plan, compressions, holdsScaling } = checkImagePath(operation, path, options);
  if (isComplex(header.dtype)) {
    throw new ArgumentError(operation, { argument: "image.dtype", expected: "a real type", received: header.dtype });
  }
  const planned = plan(operation, header, { ...options, compression: options.compression ?? compressions[0] });
  if (header.scaling && !holdsScaling) planned.changes.push("has no place for the slope and intercept of the values");
  return planned;
}

/** Streams an image of any size into the format that `path` asks for. The result appears whole or not at all. */
export async function writeStoredImage(
  operation: string,
  path: string | URL,
  image: AnyImage,
  options: WriteStoredOptions = {},
): Promise<void> {
  const { overwrite = true, memoryBytes = DEFAULT_MEMORY_BYTES, onProgress } = options;
  const target = await resolveTarget(operation, path, options);
  const { write, work = sizeOf(image.shape) } = planImageFile(operation, target, image, options);
  let done = 0;
  const onSlab = (count: number): void => {
    done += count;
    onProgress?.(done / work);
  };
  await write(image, { operation, path: target, overwrite, memoryBytes, onSlab });
}
