import type { Canvas } from "./canvas.js";
import { canDraw, drawText, INK } from "./lettering.js";

interface ScaleBar {
  readonly pixels: number;
  readonly text: string;
}

const MOST_PIXELS = 100;
const LONGEST_TEXT = 9;
const MICROMETRE = /^(microns?|micromet(er|re)s?|[uµμ]m)$/i;

/** A round length along x: in `unit` if it is a usual one, else in the image's own pixels. */
export function chooseScaleBar(zoom: number, voxelWidth: number | undefined, unit: string | undefined): ScaleBar {
  if (voxelWidth && unit) {
    const bar = roundBar(zoom / voxelWidth, shortUnit(unit));
    if (canDraw(bar.text) && bar.text.length <= LONGEST_TEXT) return bar;
  }
  return roundBar(zoom, "px");
}

export function shortUnit(unit: string): string {
  return MICROMETRE.test(unit) ? "µm" : unit;
}

/** The greatest of 1, 2 or 5 times a power of ten that is not above `most`. */
export function roundBelow(most: number): number {
  const exponent = Math.floor(Math.log10(most));
  const digit = [5, 2].find((candidate) => candidate * 10 ** exponent <= most) ?? 1;
  return Number(`${digit}e${exponent}`);
}

export function roundBar(pixelsPerUnit: number, unit: string): ScaleBar {
  const length = roundBelow(MOST_PIXELS / pixelsPerUnit);
  return { pixels: Math.round(length * pixelsPerUnit), text: `${length} ${unit}`.trim() };
}

export function drawScaleBar(canvas: Canvas, top: number, left: number, { pixels, text }: ScaleBar): void {
  canvas.fillGrey(top + 6, left, 4, pixels, INK);
  if (canDraw(text)) drawText(canvas, top, left + pixels + 8, text);
}
