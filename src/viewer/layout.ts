/** Where the preview's panels lie, and how large they are. */

import type { View } from "../image/projection.js";
import { padTo3D, type Shape } from "../shape.js";

export interface Panel extends View {
  readonly title: string;
  readonly top: number;
  readonly left: number;
}

export interface Layout {
  readonly height: number;
  readonly width: number;
  readonly panels: readonly Panel[];
  /** How many pixels a voxel spans along x. */
  readonly zoom: number;
}

export const MARGIN = 12;
/** The strips for the titles above the panels, and for the scale bar below them. */
export const CAPTION_HEIGHT = 28;

/** The longest side of a small image grows towards the first, and that of a large one shrinks to the second. */
const ENLARGED_SIDE = 512;
const REDUCED_SIDE = 1600;
/** Leaves room for the captions. */
const LEAST_WIDTH = 240;
const LEAST_COLUMN_WIDTH = 24;

/** xy, with zy to its right and xz below it, so that neighbouring panels share an axis. */
export function layOut(shape: Shape, spacing: readonly number[] = shape.map(() => 1)): Layout {
  const finest = Math.min(...spacing);
  const extents = shape.map((length, axis) => (length * spacing[axis]) / finest);
  const longest = Math.max(...extents);
  // A whole factor keeps all voxels the same size.
  const scale = longest > REDUCED_SIDE ? REDUCED_SIDE / longest : Math.max(Math.round(ENLARGED_SIDE / longest), 1);
  const [depth, height, width] = padTo3D(extents, 1).map((extent) => Math.max(Math.round(extent * scale), 1));

  const [top, left] = [CAPTION_HEIGHT, MARGIN];
  const panels: Panel[] = [{ title: "xy", down: 1, across: 2, top, left, height, width }];
  if (shape.length === 3) {
    const [below, beside] = [top + height + CAPTION_HEIGHT, left + Math.max(width, LEAST_COLUMN_WIDTH) + MARGIN];
    panels.push(
      { title: "xz", down: 0, across: 2, top: below, left, height: depth, width },
      { title: "zy", down: 1, across: 0, top, left: beside, height, width: depth },
    );
  }
  return {
    panels,
    height: Math.max(...panels.map((panel) => panel.top + panel.height)) + CAPTION_HEIGHT,
    width: Math.max(
      LEAST_WIDTH,
      ...panels.map((panel) => panel.left + Math.max(panel.width, LEAST_COLUMN_WIDTH) + MARGIN),
    ),
    zoom: width / shape[shape.length - 1],
  };
}
