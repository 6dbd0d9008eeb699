/** Does jobs on one device. Given two at once, it reads for one while it computes the other. */

import { dirname, join, sep } from "node:path";
import type { Device } from "../../array/device.js";
import type { PathGuard } from "../../io/folder.js";
import { takingTurns } from "../../overlap.js";
import { Grid } from "../plan/grid.js";
import { digestOf, RunFolder } from "../run/folder.js";
import { readPlan } from "../run/plan.js";
import type { BlockRecord } from "../run/records.js";
import type { StepContext } from "../steps/context.js";
import type { Step } from "../steps/descriptions.js";
import { gridOf, prepareBlock } from "../steps/perform.js";
import { STORE } from "../steps/zarr.js";
import type { Volume } from "../volume/volume.js";
import { QueueError } from "./address.js";
import { openPlannedInput, readAdmitted, requireRoom } from "./admission.js";
import type { BlockJob } from "./job.js";
import { KeptInput } from "./kept-input.js";

export interface Workplace {
  readonly operation: string;
  readonly device: Device;
  readonly memory: number | undefined;
  readonly guard: PathGuard;
}

/** Another worker has done the block meanwhile, or the run has ended or been started anew. */
class Unwanted extends Error {}

/** The first record stays: the leader may have read it, and another device or memory can give a different one. */
async function writeFirstRecord(folder: RunFolder, { step, block }: BlockJob, record: BlockRecord): Promise<void> {
  try {
    await folder.writeRecord(step, block, record, { overwrite: false });
  } catch (error) {
    if (((error as Error).cause as NodeJS.ErrnoException | undefined)?.code !== "EEXIST") throw error;
    if (!(await folder.hasRecord(step, block))) await folder.writeRecord(step, block, record);
  }
}

export class JobRunner {
  readonly #workplace: Workplace;
  readonly #input = new KeptInput();
  readonly #onDevice = takingTurns();

  constructor(workplace: Workplace) {
    this.#workplace = workplace;
  }

  /** False if the block turns out not to be needed. */
  async perform(job: BlockJob): Promise<boolean> {
    const { operation, device, memory, guard } = this.#workplace;
    const folder = new RunFolder(operation, job.folder, guard);
    const admitted = await readAdmitted(folder, job.step);
    const { plan, step, run } = admitted;
    const isWanted = async (): Promise<boolean> =>
      !(await folder.hasRecord(job.step, job.block)) && digestOf((await readPlan(folder)) ?? null) === run;
    const requireWanted = async (): Promise<void> => {
      if (!(await isWanted())) throw new Unwanted();
    };
    const outputGuard: PathGuard = async (path) => {
      await guard(path);
      // A file is written beside its name and then renamed, wherever a link of that name leads.
      await guard(dirname(path));
      // A late chunk would bring back the folder of a run that has ended.
      if (path.startsWith(join(job.folder, STORE, sep))) await requireWanted();
    };

    let hasBegun = false;
    const work = async (input: Volume): Promise<void> => {
      const grid = new Grid(plan.shape, plan.blockShape);
      const context = { input, grid, memory, folder: new RunFolder(operation, job.folder, outputGuard) };
      if (!gridOf(context, step).has(job.block)) throw new QueueError(operation, `the step has no block ${job.block}.`);
      requireRoom(operation, plan, input, { device, memory });
      await requireWanted();
      hasBegun = true;
      const record = await this.#compute(context, step, job.block);
      await requireWanted();
      await writeFirstRecord(context.folder, job, record);
    };
    try {
      await this.#input.use(run, () => openPlannedInput(operation, admitted, guard), work);
      return true;
    } catch (error) {
      if (error instanceof Unwanted || (hasBegun && !(await isWanted().catch(() => true)))) return false;
      throw error;
    }
  }

  close(): Promise<void> {
    return this.#input.close();
  }

  async #compute(context: StepContext, step: Step, block: number): Promise<BlockRecord> {
    const work = await prepareBlock(context, step, block);
    let record!: BlockRecord;
    await this.#onDevice(async () => {
      using scope = this.#workplace.device.scope();
      record = await work(scope);
    });
    return record;
  }
}
