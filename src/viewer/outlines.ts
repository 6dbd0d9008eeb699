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
export function outlinePixels({ labels, height, width }: Projection): number[] {
  const pixels: number[] = [];
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const pixel = y * width + x;
      const label = labels[pixel];
      if (label === 0) continue;
      const isInnerX = x > 0 && x < width - 1 && labels[pixel - 1] === label && labels[pixel + 1] === label;
      if (!(isInnerX && labels[pixel - width] === label && labels[pixel + width] === label)) pixels.push(pixel);
    }
  }
  return pixels;
}

/** An object has the same colour in every panel, and another than those it touches as long as the palette lasts. */
export function chooseColours(projections: readonly Projection[]): (label: number) => Colour {
  const lowerNeighbours = new Map<number, Set<number>>();
  const meet = (a: number, b: number): void => {
    if (a === b || a === 0 || b === 0) return;
    const higher = Math.max(a, b);
    lowerNeighbours.set(higher, (lowerNeighbours.get(higher) ?? new Set<number>()).add(Math.min(a, b)));
  };
  for (const { labels, width } of projections) {
    for (let pixel = 0; pixel < labels.length; pixel++) {
      if (pixel % width > 0) meet(labels[pixel], labels[pixel - 1]);
      if (pixel >= width) meet(labels[pixel], labels[pixel - width]);
    }
  }

  const chosen = new Map<number, number>();
  const placeOf = (label: number): number => chosen.get(label) ?? (label * HUE_STEP) % PALETTE.length;
  for (const [label, neighbours] of [...lowerNeighbours].sort(([a], [b]) => a - b)) {
    const taken = [...new Set([...neighbours].map(placeOf))];
    const candidates = PALETTE.map((_, step) => (placeOf(label) + step * HUE_STEP) % PALETTE.length);
    const keeping = (gap: number): number | undefined =>
      candidates.find((place) => taken.every((other) => hueGap(place, other) >= gap));
    chosen.set(label, keeping(2) ?? keeping(1) ?? candidates[0]);
  }
  return (label) => PALETTE[placeOf(label)];
}

function hueGap(a: number, b: number): number {
  return Math.min(Math.abs(a - b), PALETTE.length - Math.abs(a - b));
}
