/** One image file to one result folder. */
import type { Device } from "../../array/device.js";
import type { DType } from "../../dtype.js";
import type { HostImage } from "../../io/host-image.js";
import { inCommandTerms } from "../failures.js";
import { printable } from "../output.js";
import { Progress } from "../progress.js";
import { inspectInput, readInput } from "../read-input.js";
import type { ResultFolder } from "../result-folder.js";
import type { Analysis } from "./analysis.js";
import { writeResultFiles } from "./result-files.js";
import type { RunRecord } from "./run-record.js";

export interface ImageJob {
  readonly path: string;
  /** What the progress display calls it. */
  readonly title: string;
  readonly channel?: number;
  readonly folder: ResultFolder;
}

export type DeviceChooser = (dtype: DType) => Device | Promise<Device>;

/** Leaves nothing on the device. Its errors name the file or the flag. */
export async function processImage(deviceFor: DeviceChooser, job: ImageJob, analysis: Analysis): Promise<RunRecord> {
  const { path, title, channel, folder } = job;
  using progress = new Progress(title, ["read", ...analysis.stages, "write"]);
  let device: Device | undefined;
  try {
    const readStart = performance.now();
    const geometry = await inspectInput(path, channel);
    analysis.check(path, geometry);
    const stack = await readInput(path, channel, geometry);
    const read = performance.now() - readStart;
    warnOfNaN(path, stack);

    device = await deviceFor(stack.dtype);
    using scope = device.scope();
    const uploadStart = performance.now();
    const image = scope.array(stack);
    await scope.synchronize();
    const timings = { read, upload: performance.now() - uploadStart };

    const finding = await analysis.run(image, stack, (stage) => progress.begin(stage));
    progress.begin("write");
    return await folder.write((staging) => writeResultFiles(staging, { name: path, channel, stack, finding, timings }));
  } catch (error) {
    throw inCommandTerms(error, path, device, "Crop the image");
  }
}

function warnOfNaN(path: string, { data }: HostImage): void {
  if (!(data instanceof Float32Array || data instanceof Float64Array) || !data.includes(Number.NaN)) return;
  const effect = "The blur spreads each over four sigmas, and nothing is found there.";
  console.error(`voxkiln: warning: ${printable(path)} has NaN voxels. ${effect}`);
}
