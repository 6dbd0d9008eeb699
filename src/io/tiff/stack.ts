// What the conventions on top of TIFF (ImageJ, OME, tifffile's JSON, none) are given, and what they make of it.
import type { Length } from "../calibration.js";
import type { Directory } from "./directory.js";
import { type Page, pageAxes } from "./page.js";
import type { Pages } from "./pages.js";

export interface TiffFile {
  directories: Directory[];
  /** The directories of the series that is read. */
  fullSize: Directory[];
  /** The page of the first of those. */
  first: Page;
  description: string;
}

export interface Stack {
  /** In the C order of `shape`. */
  pages: Pages;
  shape: number[];
  axes: string;
  lengths: Record<"Z" | "Y" | "X", Length>;
}

export interface ChosenSeries {
  stack: Stack;
  format: string;
  /** Of the file's series and of this one's files. */
  counts: Record<string, number>;
  notes: string[];
}

/** The axes along which pages are stacked, less those of length 1, followed by those of a page. */
export function stackAxes(outer: [axis: string, length: number][], page: Page): Pick<Stack, "shape" | "axes"> {
  const real = outer.filter(([, length]) => length > 1);
  const { axes, shape } = pageAxes(page);
  return { axes: real.map(([axis]) => axis).join("") + axes, shape: [...real.map(([, length]) => length), ...shape] };
}
