/** One image to one result folder. */
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Device } from "../../array/device.js";
import { mostVoxels } from "../../blocks/plan/memory.js";
import type { BlockQueue } from "../../blocks/queue/executor.js";
import { type DType, itemSize } from "../../dtype.js";
import { OutOfMemoryError } from "../../errors.js";
import type { HostImage } from "../../io/host-image.js";
import { namingFile } from "../../io/read-file.js";
import { headerOf, type ImageHeader, readWhole } from "../../io/stored-image.js";
import { sizeOf } from "../../shape.js";
import { inCommandTerms } from "../failures.js";
import { Progress } from "../progress.js";
import { chooseInput, type InputOpener } from "../read-input.js";
import type { Analysis, AnalysisFlags } from "./analysis.js";
import { analyseInMemory } from "./in-memory.js";
import type { ImageJob } from "./jobs.js";
import type { Ledger } from "./ledger.js";
import { inColumnOrder, type Result, RUN_FOLDER, writeResultFiles } from "./result-files.js";
import type { RunRecord } from "./run-record.js";

/** What all images of a command share. */
export interface Session {
  readonly analysis: Analysis;
  readonly flags: AnalysisFlags;
  readonly opener: InputOpener;
  /** With one, every image is done in blocks, by its workers. */
  readonly queue?: BlockQueue;
  /** There if the command has several images. */
  readonly ledger?: Ledger;
  /** The first takes the images that fit on it. */
  devicesFor(dtype: DType): Promise<readonly Device[]>;
}

interface Reading {
  readonly header: ImageHeader;
  readonly notes: readonly string[];
  readonly devices: readonly Device[];
  /** Missing if the image is left to be read in blocks. */
  readonly whole?: { readonly stack: HostImage; readonly milliseconds: number };
}

export interface Outcome {
  readonly record: RunRecord;
  /** Those of objects.csv. */
  readonly columns: readonly string[];
  readonly remark?: string;
}

/** An image of up to this size is read while the device opens, before it is known to fit there. */
const MOST_EARLY_BYTES = 2 ** 28;

/** A limit that was stated must hold. Otherwise trying costs little, since blocks follow if the memory runs out. */
function fitsWhole({ shape, dtype }: ImageHeader, device: Device, { analysis, flags: { memory } }: Session): boolean {
  const own = analysis.bytesPerVoxel[memory === undefined ? "usual" : "most"];
  // The host holds this image, the next, and at worst all the labels.
  const cost = { device: itemSize(dtype) + own, host: 2 * itemSize(dtype) + 4 };
  return sizeOf(shape) <= mostVoxels(device, memory, cost);
}

export async function startReading(job: ImageJob, session: Session): Promise<Reading> {
  const start = performance.now();
  const file = await session.opener.open(job.path);
  const image = chooseInput(file, job.path, job);
  session.analysis.check(job.path, image);
  const mayBeWhole = !session.queue && !existsSync(join(job.folder.path, RUN_FOLDER));
  const read = async (): Promise<Reading["whole"]> => {
    const stack = await namingFile("readImage", job.path, () => readWhole(image));
    return { stack, milliseconds: performance.now() - start };
  };
  const isModest =
    session.flags.memory === undefined && sizeOf(image.shape) * itemSize(image.dtype) <= MOST_EARLY_BYTES;
  const [devices, early] = await Promise.all([
    session.devicesFor(image.dtype),
    mayBeWhole && isModest ? read() : undefined,
  ]);
  const whole = mayBeWhole && fitsWhole(image, devices[0], session) ? (early ?? (await read())) : undefined;
  return { header: headerOf(image), notes: job.time ? [] : file.notes, devices, whole };
}

/** Leaves nothing on the device. Its errors name the file or the flag. */
export async function processImage(
  job: ImageJob,
  reading: Promise<Reading>,
  { analysis, flags, queue, ledger }: Session,
  counter = "",
): Promise<Outcome> {
  const { path, title, folder } = job;
  using progress = new Progress(counter + title, ["read", ...analysis.stages, "write"]);
  let device: Device | undefined;
  try {
    const { header, notes, devices, whole } = await reading;
    [device] = devices;
    for (const note of notes) progress.warn(`${path}: ${note}`);
    const warnOfNaN = (): void =>
      progress.warn(`${path} has NaN voxels. The blur spreads each over four sigmas, and nothing is found there.`);
    const publish = async (result: Result): Promise<Outcome> => {
      progress.begin("write");
      const source = { name: path, path: resolve(path), open: job.open, channel: job.channel, time: job.time };
      const record = await folder.write((staging) => writeResultFiles(staging, { source, header, result }, flags));
      return { record, columns: inColumnOrder(Object.keys(result.objects)), remark: result.remark };
    };

    if (whole) {
      if (hasNaN(whole.stack)) warnOfNaN();
      try {
        using scope = device.scope();
        return await publish(await analyseInMemory(scope, whole, analysis, flags, progress));
      } catch (error) {
        if (!(error instanceof OutOfMemoryError)) throw error;
      }
    }
    await ledger?.beginBlocks(job);
    const { analyseInBlocks } = await import("./in-blocks.js");
    return await analyseInBlocks(
      devices,
      job,
      { analysis, flags, progress, queue, onNaN: whole ? undefined : warnOfNaN },
      publish,
    );
  } catch (error) {
    throw inCommandTerms(error, title, device, "Give a smaller --memory");
  }
}

function hasNaN({ data }: HostImage): boolean {
  return (data instanceof Float32Array || data instanceof Float64Array) && data.includes(Number.NaN);
}
