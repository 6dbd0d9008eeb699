/** One image to one result folder. */
import { resolve } from "node:path";
import type { Device } from "../../array/device.js";
import type { DType } from "../../dtype.js";
import type { HostImage } from "../../io/host-image.js";
import { namingFile } from "../../io/read-file.js";
import { readWhole } from "../../io/stored-image.js";
import { inCommandTerms } from "../failures.js";
import { Progress } from "../progress.js";
import { chooseInput, type InputOpener } from "../read-input.js";
import type { Analysis } from "./analysis.js";
import type { ImageJob } from "./jobs.js";
import { inColumnOrder, writeResultFiles } from "./result-files.js";
import type { RunRecord } from "./run-record.js";

export type DeviceChooser = (dtype: DType) => Device | Promise<Device>;

interface Reading {
  readonly stack: HostImage;
  readonly notes: readonly string[];
  readonly milliseconds: number;
}

export interface Outcome {
  readonly record: RunRecord;
  /** Those of objects.csv. */
  readonly columns: readonly string[];
  readonly remark?: string;
}

export async function startReading(job: ImageJob, analysis: Analysis, opener: InputOpener): Promise<Reading> {
  const start = performance.now();
  const file = await opener.open(job.path);
  const image = chooseInput(file, job.path, job);
  analysis.check(job.path, image);
  const stack = await namingFile("readImage", job.path, () => readWhole(image));
  return { stack, notes: job.time ? [] : file.notes, milliseconds: performance.now() - start };
}

/** Leaves nothing on the device. Its errors name the file or the flag. */
export async function processImage(
  deviceFor: DeviceChooser,
  job: ImageJob,
  reading: Promise<Reading>,
  analysis: Analysis,
  counter: string,
): Promise<Outcome> {
  const { path, title, folder } = job;
  using progress = new Progress(counter + title, ["read", ...analysis.stages, "write"]);
  let device: Device | undefined;
  try {
    const { stack, notes, milliseconds: read } = await reading;
    for (const note of notes) progress.warn(`${path}: ${note}`);
    if (hasNaN(stack))
      progress.warn(`${path} has NaN voxels. The blur spreads each over four sigmas, and nothing is found there.`);

    device = await deviceFor(stack.dtype);
    using scope = device.scope();
    const uploadStart = performance.now();
    const image = scope.array(stack);
    await scope.synchronize();
    const timings = { read, upload: performance.now() - uploadStart };

    const finding = await analysis.run(image, stack, (stage) => progress.begin(stage));
    progress.begin("write");
    const source = { name: path, path: resolve(path), open: job.open, channel: job.channel, time: job.time };
    const record = await folder.write((staging) => writeResultFiles(staging, { source, stack, finding, timings }));
    return { record, columns: inColumnOrder(Object.keys(finding.objects)), remark: finding.remark };
  } catch (error) {
    throw inCommandTerms(error, title, device, "Crop the image");
  }
}

function hasNaN({ data }: HostImage): boolean {
  return (data instanceof Float32Array || data instanceof Float64Array) && data.includes(Number.NaN);
}
