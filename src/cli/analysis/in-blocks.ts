/** An analysis of an image that is cut into blocks, in a run that can be resumed. */
import { readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Device } from "../../array/device.js";
import type { Outcome } from "../../blocks/jobs/outcome.js";
import { NoBlockFits } from "../../blocks/plan/grid.js";
import { QueueError } from "../../blocks/queue/address.js";
import type { BlockQueue } from "../../blocks/queue/executor.js";
import { type Keeping, RunMismatch } from "../../blocks/run/setting.js";
import { storedVolume } from "../../blocks/volume/volume.js";
import { rename } from "../../io/node/rename.js";
import { withImage } from "../../io/open-image.js";
import type { ImageHeader } from "../../io/stored-image.js";
import { writeStoredImage } from "../../io/write-stored-image.js";
import { layOut } from "../../viewer/layout.js";
import { drawPreview } from "../../viewer/preview.js";
import { CommandError, explainFailure } from "../failures.js";
import { describeCount } from "../output.js";
import type { Progress } from "../progress.js";
import { chooseInput } from "../read-input.js";
import type { Analysis, AnalysisFlags, Report } from "./analysis.js";
import type { ImageJob } from "./jobs.js";
import { type Result, RUN_FOLDER } from "./result-files.js";

const MOST_LISTED_LABELS = 10;
/** The share of a stated memory in which the labels are streamed. */
const WRITING_SHARE = 1 / 8;

interface Circumstances {
  readonly analysis: Analysis;
  readonly flags: AnalysisFlags;
  readonly progress: Progress<string>;
  readonly queue?: BlockQueue;
  readonly onNaN?: () => void;
}

function keepingFor(job: ImageJob, { flags: { force, output }, progress, queue }: Circumstances): Keeping {
  const { path, open, channel, time, folder } = job;
  return {
    path: resolve(folder.path, RUN_FOLDER),
    source: { path: resolve(path), options: { ...open, channel: channel ?? 0, time: time ?? 0 } },
    output,
    force,
    executor: queue?.executor({ onWarning: (message) => progress.warn(message) }),
    onResume() {
      progress.note(`resuming the run in ${join(folder.path, RUN_FOLDER)}`);
      folder.removeLeftovers();
    },
  };
}

function describeUncertainty({ uncertain: { labels, boxes } }: Outcome): string | undefined {
  if (labels.length === 0 && boxes.length === 0) return undefined;
  const listed = labels.slice(0, MOST_LISTED_LABELS).join(", ") + (labels.length > MOST_LISTED_LABELS ? ", ..." : "");
  const cause = "objects are larger than a block with the widest halo that fits, or devices rounded differently";
  return `${cause}. ${describeCount(labels.length, "label")} may be cut or counted twice: ${listed || "none"}. run.json has them, and the places. Allow more --memory.`;
}

function resultOf(
  report: Report,
  outcome: Outcome,
  header: ImageHeader,
  { flags, progress, queue }: Circumstances,
): Result {
  const { labels, projections, objects, uncertain } = outcome;
  const { device, context, timings } = labels.run;
  const { format, compression, memory } = flags;
  const blocks = { shape: context.grid.blockShape, count: context.grid.blocks.length, uncertain, queue: queue?.name };
  return {
    ...report,
    record: { ...report.record, blocks },
    device,
    timings: { ...timings },
    drawPreview: () => drawPreview(header.shape, projections, objects, header),
    async writeLabels(path, dtype) {
      if (format === "zarr")
        return await rename(await labels.storeAsZarr(dtype, header, compression === "none" ? "none" : "zstd"), path);
      const onProgress = (share: number): void => progress.share("labels", share);
      await writeStoredImage(report.command, path, labels.forWriting(dtype), {
        compression,
        onProgress,
        memoryBytes: memory && WRITING_SHARE * memory,
      });
    },
  };
}

/** A run that fails before any block is done leaves nothing. True if it has done some. */
async function keepUnlessIdle(path: string): Promise<boolean> {
  const names = await readdir(path, { recursive: true }).catch(() => []);
  if (names.some((name) => name.endsWith(".bin"))) return true;
  await rm(path, { recursive: true, force: true });
  return false;
}

/** Once `publish` has written the result, the run's folder is removed. */
export async function analyseInBlocks<Published>(
  devices: readonly Device[],
  job: ImageJob,
  circumstances: Circumstances,
  publish: (result: Result) => Promise<Published>,
): Promise<Published> {
  const { analysis, flags, progress } = circumstances;
  const keeping = keepingFor(job, circumstances);
  const work = async (file: Parameters<typeof chooseInput>[0]): Promise<Published> => {
    const image = chooseInput(file, job.path, job);
    const views = layOut(image.shape, image.spacing).panels.map(({ down, across, height, width }) => ({
      down,
      across,
      height,
      width,
    }));
    const onBlock = progress.count.bind(progress);
    const setting = {
      operation: "blocks",
      input: storedVolume(image),
      devices,
      memory: flags.memory,
      onBlock,
      keeping,
    };
    const start = performance.now();
    const { report, outcome } = await analysis.runInBlocks(setting, views);
    const { timings } = outcome.labels.run;
    timings.merge = Object.values(timings).reduce((rest, step) => rest - step, performance.now() - start);
    if (outcome.hasNaN) circumstances.onNaN?.();
    const warning = describeUncertainty(outcome);
    if (warning) progress.warn(`${job.title}: ${warning}`);
    const published = await publish(resultOf(report, outcome, image, circumstances));
    await outcome.labels.run.remove();
    return published;
  };
  return await job.folder.holding(async () => {
    try {
      return await withImage("readImage", job.path, work, job.open);
    } catch (cause) {
      if (cause instanceof RunMismatch)
        throw new CommandError(`${explainFailure(cause)} Give its own command again, or start anew with --force.`, {
          cause,
        });
      if ((await keepUnlessIdle(keeping.path)) && cause instanceof QueueError) {
        const remedy = "The finished blocks are kept, and the same command goes on from them.";
        throw new CommandError(`${job.title}: ${explainFailure(cause)} ${remedy}`, { cause });
      }
      throw cause instanceof NoBlockFits
        ? new CommandError(`${job.title}: ${explainFailure(cause)}`, { cause })
        : cause;
    }
  });
}
