/** What the writer of an image format is given, and what it offers. */
import type { Shape } from "../shape.js";
import type { AnyImage, SlabOptions } from "./slabs.js";
import type { ImageHeader } from "./stored-image.js";
import type { WriteOptions } from "./write-file.js";

/** TIFF takes "none" or "deflate", and OME-Zarr "zstd" or "none". */
export type ImageCompression = "none" | "deflate" | "zstd";

/** How an image is stored. */
export interface WriteImageOptions extends WriteOptions {
  /** "none" by default or "deflate" for TIFF, and "zstd" by default or "none" for OME-Zarr. */
  compression?: ImageCompression;
  /** Whether the values are labels, which the pyramid of an OME-Zarr must not average. */
  labels?: boolean;
  /** For OME-Zarr, with the full size. By default, as many as bring every spatial axis down to 256. */
  pyramidLevels?: number;
  /** "0.5" by default, which is Zarr 3. "0.4" is Zarr 2. */
  omeZarrVersion?: "0.4" | "0.5";
}

export interface WriteStoredOptions extends WriteImageOptions {
  /** About the most that is held of the image at once. */
  memoryBytes?: number;
  /** For OME-Zarr, along the axes as they are written. */
  chunkShape?: Shape;
  /** The size of the largest classic TIFF. Tests lower it to reach the large forms with small images. */
  classicTiffLimit?: number;
  /** Hears the share of the work that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

export interface WriteJob extends Omit<SlabOptions, "grain"> {
  readonly operation: string;
  readonly path: string;
  readonly overwrite: boolean;
}

export interface WritePlan {
  /** What the file will not hold as it is in the image, in sentences that follow the file's name. */
  readonly changes: string[];
  /** How many values `onSlab` will hear of, if more than the image has. */
  readonly work?: number;
  write(image: AnyImage, job: WriteJob): Promise<void>;
}

/** Throws an `ArgumentError` for an image that the format cannot hold. */
export type Planner = (
  operation: string,
  header: ImageHeader,
  options: WriteStoredOptions & { compression: ImageCompression },
) => WritePlan;

export const NPY_HOLDS_ALL = "A .npy file holds any array.";

/** The change, if any, from an image's axes to those in the file. */
export function describeAxisChange(before: string, after: string): string[] {
  return before === after ? [] : [`has the axes ${after} in place of ${before}`];
}
