/** The files that a run of `spots` leaves in its folder. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { NDArray } from "../../array/ndarray.js";
import { type Columns, encodeCsv } from "../../io/csv.js";
import type { HostImage } from "../../io/host-image.js";
import { writeImage } from "../../io/write-image.js";
import { renderPreview } from "../../viewer/preview.js";
import type { SpotsResult, SpotsTable } from "../../workflows/spots/spots.js";
import { describeRun, type Run, type RunRecord } from "./run-record.js";

export const RESULT_FILES = ["labels.tif", "objects.csv", "preview.png", "run.json"] as const;

const MOST_UINT16_LABELS = 65535;
const perAxis = (name: string): string[] => ["z", "y", "x"].map((axis) => `${name}_${axis}`);
const LEADING_COLUMNS = [
  "label",
  "voxel_count",
  "volume",
  ...perAxis("centroid"),
  ...perAxis("weighted_centroid"),
  ...perAxis("peak"),
  "intensity_mean",
  "intensity_max",
  "intensity_sum",
];

/** `image` is the run's stack on the device. Gives what was written to run.json. */
export async function writeResultFiles(folder: string, run: Run, image: NDArray): Promise<RunRecord> {
  const { stack, result } = run;
  const previewStart = performance.now();
  const preview = await renderPreview(image, result, stack);

  const writeStart = performance.now();
  await writeLabels(join(folder, "labels.tif"), result, stack);
  await writeFile(join(folder, "objects.csv"), encodeCsv(inColumnOrder(result.objects)));
  await writeFile(join(folder, "preview.png"), preview);
  const record = describeRun(run, { preview: writeStart - previewStart, write: performance.now() - writeStart });
  await writeFile(join(folder, "run.json"), `${JSON.stringify(record, undefined, 2)}\n`);
  return record;
}

async function writeLabels(path: string, { labels, count }: SpotsResult, stack: HostImage): Promise<void> {
  using narrowed = count <= MOST_UINT16_LABELS ? labels.astype("uint16") : undefined;
  const { shape, axes, spacing, unit } = stack;
  await writeImage(path, { data: await (narrowed ?? labels).read(), shape, axes, spacing, unit });
}

function inColumnOrder(objects: SpotsTable): Columns {
  const leading = LEADING_COLUMNS.filter((name) => name in objects).map((name) => [name, undefined]);
  // A key keeps the place that it first had.
  return { ...Object.fromEntries(leading), ...objects };
}
