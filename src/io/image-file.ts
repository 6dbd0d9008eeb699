/** What every image format is asked, and what it answers. */

import type { RealType } from "../dtype.js";
import type { Shape } from "../shape.js";
import type { StoredImage } from "./stored-image.js";

/** The layout of a file that holds nothing but values in C order, perhaps after a header. */
export interface RawLayout {
  shape: Shape;
  dtype: RealType;
  /** True by default. */
  littleEndian?: boolean;
  /** The bytes before the first value; 0 by default. */
  offset?: number;
}

export interface OpenOptions {
  /** Reads the file as bare values, whatever its content. Its size must agree. */
  raw?: RawLayout;
  /** The level of a pyramid, counted from 0, which is the full resolution. */
  level?: number;
  /** Which of a file's several images to read, counted from 0. */
  series?: number;
  /** Applies the slope and intercept that a file states, which gives floats. Other files are read as ever. */
  rescale?: boolean;
}

export interface ImageFile extends StoredImage {
  /** A short name, such as "ImageJ TIFF" or "OME-Zarr 0.5". */
  readonly format: string;
  /** How it is stored. `levels` and `series` are counts, and are there if above 1. */
  readonly details: Readonly<Record<string, string | number>>;
  /** Sentences that the user should hear, such as what was left unread. */
  readonly notes: readonly string[];
}
