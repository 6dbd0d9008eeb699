/** What a page is told about its data. Unlike elsewhere in the library, triples run x, y, z, as they do in WebGL. */
import type { RealType } from "../../dtype.js";

export type Triple = readonly number[];
export type Range = readonly [low: number, high: number];

/** The longest side of a 3D texture on most graphics cards. */
export const LONGEST_SIDE = 2048;

export const COLORMAPS = [
  "gray",
  "green",
  "magenta",
  "cyan",
  "yellow",
  "red",
  "blue",
  "viridis",
  "magma",
  "inferno",
] as const;
export type Colormap = (typeof COLORMAPS)[number];

/** An array in a data block of the page: the first byte of every value, then every second byte and so on, deflated. */
export interface Packed {
  readonly block: number;
  readonly dtype: RealType;
  readonly length: number;
}

/** The centre of the first voxel is at 0. */
export interface Grid {
  /** The voxels of the source. */
  readonly size: Triple;
  readonly spacing: Triple;
  /** How many of them make one cell of the page. */
  readonly step: Triple;
}

interface Look {
  readonly name: string;
  readonly visible: boolean;
  readonly opacity: number;
}

export interface ImageLayer extends Look {
  readonly kind: "image";
  readonly grid: Grid;
  readonly values: Packed;
  /** Whether the values are the source's, and neither means nor rounded. */
  readonly isExact: boolean;
  readonly range: Range;
  readonly contrast: Range;
  readonly colormap: Colormap;
}

export interface LabelLayer extends Look {
  readonly kind: "labels";
  readonly grid: Grid;
  readonly values: Packed;
}

export interface PointLayer extends Look {
  readonly kind: "points";
  /** How many the source has. */
  readonly count: number;
  readonly origin: Triple;
  /** From the origin, so that map coordinates survive a GPU's float32. */
  readonly offsets: Packed;
  /** Red, green and blue of each point in turn. */
  readonly colours?: Packed;
  readonly intensities?: Packed;
}

export type Layer = ImageLayer | LabelLayer | PointLayer;

export interface Table {
  readonly name: string;
  readonly count: number;
  readonly columns: readonly { readonly name: string; readonly cells: Packed | string[] }[];
  /** The place among the layers of the labels that it describes, or -1. */
  readonly labels: number;
}

/** Point clouds that lie in no image. */
export interface Clouds {
  readonly layers: readonly PointLayer[];
  /** The box that holds most points. */
  readonly middle: Triple;
  readonly extents: Triple;
  /** The directions of the first view. */
  readonly right: Triple;
  readonly down: Triple;
}

export interface Scene {
  readonly title: string;
  /** That of all spacings: undefined if they count voxels, and "" if the files name none. */
  readonly unit?: string;
  readonly layers: readonly Layer[];
  readonly tables: readonly Table[];
  readonly clouds?: Clouds;
  readonly notes: readonly string[];
}

/** The size of the array that the page holds. */
export function cellsOf({ size, step }: Pick<Grid, "size" | "step">): Triple {
  return size.map((length, axis) => Math.ceil(length / step[axis]));
}

/** As z, y, x, or as y, x if the grid is flat. */
export function inArrayOrder(triple: Triple, { size }: Grid): number[] {
  return triple.slice(0, size[2] > 1 ? 3 : 2).reverse();
}
