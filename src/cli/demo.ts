/** Runs the demo, keeps its files if asked to, and reports on it. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Device } from "../array/device.js";
import { openDevice } from "../array/open.js";
import { writeImage } from "../io/write-image.js";
import { writePoints } from "../io/write-points.js";
import { renderComparison } from "../viewer/clouds/comparison.js";
import { DEMO_CLOUDS } from "../viewer/result-names.js";
import { type DemoResult, demo } from "../workflows/demo/demo.js";
import { resultOf } from "./analysis/in-memory.js";
import { RESULT_FILES, writeResultFiles } from "./analysis/result-files.js";
import { spotsFinding } from "./analysis/spots.js";
import { CommandError } from "./failures.js";
import type { CommonFlags } from "./flags.js";
import { describeCount, describeDevice, describeDuration, describeLength, printJson, printLine } from "./output.js";
import { Progress } from "./progress.js";
import { ResultFolder } from "./result-folder.js";

export interface DemoFlags extends CommonFlags {
  output?: string;
}

const STACK_FILE = "stack.tif";
const CLOUD_FILES = [...DEMO_CLOUDS, "denoised.png"];

export async function runDemo(flags: DemoFlags): Promise<void> {
  const folder = flags.output === undefined ? undefined : await checkedFolder(flags.output, flags);
  using device = (await openDevice(flags.device)).scope();
  const outcome = await runAndSave(device, folder);
  const { expected, found, spurious, milliseconds } = outcome;
  const { noisy, denoised: _, ...cloud } = outcome.cloud;
  const isCorrect = outcome.isCorrect && cloud.isCorrect;

  if (flags.json) {
    const output = folder?.path ?? null;
    printJson({ expected, found, spurious, isCorrect, device: describeDevice(device), milliseconds, output, cloud });
  } else {
    const score = `found ${found} of ${expected} nuclei and ${describeCount(spurious, "false object")}`;
    printLine(`demo: ${score} on ${device.id} (${device.name}) in ${describeDuration(milliseconds)}`);
    const [before, after] = [cloud.errorBefore, cloud.errorAfter].map(describeLength);
    const gain = `from ${before} to ${after} mm off their surface`;
    printLine(`demo: denoised ${noisy.count} points ${gain} in ${describeDuration(cloud.milliseconds)}`);
    printLine(
      folder ? `The data and the results are in ${folder.path}` : "Add -o DIR to keep the data and the results.",
    );
  }
  if (!isCorrect) throw new CommandError(`the result on ${device.id} is wrong. voxkiln doctor tests each device.`);
}

async function checkedFolder(path: string, { force }: DemoFlags): Promise<ResultFolder> {
  const folder = new ResultFolder(path, [STACK_FILE, ...RESULT_FILES, ...CLOUD_FILES], { force });
  await folder.check();
  return folder;
}

async function runAndSave(device: Device, folder: ResultFolder | undefined): Promise<DemoResult> {
  using progress = new Progress("demo", folder ? ["compute", "write"] : ["compute"]);
  const outcome = await demo(device);
  await folder?.write(async (staging) => {
    progress.begin("write");
    const { stack, spots: result } = outcome;
    await writeImage(join(staging, STACK_FILE), stack);
    await writeResultFiles(staging, {
      source: { name: STACK_FILE },
      header: stack,
      result: resultOf(spotsFinding(device.array(stack), result), stack),
    });
    await saveCloudCase(staging, outcome);
  });
  return outcome;
}

async function saveCloudCase(folder: string, { cloud: { noisy, denoised } }: DemoResult): Promise<void> {
  const [before, after, picture] = CLOUD_FILES.map((name) => join(folder, name));
  await writePoints(before, noisy);
  await writePoints(after, denoised.cloud);
  await writeFile(picture, await renderComparison(noisy.positions, denoised.cloud.positions, denoised.radius));
}
