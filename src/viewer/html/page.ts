/** From sources to the text of a page. */
import { Blocks, totalBytes } from "./blocks.js";
import { shareCalibration } from "./calibration.js";
import { collect, type Reading } from "./collect.js";
import { Content } from "./content.js";
import { writeDocument } from "./document.js";
import { pointLayers } from "./point-layers.js";
import { fromCentroids } from "./point-sets.js";
import { cellsOf, inArrayOrder, type Layer, type Scene, type Table } from "./scene.js";
import { check, type ViewSource } from "./sources.js";
import { packTable } from "./tables.js";
import { volumeLayers } from "./volume-layers.js";

export interface LayerSummary {
  readonly kind: "image" | "labels" | "points";
  readonly name: string;
  /** That of the source: z, y, x or y, x, and for points their number and 3. */
  readonly shape: readonly number[];
  /** That of what the page holds. */
  readonly shownShape: readonly number[];
}

export interface Page {
  readonly html: readonly string[];
  readonly bytes: number;
  readonly layers: readonly LayerSummary[];
  readonly notes: readonly string[];
  /** The paths that were read. */
  readonly inputs: readonly string[];
}

/** Base64 makes it 36 MB. Tables and points come first, but leave the volumes some room. */
const MOST_BYTES = 27e6;
const LEAST_VOLUME_BYTES = 8e6;
/** More centroids than this hide the image. */
const MOST_VISIBLE_CENTROIDS = 500;

export async function makePage(sources: readonly ViewSource[], settings: Reading & { title?: string }): Promise<Page> {
  const { time = 0 } = settings;
  check(sources.length > 0, "sources", "at least one thing to show", sources);
  check(Number.isInteger(time) && time >= 0, "time", "a whole number, counted from 0", time);
  await using content = new Content();
  const names = await collect(content, sources, settings);
  const { volumes, notes, inputs } = content;
  check(time === 0 || content.shownTimes.has(time), "time", "0 unless a time series is named", time);

  const blocks = new Blocks();
  const tables: Table[] = [];
  for (const table of content.tables) {
    const labels = table.labels ?? volumes.find(({ kind }) => kind === "labels");
    const packed = await packTable(table, labels ? volumes.indexOf(labels) : -1, blocks);
    tables.push(packed);
    const centroids = fromCentroids(table.columns);
    const name = content.tables.length > 1 ? `${table.name}, centroids` : "centroids";
    if (centroids)
      content.points.push({ ...centroids, name, visible: !labels || packed.count <= MOST_VISIBLE_CENTROIDS });
  }
  const calibration = shareCalibration(content);
  const frame = volumes[0] && { size: volumes[0].size, spacing: calibration.spacingOf(volumes[0]) };
  const { inVolumes, clouds } = await pointLayers(content, frame, blocks);
  const room = Math.max(MOST_BYTES - totalBytes(blocks.arrays), LEAST_VOLUME_BYTES);
  const layers = [...(await volumeLayers(content, calibration, blocks, room)), ...inVolumes];

  const title = settings.title ?? (names.join(", ") || "voxkiln");
  const scene: Scene = { title, unit: calibration.unit, layers, tables, clouds, notes: [...notes] };
  const html = await writeDocument(scene, blocks.arrays);
  const bytes = html.reduce((sum, piece) => sum + Buffer.byteLength(piece), 0);
  return { html, bytes, layers: [...layers, ...(clouds?.layers ?? [])].map(summarise), notes: scene.notes, inputs };
}

function summarise(layer: Layer): LayerSummary {
  const { kind, name } = layer;
  if (kind === "points") return { kind, name, shape: [layer.count, 3], shownShape: [layer.offsets.length / 3, 3] };
  const { grid } = layer;
  return { kind, name, shape: inArrayOrder(grid.size, grid), shownShape: inArrayOrder(cellsOf(grid), grid) };
}
