/** A picture of a segmentation: maximum projections or middle slices, with the objects' outlines on them. */
import type { NDArray } from "../array/ndarray.js";
import type { DType } from "../dtype.js";
import { type Projection, project, tieMargin } from "../image/projection.js";
import type { RegionTable } from "../image/regions/columns.js";
import { allEnded } from "../overlap.js";
import type { Shape } from "../shape.js";
import { Canvas, type Colour } from "./canvas.js";
import { type Contrast, chooseContrast, greyLevel } from "./contrast.js";
import { CAPTION_HEIGHT, layOut, MARGIN, type Panel } from "./layout.js";
import { drawText, TEXT_HEIGHT } from "./lettering.js";
import { chooseColours, outlinePixels } from "./outlines.js";
import { chooseScaleBar, drawScaleBar, shortUnit } from "./scale-bar.js";
import { drawSizeHistogram, HISTOGRAM_HEIGHT, LEAST_HISTOGRAM_WIDTH } from "./size-histogram.js";

export interface Calibration {
  readonly spacing?: readonly number[];
  readonly unit?: string;
}

export interface Segmentation {
  readonly labels: NDArray<"int32">;
  readonly objects: Pick<RegionTable, "intensity_min" | "intensity_max" | "equivalent_diameter">;
  /** For objects that fill the volume, whose projections would be solid. */
  readonly showsSlices?: boolean;
}

const BACKGROUND_GREY = 40;
/** Outlines that cover more of a panel than this fade, so that the image still shows through a crowd of objects. */
const MOST_OPAQUE_SHARE = 0.2;
const LEAST_OPACITY = 0.3;

/** The bytes of a PNG file. `image` is 2D or 3D. Diameters among the objects' columns get a histogram below. */
export async function renderPreview(
  image: NDArray,
  { labels, objects, showsSlices }: Segmentation,
  calibration: Calibration = {},
): Promise<Uint8Array> {
  const { panels } = layOut(image.shape, calibration.spacing);
  const { intensity_min: least, intensity_max: greatest } = objects;
  const margin = least && greatest ? tieMargin(greatest.map((value, row) => value - least[row])) : 0;
  const projections = await allEnded(
    panels.map(async (panel) => {
      if (!showsSlices || image.ndim < 3) return project(image, labels, panel, margin);
      using values = middleSlice(image, panel);
      using owners = middleSlice(labels, panel);
      return project(values, owners, panel);
    }),
  );
  return drawPreview(image.shape, projections, objects, calibration);
}

/** From a projection for each panel of `layOut`. */
export async function drawPreview(
  shape: Shape,
  projections: readonly Projection[],
  objects: Segmentation["objects"],
  { spacing, unit }: Calibration,
): Promise<Uint8Array> {
  const { height, width, panels, zoom } = layOut(shape, spacing);
  const contrast = chooseContrast(projections);
  const colourOf = chooseColours(projections);

  const sizes = objects.equivalent_diameter;
  const canvas = sizes
    ? new Canvas(height + HISTOGRAM_HEIGHT, Math.max(width, LEAST_HISTOGRAM_WIDTH), BACKGROUND_GREY)
    : new Canvas(height, width, BACKGROUND_GREY);
  const sizeUnit = spacing ? shortUnit(unit ?? "?") : "px";
  if (sizes) drawSizeHistogram(canvas, height, MARGIN, canvas.width - 2 * MARGIN, sizes, sizeUnit);
  for (const [place, panel] of panels.entries()) {
    drawText(canvas, panel.top - TEXT_HEIGHT - 4, panel.left, panel.title);
    drawIntensities(canvas, panel, projections[place], contrast);
    drawOutlines(canvas, panel, projections[place], colourOf);
  }
  drawScaleBar(canvas, height - CAPTION_HEIGHT + 6, MARGIN, chooseScaleBar(zoom, spacing?.at(-1), unit));
  return await canvas.toPng();
}

function middleSlice<D extends DType>(volume: NDArray<D>, { down, across }: Panel): NDArray<D> {
  const axis = 3 - down - across;
  return volume.viewing(volume.viewFor("preview").sliced(axis, volume.shape[axis] >> 1, 1));
}

function drawIntensities(canvas: Canvas, panel: Panel, { maxima }: Projection, contrast: Contrast): void {
  const { top, left, height, width } = panel;
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) canvas.setGrey(top + y, left + x, greyLevel(maxima[y * width + x], contrast));
  }
}

function drawOutlines(canvas: Canvas, panel: Panel, projection: Projection, colourOf: (label: number) => Colour): void {
  const { top, left, height, width } = panel;
  const pixels = outlinePixels(projection);
  const share = pixels.length / (height * width);
  const opacity = Math.max(Math.min(MOST_OPAQUE_SHARE / share, 1), LEAST_OPACITY);
  for (let place = 0; place < pixels.length; place++) {
    const pixel = pixels[place];
    canvas.blend(top + Math.floor(pixel / width), left + (pixel % width), colourOf(projection.labels[pixel]), opacity);
  }
}
