/** What every image format is asked, and what it answers. */

import type { RealType } from "../dtype.js";
import type { Shape } from "../shape.js";
import type { Length } from "./calibration.js";
import { FormatError } from "./format-error.js";
import type { StoredImage } from "./stored-image.js";

/** The layout of a file that holds nothing but values in C order, perhaps after a header. */
export interface RawLayout {
  /** The length of each axis, the fastest last, such as [z, y, x]. */
  shape: Shape;
  /** The type of the values. */
  dtype: RealType;
  /** Whether a value has its high byte first. False by default. */
  bigEndian?: boolean;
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
  /** The voxel size as the file states it, which for a single slice may be more than `spacing` has room for. */
  readonly lengths?: Record<string, Length>;
  /** Frees what it holds beside its source. */
  close?(): Promise<void>;
}

/** The index of the series or level to read, of `count`. */
export function checkChoice(option: "series" | "level", index: number | undefined, count: number): number {
  if ((index ?? 0) < count) return index ?? 0;
  throw new FormatError(`there is no ${option} ${index}. It has ${count === 1 ? "only 0" : `0 to ${count - 1}`}.`);
}

/** The counts above 1, for `details`. */
export function countsOf(counts: Record<string, number>): Record<string, number> {
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 1));
}

/** Whoever chose a series knows that there are others. */
export function noteOtherSeries(count: number, { series }: OpenOptions): string[] {
  if (count === 1 || series !== undefined) return [];
  const others = count === 2 ? "1 more series was" : `${count - 1} more series were`;
  return [`${others} not read. The series option chooses among them, from 0 to ${count - 1}.`];
}
