/** Each device against the CPU. */
import type { Device } from "../../array/device.js";
import { openDevice } from "../../array/open.js";
import { mostVoxels } from "../../blocks/plan/memory.js";
import { itemSize } from "../../dtype.js";
import { OutOfMemoryError } from "../../errors.js";
import { sizeOf } from "../../shape.js";
import { parametersIn, type SpotsParameters } from "../../workflows/spots/options.js";
import { checkSigmaSize } from "../analysis/sigma.js";
import { spotsAnalysis } from "../analysis/spots.js";
import { CommandError, inCommandTerms } from "../failures.js";
import type { CommonFlags } from "../flags.js";
import { printJson, printLine } from "../output.js";
import { Progress } from "../progress.js";
import { chooseRivals, type Field } from "./devices.js";
import { compareOn } from "./measure.js";
import { type BenchReport, describeBench, tabulate } from "./report.js";
import { openSubject, type Part, type Subject, type SubjectFlags, shrunkTo } from "./subject.js";
import { gaussianTask, spotsTask } from "./tasks.js";

export interface BenchFlags extends CommonFlags, SubjectFlags, SpotsParameters {}

const USUAL_SIGMA = 2;
/** What an adapter in software gets through in seconds. */
const MOST_EMULATED_VOXELS = 64 ** 3;
/** The CPU's result is kept while another device's is read, and the one before that may not be collected yet. */
const RESULT_BYTES_PER_VOXEL = 12;

export async function runBench(path: string | undefined, flags: BenchFlags): Promise<void> {
  checkSigmaSize(flags.sigma);
  const isPlain = path === undefined && flags.diameter === undefined && flags.split === undefined;
  const parameters = { ...parametersIn(flags), sigma: flags.sigma ?? (isPlain ? USUAL_SIGMA : undefined) };
  const cpu = await openDevice("cpu");
  const field = await chooseRivals(flags.device);
  const subject = await openSubject(path, flags, cpu);
  try {
    spotsAnalysis(parameters).check(subject.title, subject.header);
    const report = await measureWhatFits(subject, parameters, cpu, field, flags);
    if (flags.json) printJson(report);
    else tabulate(report).forEach(printLine);
    refuseFaults(report);
  } catch (error) {
    throw inCommandTerms(error, subject.title, cpu, "Give a smaller --size");
  } finally {
    await subject.close();
  }
}

/** The largest part of the subject that the CPU can take, and why it is not all that was asked for. */
function choosePart({ header, wanted }: Subject, cpu: Device, { rivals }: Field, { size }: BenchFlags): Part {
  const bytes = itemSize(header.dtype);
  const cost = { device: bytes + spotsAnalysis({}).bytesPerVoxel.usual, host: bytes + RESULT_BYTES_PER_VOXEL };
  const isEmulated = size === undefined && rivals.some((rival) => rival.isEmulated && !rival.excuse);
  const shape = shrunkTo(wanted, isEmulated ? MOST_EMULATED_VOXELS : mostVoxels(cpu, undefined, cost));
  if (sizeOf(shape) === sizeOf(wanted)) return { shape, reducedFor: null };
  return { shape, reducedFor: isEmulated ? "software adapter" : "memory" };
}

async function measureWhatFits(
  subject: Subject,
  parameters: SpotsParameters,
  cpu: Device,
  field: Field,
  flags: BenchFlags,
): Promise<BenchReport> {
  using progress = new Progress(subject.title, ["prepare", "gaussian", "spots"]);
  for (const note of subject.notes) progress.warn(`${subject.title}: ${note}`);
  for (let part = choosePart(subject, cpu, field, flags); ; ) {
    try {
      const stack = await subject.load(part.shape);
      const tasks = [
        await compareOn(cpu, field.rivals, stack, gaussianTask(parameters.sigma ?? USUAL_SIGMA), progress),
        await compareOn(cpu, field.rivals, stack, spotsTask(parameters, stack.spacing), progress),
      ];
      return describeBench(subject, part, tasks, field.missing);
    } catch (error) {
      // How much the job takes depends on what the image shows.
      if (!(error instanceof OutOfMemoryError) || sizeOf(part.shape) <= MOST_EMULATED_VOXELS) throw error;
      part = { shape: shrunkTo(part.shape, sizeOf(part.shape) / 2), reducedFor: "memory" };
    }
  }
}

function refuseFaults({ tasks }: BenchReport): void {
  const faulty = tasks.flatMap(({ rows }) => rows).filter(({ status }) => status === "wrong" || status === "failed");
  const ids = [...new Set(faulty.map(({ device }) => device.id))];
  if (ids.length > 0)
    throw new CommandError(`${ids.join(" and ")} did not give the CPU's results. voxkiln doctor tests each device.`);
}
