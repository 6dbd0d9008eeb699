/** The layers of a folder that `spots`, `particles` or `demo` wrote. */
import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { FileError, VoxkilnError } from "../../errors.js";
import type { OpenOptions } from "../../io/image-file.js";
import { readPoints } from "../../io/read-points.js";
import type { StoredImage } from "../../io/stored-image.js";
import { sameShape } from "../../shape.js";
import { DEMO_CLOUDS, LABEL_FILES, RECORD_FILE, TABLE_FILE } from "../result-names.js";
import { addVolumes, type Choice, spatialSize } from "./channels.js";
import type { Content } from "./content.js";
import { fromCloud } from "./point-sets.js";
import { readTable } from "./tables.js";

/** The fields of run.json that matter here. */
interface Run {
  readonly input: {
    readonly name: string;
    readonly path?: string | null;
    readonly open?: OpenOptions | null;
    readonly spacing?: number[] | null;
    readonly unit?: string | null;
  };
  readonly parameters?: { readonly channel?: number | null; readonly time?: number | null };
}

const MOST_LISTED_FOLDERS = 8;

export function isResultFolder(path: string): boolean {
  return existsSync(join(path, RECORD_FILE));
}

/** A batch has a result for each image, or below that for each time point. */
export function refuseBatch(path: string): void {
  const subfolders = (folder: string): string[] => {
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
    } catch {
      // Opening it as an image will say what is wrong.
      return [];
    }
  };
  // The chunks of a Zarr store lie in thousands of folders.
  if (["zarr.json", ".zgroup", ".zarray"].some((name) => existsSync(join(path, name)))) return;
  const results = subfolders(path)
    .flatMap((folder) => (isResultFolder(folder) ? [folder] : subfolders(folder).filter(isResultFolder)))
    .sort(new Intl.Collator("en", { numeric: true }).compare);
  if (results.length === 0) return;
  const rest = results.length - MOST_LISTED_FOLDERS;
  const list = results.slice(0, MOST_LISTED_FOLDERS).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
  throw new FileError("view", path, `its results are in subfolders. Choose from ${list}.`);
}

/** `prefix` tells its layers from those of other results. */
export async function addResultFolder(content: Content, folder: string, prefix: string): Promise<void> {
  const run = await readRun(content, join(folder, RECORD_FILE));
  const labelPaths = Object.values(LABEL_FILES).map((name) => join(folder, name));
  const labels = await content.open(labelPaths.find(existsSync) ?? labelPaths[0]);
  const calibration = { spacing: run.input.spacing ?? undefined, unit: run.input.unit ?? undefined };
  await addAnalysedImage(content, folder, run, labels, calibration);
  addVolumes(content, labels, { kind: "labels", name: `${prefix}labels`, ...calibration });

  const table = join(folder, TABLE_FILE);
  content.inputs.push(table);
  if (existsSync(table)) content.addTable(`${prefix}objects`, await readTable(table));
  else content.notes.add(`${table} is missing, so there is no table.`);

  if (!DEMO_CLOUDS.every((name) => existsSync(join(folder, name)))) return;
  for (const name of DEMO_CLOUDS) {
    content.inputs.push(join(folder, name));
    content.points.push({ ...fromCloud(await readPoints(join(folder, name))), name: prefix + name, space: "own" });
  }
}

async function readRun(content: Content, path: string): Promise<Run> {
  content.inputs.push(path);
  try {
    const run = JSON.parse(await readFile(path, "utf8"));
    if (typeof run.input.name !== "string") throw new TypeError("input.name is missing");
    return run;
  } catch (cause) {
    throw new FileError("view", path, "it cannot be read as the record of a run.", { cause });
  }
}

async function addAnalysedImage(
  content: Content,
  folder: string,
  { input, parameters }: Run,
  labels: StoredImage,
  calibration: Pick<Choice, "spacing" | "unit">,
): Promise<void> {
  const [channel, time] = [parameters?.channel ?? undefined, parameters?.time ?? undefined];
  // A recorded path is the best witness. Without one, as in the demo, the folder's own file goes before a namesake.
  const places = input.path
    ? [input.path, input.name, resolve(folder, input.name)]
    : [resolve(folder, input.name), input.name];
  let problem: string | undefined;
  for (const path of places.filter(existsSync)) {
    const identity = JSON.stringify([resolve(path), time, input.open]);
    try {
      const image = await content.open(path, input.open ?? undefined);
      if (!sameShape(spatialSize(image), spatialSize(labels))) {
        problem ??= "no longer has the shape that was analysed";
        continue;
      }
      if (!content.analysedImages.has(identity)) {
        addVolumes(content, image, { kind: "image", name: basename(input.name), channel, time, ...calibration });
      }
      content.analysedImages.add(identity);
      return;
    } catch (error) {
      if (!(error instanceof VoxkilnError)) throw error;
      problem ??= `cannot be read (${error.message.replace(/^view: |\.$/g, "")})`;
    }
  }
  content.notes.add(`The image ${input.name} ${problem ?? "was not found"}, so its labels are shown alone.`);
}
