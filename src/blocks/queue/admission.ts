/** What a worker checks before it does a block. It trusts neither the job nor the files that the job names. */
import type { DeviceInfo } from "../../backends/contract.js";
import { describeBytes, FileError, OutOfMemoryError } from "../../errors.js";
import type { PathGuard } from "../../io/folder.js";
import { describeShape } from "../../shape.js";
import { voxelsWithHalo } from "../plan/grid.js";
import { mostVoxels } from "../plan/memory.js";
import { costOf } from "../plan/options.js";
import { digestOf, nameOf, type RunFolder } from "../run/folder.js";
import { PLAN_FILE, type Plan, readChecked, readPlan, type Source } from "../run/plan.js";
import { STEP_FILE } from "../run/run.js";
import { STEP, type Step } from "../steps/descriptions.js";
import { openGuardedVolume } from "../volume/open-volume.js";
import type { Volume } from "../volume/volume.js";
import { isPlainPath } from "./job.js";

interface Admitted {
  readonly plan: Plan;
  readonly source: Source;
  readonly step: Step;
  /** It changes when the run is started anew in the same folder. */
  readonly run: string;
}

const MISSING = "there is no such file. Either the run has ended, or its folder is not shared under this path.";

export async function readAdmitted(folder: RunFolder, name: string): Promise<Admitted> {
  const refusal = async (problem: string, ...parts: string[]): Promise<FileError> =>
    new FileError(folder.operation, await folder.pathOf(...parts), problem);
  const plan = await readPlan(folder);
  if (!plan) throw await refusal(MISSING, PLAN_FILE);
  const { source, shape, blockShape, needs } = plan;
  if (!source || !isPlainPath(source.path)) throw await refusal("it lacks the input's full path.", PLAN_FILE);
  if (blockShape.length !== shape.length || needs.halo.length !== shape.length)
    throw await refusal("its blocks have other axes than its input.", PLAN_FILE);

  const step = await readChecked(folder, STEP, name, STEP_FILE);
  if (!step) throw await refusal(MISSING, name, STEP_FILE);
  // The name is a digest of the text, whose keys the schema puts in another order.
  if (nameOf((await folder.readJson(name, STEP_FILE)) as Step) !== name)
    throw await refusal("it is not the step that its folder is named after.", name, STEP_FILE);
  return { plan, source, step, run: digestOf(plan) };
}

export async function openPlannedInput(operation: string, admitted: Admitted, guard: PathGuard): Promise<Volume> {
  const { path, options } = admitted.source;
  await guard(path);
  const input = await openGuardedVolume(path, options, guard);
  const [found, planned] = [input.shape, admitted.plan.shape].map(describeShape);
  if (found === planned) return input;
  await input.close();
  throw new FileError(operation, path, `it has the shape ${found}, but the run was planned for ${planned}.`);
}

export function requireRoom(
  operation: string,
  { shape, blockShape, needs }: Plan,
  input: Volume,
  { device, memory }: { device: DeviceInfo; memory: number | undefined },
): void {
  const voxels = voxelsWithHalo(shape, blockShape, needs.halo);
  const room = mostVoxels(device, memory, costOf(input, needs.bytes));
  if (voxels <= room) return;
  const limit = memory === undefined ? "its memory" : `its memory of ${describeBytes(memory)}`;
  const problem = `a block has ${voxels} voxels with its halo, and ${limit} holds ${room}`;
  throw new OutOfMemoryError(operation, `${problem}. Give the worker more memory, or start the run anew with less.`);
}
