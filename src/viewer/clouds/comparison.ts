/** A cloud before and after denoising, side by side: its relief, and below that a thin section at high zoom. */
import type { Positions } from "../../points/origin.js";
import { Canvas, type Colour } from "../canvas.js";
import { CAPTION_HEIGHT, MARGIN } from "../layout.js";
import { drawText, TEXT_HEIGHT } from "../lettering.js";
import { drawScaleBar, roundBar } from "../scale-bar.js";
import { type Frame, frameCloud, project } from "./framing.js";
import { drawRelief, type Relief, reliefOf } from "./relief.js";

const PANEL = 600;
const SECTION_HEIGHT = 240;
/** In radii of the filter. */
const SECTION = { width: 16, thickness: 1 };
const SPLAT = { radii: 0.45, leastPixels: 1, mostPixels: 8 };
const [BACKGROUND_GREY, PANEL_GREY] = [32, 16];
const SECTION_COLOUR: Colour = [255, 170, 60];

/** A pixel near the middle around which the surface is complete and level, so that a section crosses it squarely. */
function chooseCut({ size, heights }: Relief, halfWidth: number): number | undefined {
  const sideways = [-1, -0.5, 0.5, 1].map((share) => Math.round(share * halfWidth));
  const probes = [...sideways, -size * sideways[2], size * sideways[2]];
  let [best, leastCost]: [number | undefined, number] = [undefined, Infinity];
  for (let pixel = 0; pixel < heights.length; pixel++) {
    if (Number.isNaN(heights[pixel])) continue;
    let cost = Math.hypot((pixel % size) - size / 2, pixel / size - size / 2) / size;
    for (const probe of probes) {
      const rise = Math.abs(heights[pixel + probe] - heights[pixel]) / halfWidth;
      cost += rise < 1 ? rise : 1;
    }
    if (cost < leastCost) [best, leastCost] = [pixel, cost];
  }
  return best;
}

/** Looks along the upward axis of `frame` at the point of its relief under `pixel`. */
function frameSection(
  { axes: [right, up, near], middle, width }: Frame,
  relief: Relief,
  pixel: number,
  sectionWidth: number,
): Frame {
  const centre = [...middle];
  centre[right] += (((pixel % PANEL) + 0.5 - PANEL / 2) * width) / PANEL;
  centre[up] -= ((Math.floor(pixel / PANEL) + 0.5 - PANEL / 2) * width) / PANEL;
  centre[near] += (relief.heights[pixel] * width) / PANEL;
  return { axes: [right, near, up], middle: centre, width: sectionWidth };
}

function drawSection(canvas: Canvas, top: number, left: number, positions: Positions, frame: Frame): void {
  project(positions, frame, PANEL, (x, y, depth) => {
    const [row, column] = [Math.floor(y - (PANEL - SECTION_HEIGHT) / 2), Math.floor(x)];
    const isInSlab = Math.abs(depth) <= (PANEL * SECTION.thickness) / SECTION.width / 2;
    if (!isInSlab || row < 0 || row >= SECTION_HEIGHT - 1 || column >= PANEL - 1) return;
    for (const dot of [0, 1, 2, 3]) canvas.blend(top + row + (dot >> 1), left + column + (dot & 1), SECTION_COLOUR, 1);
  });
}

/** Marks on the relief where the section lies. */
function drawCut(canvas: Canvas, top: number, left: number, pixel: number, halfWidth: number): void {
  const [row, middle] = [Math.floor(pixel / PANEL), pixel % PANEL];
  for (let column = Math.max(middle - halfWidth, 0); column <= Math.min(middle + halfWidth, PANEL - 1); column++) {
    canvas.blend(top + row, left + column, SECTION_COLOUR, 1);
  }
}

/** The bytes of a PNG file. `radius` is the filter's, and sets the size of the dots and of the section. */
export function renderComparison(before: Positions, after: Positions, radius: number): Promise<Uint8Array> {
  const frame = frameCloud(before);
  const zoom = PANEL / frame.width;
  const splat = Math.min(Math.max(SPLAT.radii * radius * zoom, SPLAT.leastPixels), SPLAT.mostPixels);
  const reliefs = [before, after].map((positions) => reliefOf(positions, frame, PANEL, splat));
  const sectionWidth = Math.min(SECTION.width * radius, frame.width) || frame.width;
  const halfWidth = Math.max(Math.round((sectionWidth * zoom) / 2), 2);
  const cut = chooseCut(reliefs[1], halfWidth);

  const sectionTop = PANEL + 2 * CAPTION_HEIGHT;
  const canvas = new Canvas(sectionTop + SECTION_HEIGHT + CAPTION_HEIGHT, 2 * PANEL + 3 * MARGIN, BACKGROUND_GREY);
  const [right, up, near] = frame.axes.map((axis) => "xyz"[axis]);
  for (const [side, positions] of [before, after].entries()) {
    const left = MARGIN + side * (PANEL + MARGIN);
    drawText(canvas, CAPTION_HEIGHT - TEXT_HEIGHT - 4, left, `${["before", "after"][side]}, ${right}${up}`);
    drawText(canvas, sectionTop - TEXT_HEIGHT - 4, left, `section, ${right}${near}`);
    canvas.fillGrey(CAPTION_HEIGHT, left, PANEL, PANEL, PANEL_GREY);
    canvas.fillGrey(sectionTop, left, SECTION_HEIGHT, PANEL, PANEL_GREY);
    drawRelief(canvas, CAPTION_HEIGHT, left, reliefs[side]);
    if (cut === undefined) continue;
    drawCut(canvas, CAPTION_HEIGHT, left, cut, halfWidth);
    drawSection(canvas, sectionTop, left, positions, frameSection(frame, reliefs[1], cut, sectionWidth));
  }
  drawScaleBar(canvas, CAPTION_HEIGHT + PANEL + 6, MARGIN + PANEL / 2, roundBar(zoom, ""));
  drawScaleBar(canvas, sectionTop + SECTION_HEIGHT + 6, MARGIN + PANEL / 2, roundBar(PANEL / sectionWidth, ""));
  return canvas.toPng();
}
