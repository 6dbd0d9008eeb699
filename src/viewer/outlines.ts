/** The edges of projected objects, and a colour for each object. */

import type { Projection } from "../image/projection.js";
import type { Colour } from "./canvas.js";

/** Around the colour wheel, and saturated, so that each shows on black and on white. */
const PALETTE: readonly Colour[] = [
  [255, 60, 50],
  [255, 140, 20],
  [245, 215, 0],
  [70, 220, 50],
  [0, 220, 180],
  [0, 180, 255],
  [100, 115, 255],
  [190, 90, 255],
  [255, 60, 190],
];
/** Consecutive labels lie far apart on the wheel. */
const HUE_STEP = 4;

/** The pixels of objects that have another object, the background or the panel's edge beside them. */
export function outlinePixels({ labels, height, width }: Projection): Int32Array {
  const pixels = new Int32Array(labels.length);
  let count = 0;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const pixel = y * width + x;
      const label = labels[pixel];
      if (label === 0) continue;
      const isInnerX = x > 0 && x < width - 1 && labels[pixel - 1] === label && labels[pixel + 1] === label;
      const isInnerY = y > 0 && y < height - 1 && labels[pixel - width] === label && labels[pixel + width] === label;
      if (!(isInnerX && isInnerY)) pixels[count++] = pixel;
    }
  }
  return pixels.subarray(0, count);
}

/** An object has the same colour in every panel, and another than those it touches as long as the palette lasts. */
export function chooseColours(projections: readonly Projection[]): (label: number) => Colour {
  const lowerNeighbours = new Map<number, number[]>();
  for (const projection of projections) noteNeighbours(projection, lowerNeighbours);

  const chosen = new Map<number, number>();
  const placeOf = (label: number): number => chosen.get(label) ?? (label * HUE_STEP) % PALETTE.length;
  for (const label of Int32Array.from(lowerNeighbours.keys()).sort()) {
    const taken = (lowerNeighbours.get(label) as number[]).reduce((bits, other) => bits | (1 << placeOf(other)), 0);
    const own = placeOf(label);
    chosen.set(label, freePlace(own, withNextHues(taken)) ?? freePlace(own, taken) ?? own);
  }
  return (label) => PALETTE[placeOf(label)];
}

/** Adds to each label's list the lower labels that it touches. */
function noteNeighbours({ labels, width }: Projection, lowerNeighbours: Map<number, number[]>): void {
  const meet = (a: number, b: number): void => {
    if (a === b || a === 0 || b === 0) return;
    const lower = Math.min(a, b);
    const known = lowerNeighbours.get(Math.max(a, b));
    if (!known) lowerNeighbours.set(Math.max(a, b), [lower]);
    else if (known[known.length - 1] !== lower) known.push(lower);
  };
  for (let pixel = 0; pixel < labels.length; pixel++) {
    if (pixel % width > 0) meet(labels[pixel], labels[pixel - 1]);
    if (pixel >= width) meet(labels[pixel], labels[pixel - width]);
  }
}

/** `taken` has a bit for each place in the palette. */
function freePlace(first: number, taken: number): number | undefined {
  for (let step = 0; step < PALETTE.length; step++) {
    const place = (first + step * HUE_STEP) % PALETTE.length;
    if ((taken & (1 << place)) === 0) return place;
  }
  return undefined;
}

/** Also takes the places on both sides of each, around the wheel. */
function withNextHues(taken: number): number {
  const last = PALETTE.length - 1;
  return taken | (taken << 1) | (taken >> 1) | (taken << last) | (taken >> last);
}
