/** The files that an analysis leaves in its folder. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { RegionTable } from "../../image/regions/columns.js";
import { type Columns, encodeCsv } from "../../io/csv.js";
import type { HostImage } from "../../io/host-image.js";
import { writeImage } from "../../io/write-image.js";
import { renderPreview } from "../../viewer/preview.js";
import type { Finding } from "./analysis.js";
import { describeRun, type Run, type RunRecord } from "./run-record.js";

export const TABLE_FILE = "objects.csv";
export const RESULT_FILES = ["labels.tif", TABLE_FILE, "preview.png", "run.json"] as const;

const MOST_UINT16_LABELS = 65535;
const perAxis = (name: string): string[] => ["z", "y", "x"].map((axis) => `${name}_${axis}`);
const LEADING_COLUMNS = [
  "label",
  "voxel_count",
  "volume",
  "equivalent_diameter",
  "surface_area",
  "sphericity",
  ...perAxis("centroid"),
  ...perAxis("weighted_centroid"),
  ...perAxis("peak"),
  "intensity_mean",
  "intensity_max",
  "intensity_sum",
];

/** Gives what was written to run.json. */
export async function writeResultFiles(folder: string, run: Run): Promise<RunRecord> {
  const { stack, finding } = run;
  const previewStart = performance.now();
  const preview = await renderPreview(finding.backdrop, finding, stack);

  const writeStart = performance.now();
  await writeLabels(join(folder, "labels.tif"), finding, stack);
  await writeFile(join(folder, TABLE_FILE), encodeObjects(finding.objects));
  await writeFile(join(folder, "preview.png"), preview);
  for (const [name, write] of Object.entries(finding.extras ?? {})) await write(join(folder, name));
  const record = describeRun(run, { preview: writeStart - previewStart, write: performance.now() - writeStart });
  await writeFile(join(folder, "run.json"), `${JSON.stringify(record, undefined, 2)}\n`);
  return record;
}

async function writeLabels(path: string, { labels, objects }: Finding, stack: HostImage): Promise<void> {
  using narrowed = (objects.label.at(-1) ?? 0) <= MOST_UINT16_LABELS ? labels.astype("uint16") : undefined;
  const { shape, axes, spacing, unit } = stack;
  await writeImage(path, { data: await (narrowed ?? labels).read(), shape, axes, spacing, unit });
}

export function inColumnOrder(names: readonly string[]): string[] {
  return [...new Set([...LEADING_COLUMNS.filter((name) => names.includes(name)), ...names])];
}

function encodeObjects(objects: RegionTable): Iterable<string> {
  const columns = { ...objects } as Columns;
  return encodeCsv(Object.fromEntries(inColumnOrder(Object.keys(columns)).map((name) => [name, columns[name]])));
}
