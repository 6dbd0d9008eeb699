/** An analysis over all of its images. */
import { join } from "node:path";
import { openDevice } from "../../array/open.js";
import { itemSize } from "../../dtype.js";
import { TABLE_FILE } from "../../viewer/result-names.js";
import { CommandError, explainFailure, reportFailure, UsageError } from "../failures.js";
import { openOptionsOf } from "../image-flags.js";
import { describeCount, describeDuration, printJson, printLine } from "../output.js";
import { queueSettingsOf } from "../queue-flags.js";
import { InputOpener } from "../read-input.js";
import type { Analysis, AnalysisFlags } from "./analysis.js";
import { type FinishedJob, writeCombinedTable } from "./combined-table.js";
import { type ImageJob, planJobs } from "./jobs.js";
import { type Outcome, processImage, type Session, startReading } from "./process-image.js";
import { RESULT_FILES } from "./result-files.js";
import { checkSigmaSize } from "./sigma.js";

export async function analyseAll(paths: readonly string[], flags: AnalysisFlags, analysis: Analysis): Promise<void> {
  if (paths.includes("")) throw new UsageError("the name of an image must not be empty.");
  checkSigmaSize(flags.sigma);
  checkCompression(flags);
  const queue = await reachQueue(flags);
  const devicesFor = openDevices(flags.device);
  const opener = new InputOpener(openOptionsOf(flags));
  try {
    const { jobs, overview } = await planJobs(paths, flags, [...RESULT_FILES, ...analysis.extraFiles], opener);
    await overview?.check();
    const ledger = overview && new (await import("./ledger.js")).Ledger(flags, analysis);
    const earlier = (await ledger?.recall(jobs)) ?? new Map<ImageJob, Outcome>();
    for (const job of jobs) if (!earlier.has(job)) await job.folder.check();
    const finished = await runJobs(jobs, earlier, {
      ledger,
      analysis,
      flags,
      opener,
      queue,
      devicesFor,
    });
    const failures = `${jobs.length - finished.length} of ${jobs.length} images failed.`;
    if (ledger?.isUnfinished) throw new CommandError(`${failures} The same command goes on from what is done.`);
    if (overview && finished.length > 0) {
      await overview.write((staging) => writeCombinedTable(staging, finished));
      if (!flags.json) printLine(`All objects -> ${join(overview.path, TABLE_FILE)}`);
    }
    await ledger?.remove();
    if (finished.length < jobs.length) throw new CommandError(failures);
  } finally {
    await opener.close();
  }
}

async function reachQueue(flags: AnalysisFlags): Promise<Session["queue"]> {
  if (flags.queue === undefined) {
    if (flags.queueTimeout !== undefined) throw new UsageError("--queue-timeout needs --queue.");
    return undefined;
  }
  const settings = queueSettingsOf(flags);
  const { openQueue } = await import("../../blocks/queue/executor.js");
  return await openQueue("blocks", settings);
}

/** Measuring 64-bit images takes float64. A default device that lacks it gives way, and a named one is refused. */
function openDevices(names: string | undefined): Session["devicesFor"] {
  const each = names?.split(",") ?? [undefined];
  const opening = Promise.all(each.map((name) => openDevice(name)));
  opening.catch(() => {});
  return (dtype) =>
    itemSize(dtype) < 8 ? opening : Promise.all(each.map((name) => openDevice(name, { needs: ["float64"] })));
}

async function runJobs(
  jobs: readonly ImageJob[],
  earlier: ReadonlyMap<ImageJob, Outcome>,
  session: Session,
): Promise<FinishedJob[]> {
  const { flags, ledger } = session;
  const finished: FinishedJob[] = [];
  const waiting = jobs.filter((job) => !earlier.has(job)).reverse();
  // The first image is read while the devices open. A device that is missing is the command's failure, not an image's.
  let next = waiting.length > 0 ? startReading(waiting[waiting.length - 1], session) : undefined;
  next?.catch(() => {});
  await session.devicesFor("uint8");
  async function perform(counter: string): Promise<Outcome> {
    const [job, following] = [waiting.pop() as ImageJob, waiting.at(-1)];
    const reading = next ?? startReading(job, session);
    // The next image is read while this one is computed.
    const readNext = following && (() => startReading(following, session));
    next = readNext && reading.then(readNext, readNext);
    next?.catch(() => {});
    const outcome = await processImage(job, reading, session, counter);
    await ledger?.add(job, outcome);
    return outcome;
  }
  for (const [place, job] of jobs.entries()) {
    try {
      const outcome = earlier.get(job) ?? (await perform(jobs.length > 1 ? `[${place + 1}/${jobs.length}] ` : ""));
      finished.push({ ...job, columns: outcome.columns, unit: outcome.record.input.unit ?? undefined });
      if (flags.json) printJson({ ...outcome.record, output: job.folder.path });
      else summarise(job, outcome);
    } catch (error) {
      if (jobs.length === 1) throw error;
      reportFailure(error, flags.verbose);
      if (flags.json) printJson({ input: { name: job.path }, time: job.time, error: explainFailure(error) });
    }
  }
  return finished;
}

function checkCompression({ format = "tiff", compression = "none" }: AnalysisFlags): void {
  const own = format === "zarr" ? "zstd" : "deflate";
  if (compression !== "none" && compression !== own)
    throw new UsageError(`--format ${format} takes --compression none or ${own}.`);
}

function summarise({ title, folder }: ImageJob, { record: { count, device, timings }, remark }: Outcome): void {
  const effort = `${device.id}, ${describeDuration(timings.total)}`;
  printLine(`${title}: ${describeCount(count, "object")} (${effort}) -> ${folder.path}`);
  if (remark) printLine(`  ${remark}`);
}
