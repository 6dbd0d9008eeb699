/** A bar chart of the objects' diameters. */
import type { Canvas } from "./canvas.js";
import { canDraw, drawText, INK, TEXT_HEIGHT, textWidth } from "./lettering.js";
import { roundBelow } from "./scale-bar.js";

const PLOT_HEIGHT = 110;
const GAP = 6;
export const HISTOGRAM_HEIGHT = PLOT_HEIGHT + 2 * (TEXT_HEIGHT + 2 * GAP);
export const LEAST_HISTOGRAM_WIDTH = 400;
const BAR_GREY = 160;
const MOST_BINS = 60;
const TICK_PIXELS = 130;

export interface Bins {
  /** Bin n runs from n to n + 1 times this. */
  readonly width: number;
  readonly counts: Int32Array;
}

/** Bins of a round width, from 0 to past the greatest size. */
export function binSizes(sizes: Float64Array): Bins {
  const greatest = sizes.reduce((most, size) => Math.max(most, size), 0) || 1;
  // The next round number below is at least 0.4 times as large.
  const width = roundBelow(greatest / (0.4 * MOST_BINS));
  const counts = new Int32Array(Math.floor(greatest / width) + 1);
  for (const size of sizes) counts[Math.floor(size / width)]++;
  return { width, counts };
}

export function drawSizeHistogram(
  canvas: Canvas,
  top: number,
  left: number,
  width: number,
  sizes: Float64Array,
  unit: string,
): void {
  const bins = binSizes(sizes);
  const tallest = Math.max(...bins.counts);
  const baseline = top + TEXT_HEIGHT + 2 * GAP + PLOT_HEIGHT;
  const barWidth = Math.floor(width / bins.counts.length);
  drawText(
    canvas,
    top + GAP,
    left,
    `diameter${canDraw(unit) && unit.length <= 6 ? ` in ${unit}` : ""}, n = ${sizes.length}`,
  );
  for (const [bin, count] of bins.counts.entries()) {
    const height = count === 0 ? 0 : Math.ceil((PLOT_HEIGHT * count) / tallest);
    canvas.fillGrey(baseline - height, left + bin * barWidth, height, barWidth - 1, BAR_GREY);
  }
  canvas.fillGrey(baseline, left, 1, barWidth * bins.counts.length, INK);

  const pixelsPerUnit = barWidth / bins.width;
  const step = roundBelow(TICK_PIXELS / pixelsPerUnit);
  let free = left;
  for (let tick = 0; tick * step <= bins.width * bins.counts.length; tick++) {
    const [x, text] = [left + Math.round(tick * step * pixelsPerUnit), String(Number((tick * step).toPrecision(3)))];
    canvas.fillGrey(baseline, x, 4, 1, INK);
    const start = Math.max(x - textWidth(text) / 2, left);
    if (start < free || start + textWidth(text) > canvas.width || !canDraw(text)) continue;
    drawText(canvas, baseline + GAP, start, text);
    free = start + textWidth(`${text} `);
  }
}
