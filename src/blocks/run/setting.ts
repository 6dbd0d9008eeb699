/** What a run is asked to do, and the plan that follows from it. */
import { rm } from "node:fs/promises";
import { VoxkilnError } from "../../errors.js";
import { describeShape } from "../../shape.js";
import { addHalos } from "../boxes.js";
import { voxelsWithHalo } from "../plan/grid.js";
import { blockShapeFor, costOf, type Needs, type Resources, voxelsThatFit } from "../plan/options.js";
import type { Volume } from "../volume/volume.js";
import type { Executor } from "./executor.js";
import { fingerprintOf } from "./fingerprint.js";
import { digestOf, type RunFolder } from "./folder.js";
import { PLAN_FILE, type Plan, readPlan, type Source } from "./plan.js";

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

/** The plan of an unfinished run in the folder, if that may go on, or else a new one. It is written there. */
export async function planFor<Chosen>(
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
