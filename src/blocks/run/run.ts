/** The one process that leads a run: it asks for a step at a time, and works out the next from what the blocks found. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Device } from "../../array/device.js";
import { VoxkilnError } from "../../errors.js";
import { takingTurns } from "../../io/jobs.js";
import { asFileError } from "../../io/node/write-atomically.js";
import { describeShape } from "../../shape.js";
import { addHalos } from "../boxes.js";
import { Grid, voxelsWithHalo } from "../plan/grid.js";
import { blockShapeFor, costOf, type Needs, type Resources, voxelsThatFit } from "../plan/options.js";
import type { StepContext } from "../steps/context.js";
import type { Step } from "../steps/descriptions.js";
import { gridOf } from "../steps/perform.js";
import type { Volume } from "../volume/volume.js";
import { type Executor, onDevices } from "./executor.js";
import { fingerprintOf } from "./fingerprint.js";
import { digestOf, nameOf, RunFolder } from "./folder.js";
import { PLAN_FILE, type Plan, readPlan, type Source } from "./plan.js";
import type { BlockRecord, RecordReader } from "./records.js";

export const STEP_FILE = "step.json";

/** For a run that outlasts its process. */
export interface Keeping {
  readonly path: string;
  readonly source: Source;
  /** The folder of all results, which is no part of an input even if it lies within it. */
  readonly output: string;
  /** Whether an unfinished run that does not match is thrown away rather than refused. */
  readonly force?: boolean;
  /** Does the blocks in place of this process's devices. */
  readonly executor?: Executor;
  readonly onResume?: () => void;
}

export interface Setting extends Resources {
  readonly input: Volume;
  readonly intensity?: Volume;
  /** Without it, the run has a temporary folder. */
  readonly keeping?: Keeping;
}

/** An unfinished run cannot be continued as asked. */
export class RunMismatch extends VoxkilnError {}

export interface Preparation<Chosen> {
  /** All that was given and that bears on the result. */
  readonly parameters: unknown;
  /** Called once, however often the run is resumed. It must give plain data. */
  choose(): Promise<Chosen>;
  needsOf(chosen: Chosen): Needs;
}

function objectionTo(
  earlier: Plan,
  now: Pick<Plan, "input" | "parameters">,
  fits: (plan: Plan) => boolean,
): string | undefined {
  if (earlier.input !== now.input) return "of another input, or of one that has changed since";
  if (earlier.parameters !== now.parameters) return "with other parameters";
  return fits(earlier) ? undefined : `in blocks of ${describeShape(earlier.blockShape)}, which need more memory`;
}

async function temporaryFolder(operation: string): Promise<string> {
  return await mkdtemp(join(tmpdir(), "voxkiln-")).catch((cause) => {
    throw asFileError(operation, tmpdir(), cause);
  });
}

export class Run {
  readonly context: StepContext;
  /** For the little that the leader computes itself. */
  readonly device: Device;
  /** Milliseconds by the titles of the steps. */
  readonly timings: Record<string, number> = {};
  readonly #setting: Setting;
  /** Two steps at once would take twice the memory. */
  readonly #inTurn = takingTurns();

  private constructor(setting: Setting, folder: RunFolder, grid: Grid) {
    const { input, intensity, devices, memory } = setting;
    this.context = { input, intensity, grid, folder, memory: memory && memory / devices.length };
    this.device = devices[0];
    this.#setting = setting;
  }

  /** Starts a run or takes up an unfinished one, and hands it to `work`. A temporary one is removed if that fails. */
  static async lead<Chosen, Result>(
    setting: Setting,
    preparation: Preparation<Chosen>,
    work: (run: Run, chosen: Chosen) => Promise<Result>,
  ): Promise<Result> {
    const { operation, input, keeping } = setting;
    const folder = new RunFolder(operation, keeping?.path ?? (await temporaryFolder(operation)));
    try {
      const plan = await Run.#planFor(setting, folder, preparation);
      return await work(new Run(setting, folder, new Grid(input.shape, plan.blockShape)), plan.chosen as Chosen);
    } catch (error) {
      if (!keeping) await rm(folder.path, { recursive: true, force: true });
      throw error;
    }
  }

  static async #planFor<Chosen>(
    setting: Setting,
    folder: RunFolder,
    { parameters, choose, needsOf }: Preparation<Chosen>,
  ): Promise<Plan> {
    const { operation, input, keeping } = setting;
    const source = keeping?.source;
    const fingerprint = keeping && (await fingerprintOf(operation, keeping.source, keeping.output));
    const identity = {
      input: source ? digestOf([fingerprint, source.options, input.shape, input.dtype]) : "",
      parameters: digestOf([operation, parameters]),
    };
    const fits = ({ blockShape, chosen }: Plan): boolean => {
      const { halo, bytes } = needsOf(chosen as Chosen);
      const voxels = voxelsWithHalo(input.shape, blockShape, addHalos(input.halo, halo));
      return setting.blockShape !== undefined || voxels <= voxelsThatFit(setting, costOf(input, bytes));
    };
    const earlier = await readPlan(folder).catch((error) => (keeping?.force ? undefined : Promise.reject(error)));
    const objection = earlier && objectionTo(earlier, identity, fits);
    if (objection && !keeping?.force)
      throw new RunMismatch(operation, `${folder.path} holds an unfinished run ${objection}.`);

    let plan = earlier;
    if (plan && !objection) keeping?.onResume?.();
    else {
      const chosen = await choose();
      const needs = needsOf(chosen);
      plan = {
        formatVersion: 1,
        ...identity,
        shape: input.shape,
        blockShape: blockShapeFor(setting, input, needs),
        needs,
        chosen,
      };
      if (keeping) await rm(folder.path, { recursive: true, force: true });
    }
    // The input may have been moved since.
    await folder.writeJson({ ...plan, source }, PLAN_FILE);
    return plan;
  }

  /** Has the blocks done that have no record yet, and gives the step's name. */
  async perform(title: string, step: Step): Promise<string> {
    const { context } = this;
    const { devices, keeping, onBlock } = this.#setting;
    const name = nameOf(step);
    await this.#inTurn(async () => {
      const start = performance.now();
      await context.folder.writeJson(step, name, STEP_FILE);
      const all = gridOf(context, step).blocks;
      const blocks = await context.folder.missingAmong(name, all);
      let done = all.length - blocks.length;
      onBlock?.({ step: title, done, count: all.length });
      const onDone = (): void => onBlock?.({ step: title, done: ++done, count: all.length });
      if (blocks.length > 0) await (keeping?.executor ?? onDevices(devices))({ context, step, name, blocks, onDone });
      this.timings[title] = (this.timings[title] ?? 0) + performance.now() - start;
    });
    return name;
  }

  /** Something of each block's record of a step, in the blocks' order. */
  records<T>(name: string, use: (record: RecordReader, block: number) => Promise<T>): AsyncGenerator<T> {
    return this.context.folder.eachRecord(name, this.context.grid.blocks, use);
  }

  /** Leaves a record for each block that later steps can read. `about` must tell it from any other. */
  async publish(kind: string, about: unknown, recordOf: (block: number) => BlockRecord): Promise<string> {
    const { folder, grid } = this.context;
    const description = { kind, about };
    const name = nameOf(description);
    await folder.writeJson(description, name, STEP_FILE);
    for (const block of grid.blocks) await folder.writeRecord(name, block, recordOf(block));
    return name;
  }

  /** Deletes all that it kept. */
  remove(): Promise<void> {
    return rm(this.context.folder.path, { recursive: true, force: true });
  }
}
