/** Images and labels, in as much detail as the page has room for. */
import { dtypeOf, isBigInteger, isFloat, type RealType } from "../../dtype.js";
import type { NumberArray } from "../../io/columns.js";
import { sizeOf } from "../../shape.js";
import { type Blocks, type Compressed, compress, totalBytes } from "./blocks.js";
import type { Calibration } from "./calibration.js";
import type { Content, Volume } from "./content.js";
import { chooseStep, downsampleImage, downsampleLabels } from "./downsample.js";
import { chooseLimits, quantumFor, rangeOf, roundTo } from "./levels.js";
import {
  type Colormap,
  cellsOf,
  type Grid,
  type ImageLayer,
  inArrayOrder,
  type LabelLayer,
  type Range,
} from "./scene.js";

/** For one layer, and for all images together. An integrated graphics card still turns this many smoothly. */
const MOST_CELLS = 2 ** 24;
const MOST_IMAGE_CELLS = 1.5 * MOST_CELLS;
/** The grey levels within the first contrast that rounding leaves, in the order in which they are tried. */
const LEVELS = [1024, 256];
const CHANNEL_COLOURS: Colormap[] = ["green", "magenta", "cyan", "yellow", "red", "blue"];

interface Draft {
  readonly volume: Volume;
  readonly grid: Grid;
  readonly compressed: Compressed;
  readonly image?: {
    readonly values: NumberArray;
    readonly range: Range;
    readonly limits: Range;
    readonly quantum?: number;
  };
}

export async function volumeLayers(
  content: Content,
  calibration: Calibration,
  blocks: Blocks,
  mostBytes: number,
): Promise<(ImageLayer | LabelLayer)[]> {
  const images = content.volumes.filter(({ kind }) => kind === "image");
  const uncoloured = images.filter(({ colormap }) => !colormap);
  const drafts = await fit(
    content.volumes,
    calibration,
    mostBytes,
    Math.min(MOST_IMAGE_CELLS / images.length, MOST_CELLS),
  );
  noteLosses(content, drafts);
  return drafts.map(({ volume, grid, compressed, image }) => {
    const { name, visible = true, opacity, contrastLimits, colormap } = volume;
    const layer = { name, visible, grid, values: blocks.add(compressed) };
    if (!image) return { ...layer, kind: "labels", opacity: opacity ?? 0.7 };
    const ownColour = CHANNEL_COLOURS[uncoloured.indexOf(volume) % CHANNEL_COLOURS.length];
    return {
      ...layer,
      kind: "image",
      opacity: opacity ?? 1,
      isExact: sizeOf(grid.step) === 1 && !image.quantum && !losesDigits(volume, image.range),
      range: image.range,
      contrast: contrastLimits ?? image.limits,
      colormap: colormap ?? (images.length > 1 ? ownColour : "gray"),
    };
  });
}

/** Rounds the images if they take too much room, and reads all anew on a coarser grid if they still do. */
async function fit(
  volumes: Volume[],
  calibration: Calibration,
  mostBytes: number,
  mostCells: number,
): Promise<Draft[]> {
  let drafts: Draft[] = [];
  for (const volume of volumes) {
    const spacing = calibration.spacingOf(volume);
    drafts.push(await read(volume, { size: volume.size, spacing, step: chooseStep(volume.size, spacing, mostCells) }));
  }
  const bytes = (): number => totalBytes(drafts.map(({ compressed }) => compressed));
  for (const levels of LEVELS) {
    if (bytes() > mostBytes) drafts = await Promise.all(drafts.map((draft) => rounded(draft, levels)));
  }
  if (bytes() <= mostBytes) return drafts;
  const largest = Math.max(...drafts.map(({ grid }) => sizeOf(cellsOf(grid))));
  return fit(volumes, calibration, mostBytes, (0.9 * largest * mostBytes) / bytes());
}

async function read(volume: Volume, grid: Grid): Promise<Draft> {
  if (volume.kind === "labels") {
    return { volume, grid, compressed: await compress(await downsampleLabels(volume.stored, grid), "repetitive") };
  }
  const values = await downsampleImage(volume.stored, grid);
  const range = rangeOf(values);
  const image = { values, range, limits: chooseLimits(values, range) };
  return { volume, grid, image, compressed: await compress(values, "noisy") };
}

async function rounded(draft: Draft, levels: number): Promise<Draft> {
  if (!draft.image) return draft;
  const { values, limits } = draft.image;
  const quantum = quantumFor(draft.volume.contrastLimits ?? limits, levels);
  if (quantum <= 1 && !isFloat(dtypeOf(values) as RealType)) return draft;
  return {
    ...draft,
    image: { ...draft.image, quantum },
    compressed: await compress(roundTo(quantum, values), "noisy"),
  };
}

function losesDigits({ stored }: Volume, range: Range): boolean {
  return isBigInteger(stored.dtype) && !range.every(Number.isSafeInteger);
}

function noteLosses({ notes }: Content, drafts: readonly Draft[]): void {
  for (const { volume, grid, image } of drafts) {
    if (sizeOf(grid.step) > 1) {
      const [from, to, step] = [grid.size, cellsOf(grid), grid.step].map((triple) =>
        inArrayOrder(triple, grid).join(" × "),
      );
      notes.add(`Downsampled from ${from} to ${to}: each value stands for ${step} voxels.`);
    }
    if (image?.quantum)
      notes.add(`${volume.name} is quantised to multiples of ${Number(image.quantum.toPrecision(4))}.`);
    else if (image && losesDigits(volume, image.range)) notes.add(`${volume.name} is quantised to 15 digits.`);
  }
}
