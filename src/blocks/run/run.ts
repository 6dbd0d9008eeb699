/** The one process that leads a run: it asks for a step at a time, and works out the next from what the blocks found. */

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Device } from "../../array/device.js";
import { asFileError } from "../../io/node/write-atomically.js";
import { takingTurns } from "../../overlap.js";
import { Grid } from "../plan/grid.js";
import type { StepContext } from "../steps/context.js";
import type { Step } from "../steps/descriptions.js";
import { gridOf } from "../steps/perform.js";
import { onDevices } from "./executor.js";
import { nameOf, RunFolder } from "./folder.js";
import type { BlockRecord, RecordReader } from "./records.js";
import { type Preparation, planFor, type Setting } from "./setting.js";

export const STEP_FILE = "step.json";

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
      const plan = await planFor(setting, folder, preparation);
      return await work(new Run(setting, folder, new Grid(input.shape, plan.blockShape)), plan.chosen as Chosen);
    } catch (error) {
      if (!keeping) await rm(folder.path, { recursive: true, force: true });
      throw error;
    }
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
