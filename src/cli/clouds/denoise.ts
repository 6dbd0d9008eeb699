/** One cloud's file to a denoised one. */
import { writeFile } from "node:fs/promises";
import type { Device } from "../../array/device.js";
import { openDevice } from "../../array/open.js";
import { readPoints } from "../../io/read-points.js";
import { checkPointsPath, listPointLosses, type PointEncoding, writePoints } from "../../io/write-points.js";
import type { OutlierOptions } from "../../points/outliers.js";
import { renderComparison } from "../../viewer/clouds/comparison.js";
import { type DenoiseOptions, type DenoiseStage, denoise } from "../../workflows/denoise/denoise.js";
import { explainFailure, inCommandTerms, UsageError } from "../failures.js";
import type { CommonFlags } from "../flags.js";
import { printJson, printLine } from "../output.js";
import { type Target, targetAt } from "../output-file.js";
import { Progress } from "../progress.js";
import { type DenoiseRun, describeRun, summarise } from "./report.js";

export interface DenoiseFlags extends CommonFlags {
  output: string;
  encoding?: PointEncoding;
  preview?: string;
  radius?: number;
  epsilon?: number;
  iterations?: number;
  removeOutliers?: boolean;
  outlierNeighbors?: number;
  outlierStd?: number;
  outlierRadius?: number;
  voxelSize?: number;
  normals?: boolean;
  viewpoint?: number[];
}

function checkNames({ output, encoding, preview }: DenoiseFlags): void {
  try {
    checkPointsPath(output, encoding);
  } catch (cause) {
    throw new UsageError(explainFailure(cause).replace("`path`", "-o").replace("`encoding`", "--encoding"), { cause });
  }
  if (preview !== undefined && !/\.png$/i.test(preview))
    throw new UsageError("--preview must be a name that ends in .png.");
}

function outlierOptions({
  outlierNeighbors: count,
  outlierStd: stdRatio,
  outlierRadius: radius,
}: DenoiseFlags): OutlierOptions {
  if (radius !== undefined) return { radius, minNeighbors: count };
  if (count === 1)
    throw new UsageError("--outlier-neighbors must be 2 or more, since a point is one of its own nearest.");
  return { k: count, stdRatio };
}

function optionsFrom(flags: DenoiseFlags): DenoiseOptions {
  const { radius, epsilon, iterations, removeOutliers, voxelSize, normals, viewpoint } = flags;
  return {
    radius,
    epsilon,
    iterations,
    removeOutliers: removeOutliers && outlierOptions(flags),
    voxelSize,
    normals: normals && { viewpoint },
  };
}

async function run(
  path: string,
  device: Device,
  options: DenoiseOptions,
  flags: DenoiseFlags,
  [output, preview]: readonly Target[],
): Promise<DenoiseRun> {
  const stages = [
    options.removeOutliers && "outliers",
    "filter",
    options.voxelSize && "voxels",
    options.normals && "normals",
  ];
  using progress = new Progress(path, ["read", ...(stages.filter(Boolean) as DenoiseStage[]), "write"]);
  const start = performance.now();
  const input = await readPoints(path);
  const read = performance.now() - start;
  const result = await denoise(device, input, {
    ...options,
    onProgress: (stage) => progress.begin(stage),
    onWarning: (message) => progress.warn(message),
  });

  progress.begin("write");
  const writeStart = performance.now();
  const { cloud, radius } = result;
  const losses = listPointLosses(flags.output, cloud);
  if (losses.length > 0) progress.warn(`${flags.output} has no place for ${losses.join(", ")}.`);
  // Drawn first, since Ctrl-C would have to wait for it once files are being written.
  const comparison = preview && (await renderComparison(input.positions, cloud.positions, radius));
  await output.write(async (file) => {
    await writePoints(file, cloud, { encoding: flags.encoding });
    await preview?.write((picture) => writeFile(picture, comparison));
  });
  const end = performance.now();
  return {
    path,
    flags,
    options,
    device,
    input,
    result,
    timings: { read, ...result.timings, write: end - writeStart, total: end - start },
  };
}

export async function denoiseFile(path: string, flags: DenoiseFlags): Promise<void> {
  checkNames(flags);
  const options = optionsFrom(flags);
  const targets = [targetAt(flags.output, "-o", [path], flags)];
  if (flags.preview !== undefined) targets.push(targetAt(flags.preview, "--preview", [path], flags));
  for (const target of targets) await target.check();
  const device = await openDevice(flags.device);
  try {
    const done = await run(path, device, options, flags, targets);
    if (flags.json) printJson(describeRun(done));
    else for (const line of summarise(done)) printLine(line);
  } catch (error) {
    throw inCommandTerms(error, path, device, "Split the cloud into tiles");
  }
}
