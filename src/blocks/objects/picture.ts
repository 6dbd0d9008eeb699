/** A preview's projections, which each block adds its pixels to. */
import type { NDArray } from "../../array/ndarray.js";
import { type Projection, project, tieMargin } from "../../image/projection.js";
import type { Measures } from "../../image/regions/measures.js";
import type { Box } from "../../io/boxes.js";
import type { Shape } from "../../shape.js";
import { viewOf } from "../boxes.js";
import type { BlockRecord, RecordReader } from "../run/records.js";
import type { Picture } from "../steps/descriptions.js";

export async function projectBlock(
  { views, showsSlices }: Picture,
  [image, labels]: readonly [NDArray, NDArray<"int32">],
  { extremes, counts }: Measures,
  core: Box,
  whole: Shape,
): Promise<BlockRecord> {
  const ranges = counts.map((count, row) => (count > 0 ? extremes[2 * row + 1] - extremes[2 * row] : Number.NaN));
  const margin = showsSlices ? 0 : tieMargin(ranges);
  const entries: [string, BlockRecord[string]][] = [];
  for (const [panel, view] of views.entries()) {
    const along = 3 - view.down - view.across;
    const [isSlice, middle] = [showsSlices && whole.length === 3, whole[along] >> 1];
    if (isSlice && (middle < core.start[along] || middle >= core.start[along] + core.shape[along])) continue;
    const part = isSlice ? { start: core.start.with(along, middle), shape: core.shape.with(along, 1) } : core;
    using values = viewOf(image, core, part);
    using owners = viewOf(labels, core, part);
    const {
      top,
      left,
      width,
      maxima,
      labels: shown,
      labelMaxima,
    } = await project(values, owners, view, margin, { start: part.start, whole });
    const lists = { place: Int32Array.of(top, left, width), maxima, labels: shown, labelMaxima };
    for (const [name, list] of Object.entries(lists)) entries.push([`${name} ${panel}`, list]);
  }
  return Object.fromEntries(entries);
}

export function blankProjections({ views }: Picture): Projection[] {
  return views.map(({ height, width }) => {
    const [maxima, labelMaxima] = [0, 1].map(() => new Float32Array(height * width).fill(-Infinity));
    return { height, width, maxima, labelMaxima, labels: new Int32Array(height * width) };
  });
}

/** `ids` are the final labels of the block's own. */
export async function addBlock(
  projections: readonly Projection[],
  record: RecordReader,
  ids: Int32Array,
): Promise<void> {
  for (const [panel, whole] of projections.entries()) {
    const [top, left, width] = await record.read<Int32Array>(`place ${panel}`);
    const [maxima, labels, labelMaxima] = await Promise.all([
      record.read<Float32Array>(`maxima ${panel}`),
      record.read<Int32Array>(`labels ${panel}`),
      record.read<Float32Array>(`labelMaxima ${panel}`),
    ]);
    const own = { maxima, labels, labelMaxima };
    for (let y = top, from = 0; from < maxima.length; y++, from += width)
      addRow(whole, y * whole.width + left, own, from, width, ids);
  }
}

type Pixels = Pick<Projection, "maxima" | "labels" | "labelMaxima">;

function addRow(
  { maxima, labels, labelMaxima }: Pixels,
  to: number,
  own: Pixels,
  from: number,
  width: number,
  ids: Int32Array,
): void {
  for (let x = 0; x < width; x++) {
    const pixel = to + x;
    const id = ids[own.labels[from + x]];
    const brightness = own.labelMaxima[from + x];
    maxima[pixel] = Math.max(maxima[pixel], own.maxima[from + x]);
    const isBrighter = brightness > labelMaxima[pixel] || (brightness === labelMaxima[pixel] && id < labels[pixel]);
    if (id === 0 || !isBrighter) continue;
    labels[pixel] = id;
    labelMaxima[pixel] = brightness;
  }
}
