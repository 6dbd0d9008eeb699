/** Which images a command has to process, and where the result of each goes. */
import { join } from "node:path";
import { axisLength } from "../../io/host-image.js";
import type { OpenOptions } from "../../io/image-file.js";
import { isStoreOrEmpty } from "../../io/node/write-folder.js";
import { openOptionsOf } from "../image-flags.js";
import { InputFiles } from "../input-files.js";
import type { InputChoice, InputOpener } from "../read-input.js";
import { chooseInput } from "../read-input.js";
import { ResultFolder } from "../result-folder.js";
import { subfolderNames } from "../subfolders.js";
import type { AnalysisFlags } from "./analysis.js";
import { RUN_FOLDER } from "./result-files.js";

export interface ImageJob extends InputChoice {
  readonly path: string;
  readonly open: OpenOptions;
  /** What messages call it. */
  readonly title: string;
  readonly folder: ResultFolder;
}

export interface Plan {
  readonly jobs: readonly ImageJob[];
  /** Where the table of all objects goes, if there are several jobs. */
  readonly overview?: ResultFolder;
}

const LEAST_TIME_DIGITS = 3;

const isReplaceableFolder = (path: string): boolean => path.endsWith(".zarr") && isStoreOrEmpty(path);

/** A file that is of no use counts as one image, whose job then says why. */
async function countTimes(opener: InputOpener, path: string, choice: InputChoice): Promise<number> {
  try {
    const file = await opener.open(path);
    chooseInput(file, path, choice);
    return axisLength(file, "T");
  } catch {
    return 1;
  }
}

export async function planJobs(
  paths: readonly string[],
  flags: AnalysisFlags,
  files: readonly string[],
  opener: InputOpener,
): Promise<Plan> {
  const { output, force, channel, time, spacing, unit } = flags;
  const replacing = { force, inputs: new InputFiles(paths), isReplaceableFolder, within: output };
  const folderAt = (...parts: string[]): ResultFolder => new ResultFolder(join(output, ...parts), files, replacing);
  const names = paths.length > 1 ? subfolderNames(paths, [...files, RUN_FOLDER]) : [""];
  const jobs: ImageJob[] = [];
  for (const [place, path] of paths.entries()) {
    const job = { path, open: openOptionsOf(flags), channel, time, spacing, unit };
    const times = time === undefined ? await countTimes(opener, path, job) : 1;
    if (times === 1) jobs.push({ ...job, title: path, folder: folderAt(names[place]) });
    const digits = Math.max(String(times - 1).length, LEAST_TIME_DIGITS);
    for (let point = 0; times > 1 && point < times; point++) {
      const folder = folderAt(names[place], `t${String(point).padStart(digits, "0")}`);
      jobs.push({ ...job, time: point, title: `${path}, time ${point}`, folder });
    }
  }
  return { jobs, overview: jobs.length > 1 ? folderAt() : undefined };
}
