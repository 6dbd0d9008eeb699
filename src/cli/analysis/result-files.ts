/** The files that an analysis leaves in its folder. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { DeviceInfo } from "../../backends/contract.js";
import type { RegionTable } from "../../image/regions/columns.js";
import { type Columns, encodeCsv } from "../../io/csv.js";
import { allEnded } from "../../overlap.js";
import { LABEL_FILES, PREVIEW_FILE, RECORD_FILE, TABLE_FILE } from "../../viewer/result-names.js";
import type { LabelFlags, Report, Timings } from "./analysis.js";
import { describeRun, type Run, type RunRecord } from "./run-record.js";

export const RESULT_FILES = [...Object.values(LABEL_FILES), TABLE_FILE, PREVIEW_FILE, RECORD_FILE];
/** Where a run in blocks keeps them until its result is written. */
export const RUN_FOLDER = "unfinished.voxkiln";

export interface Result extends Report {
  readonly device: DeviceInfo;
  readonly timings: Timings;
  drawPreview(): Promise<Uint8Array>;
  writeLabels(path: string, dtype: "uint16" | "int32"): Promise<void>;
}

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
export async function writeResultFiles(
  folder: string,
  run: Run,
  { format = "tiff" }: LabelFlags = {},
): Promise<RunRecord> {
  const { result } = run;
  const { objects } = result;
  const start = performance.now();
  let preview = 0;
  // The labels mostly wait for the disk, while the other two keep this thread busy.
  await allEnded([
    result.writeLabels(
      join(folder, LABEL_FILES[format]),
      (objects.label.at(-1) ?? 0) <= MOST_UINT16_LABELS ? "uint16" : "int32",
    ),
    result.drawPreview().then((png) => {
      preview = performance.now() - start;
      return writeFile(join(folder, PREVIEW_FILE), png);
    }),
    writeFile(join(folder, TABLE_FILE), encodeObjects(objects)),
  ]);
  for (const [name, write] of Object.entries(result.extras ?? {})) await write(join(folder, name));
  const record = describeRun(run, { preview, write: performance.now() - start - preview });
  await writeFile(join(folder, RECORD_FILE), `${JSON.stringify(record, undefined, 2)}\n`);
  return record;
}

export function inColumnOrder(names: readonly string[]): string[] {
  return [...new Set([...LEADING_COLUMNS.filter((name) => names.includes(name)), ...names])];
}

function encodeObjects(objects: RegionTable): Iterable<string> {
  const columns = { ...objects } as Columns;
  return encodeCsv(Object.fromEntries(inColumnOrder(Object.keys(columns)).map((name) => [name, columns[name]])));
}
