/** Who does the blocks of a step. */

import type { Device } from "../../array/device.js";
import { allEnded } from "../../overlap.js";
import type { BlockWork, StepContext } from "../steps/context.js";
import type { Step } from "../steps/descriptions.js";
import { prepareBlock } from "../steps/perform.js";

export interface Assignment {
  readonly context: StepContext;
  /** Its description is in the run's folder under `name`. */
  readonly step: Step;
  readonly name: string;
  readonly blocks: readonly number[];
  /** To be called once for each block, when its record is in the folder. */
  readonly onDone: () => void;
}

export type Executor = (assignment: Assignment) => Promise<void>;

/** A failure is reported when its turn comes. */
function inBackground<T>(work: Promise<T>): Promise<T> {
  work.catch(() => {});
  return work;
}

/** While one block is computed, the next is read and the last is written. */
async function workThrough(
  device: Device,
  waiting: number[],
  { context, step, name, onDone }: Assignment,
): Promise<void> {
  const readNext = (): { block: number; work: Promise<BlockWork> } | undefined => {
    const block = waiting.pop();
    return block === undefined ? undefined : { block, work: inBackground(prepareBlock(context, step, block)) };
  };
  let reading = readNext();
  let writing: Promise<void> | undefined;
  try {
    while (reading) {
      const [{ block }, work] = [reading, await reading.work];
      reading = readNext();
      using scope = device.scope();
      const record = await work(scope);
      await writing;
      writing = inBackground(context.folder.writeRecord(name, block, record).then(onDone));
    }
    await writing;
  } finally {
    waiting.length = 0;
    await Promise.allSettled([reading?.work, writing]);
  }
}

/** The devices of this process, each of which takes the next block when it is ready for one. */
export function onDevices(devices: readonly Device[]): Executor {
  return async (assignment) => {
    const waiting = assignment.blocks.toReversed();
    await allEnded(devices.map((device) => workThrough(device, waiting, assignment)));
  };
}
