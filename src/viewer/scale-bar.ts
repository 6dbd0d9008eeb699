import type { Canvas } from "./canvas.js";
import { canDraw, drawText, INK } from "./lettering.js";

export interface ScaleBar {
  readonly pixels: number;
  readonly text: string;
}

const MOST_PIXELS = 100;
const LONGEST_TEXT = 9;
const MICROMETRE = /^(microns?|micromet(er|re)s?|[uµμ]m)$/i;

/** A round length along x: in `unit` if it is a usual one, else in the image's own pixels. */
export function chooseScaleBar(zoom: number, voxelWidth: number | undefined, unit: string | undefined): ScaleBar {
  if (voxelWidth && unit) {
    const bar = roundBar(zoom / voxelWidth, MICROMETRE.test(unit) ? "µm" : unit);
    if (canDraw(bar.text) && bar.text.length <= LONGEST_TEXT) return bar;
  }
  return roundBar(zoom, "px");
}

function roundBar(pixelsPerUnit: number, unit: string): ScaleBar {
  const most = MOST_PIXELS / pixelsPerUnit;
  const exponent = Math.floor(Math.log10(most));
  const digit = [5, 2].find((candidate) => candidate * 10 ** exponent <= most) ?? 1;
  const length = Number(`${digit}e${exponent}`);
  return { pixels: Math.round(length * pixelsPerUnit), text: `${length} ${unit}` };
}

export function drawScaleBar(canvas: Canvas, top: number, left: number, { pixels, text }: ScaleBar): void {
  canvas.fillGrey(top + 6, left, 4, pixels, INK);
  if (canDraw(text)) drawText(canvas, top, left + pixels + 8, text);
}
