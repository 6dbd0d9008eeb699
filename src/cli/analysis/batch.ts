/** An analysis over all of its images. */
import { join } from "node:path";
import { openDevice } from "../../array/open.js";
import { itemSize } from "../../dtype.js";
import { DEFAULT_TRUNCATE, weightsFor } from "../../image/gaussian/gaussian.js";
import { CommandError, explainFailure, reportFailure, UsageError } from "../failures.js";
import { InputFiles } from "../input-files.js";
import { describeCount, describeDuration, printJson, printLine } from "../output.js";
import { ResultFolder } from "../result-folder.js";
import { subfolderNames } from "../subfolders.js";
import type { Analysis, AnalysisFlags } from "./analysis.js";
import { type DeviceChooser, type ImageJob, processImage } from "./process-image.js";
import { RESULT_FILES } from "./result-files.js";
import type { RunRecord } from "./run-record.js";

export async function analyseAll(paths: readonly string[], flags: AnalysisFlags, analysis: Analysis): Promise<void> {
  if (paths.includes("")) throw new UsageError("the name of an image must not be empty.");
  if ((flags.minSize ?? 0) > (flags.maxSize ?? Infinity))
    throw new UsageError("--min-size must not be above --max-size.");
  checkSigmaSize(flags.sigma);
  const jobs = planJobs(paths, flags, [...RESULT_FILES, ...analysis.extraFiles]);
  for (const { folder } of jobs) await folder.check();
  const device = await openDevice(flags.device);
  // Measuring 64-bit images takes float64. A default device that lacks it gives way, and a named one is refused.
  const deviceFor: DeviceChooser = (dtype) =>
    itemSize(dtype) < 8 ? device : openDevice(flags.device, { needs: ["float64"] });

  let failures = 0;
  for (const job of jobs) {
    try {
      const record = await processImage(deviceFor, job, analysis);
      if (flags.json) printJson({ ...record, output: job.folder.path });
      else printLine(summarise(job, record));
    } catch (error) {
      if (jobs.length === 1) throw error;
      failures++;
      reportFailure(error, flags.verbose);
      if (flags.json) printJson({ input: { name: job.path }, error: explainFailure(error) });
    }
  }
  if (failures > 0) throw new CommandError(`${failures} of ${jobs.length} images failed.`);
}

/** The library knows the limit, but would state it only after an image has been read. */
function checkSigmaSize(sigma: AnalysisFlags["sigma"] = 0): void {
  try {
    weightsFor("blur", Math.max(...[sigma].flat()), 1, DEFAULT_TRUNCATE);
  } catch (cause) {
    throw new UsageError(explainFailure(cause).replace("`sigma`", "--sigma"), { cause });
  }
}

function planJobs(
  paths: readonly string[],
  { output, force, channel }: AnalysisFlags,
  files: readonly string[],
): ImageJob[] {
  const replacing = { force, inputs: new InputFiles(paths) };
  const folderAt = (path: string): ResultFolder => new ResultFolder(path, files, replacing);
  if (paths.length === 1) return [{ path: paths[0], title: paths[0], channel, folder: folderAt(output) }];
  return subfolderNames(paths).map((name, place) => ({
    path: paths[place],
    title: `[${place + 1}/${paths.length}] ${paths[place]}`,
    channel,
    folder: folderAt(join(output, name)),
  }));
}

function summarise({ path, folder }: ImageJob, { count, device, timings }: RunRecord): string {
  return `${path}: ${describeCount(count, "object")} (${device.id}, ${describeDuration(timings.total)}) -> ${folder.path}`;
}
