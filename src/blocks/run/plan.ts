/** plan.json: what a run is about, so that it can be resumed and so that workers can join it. */
import * as v from "valibot";
import { FileError } from "../../errors.js";
import { RAW_DTYPES } from "../../io/open-options.js";
import { SHAPE } from "../steps/descriptions.js";
import type { RunFolder } from "./folder.js";

export const PLAN_FILE = "plan.json";

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const index = v.optional(count);

/** The arguments of `openVolume`. */
const SOURCE = v.strictObject({
  path: v.string(),
  options: v.strictObject({
    channel: index,
    time: index,
    level: index,
    series: index,
    rescale: v.optional(v.boolean()),
    raw: v.optional(
      v.strictObject({
        shape: v.pipe(v.array(v.number()), v.readonly()),
        dtype: v.picklist(RAW_DTYPES as Exclude<(typeof RAW_DTYPES)[number], "complex64" | "complex128">[]),
        bigEndian: v.optional(v.boolean()),
        offset: index,
      }),
    ),
  }),
});

const PLAN = v.object({
  formatVersion: v.literal(1),
  /** Digests of the input and of the parameters as they were given. */
  input: v.string(),
  parameters: v.string(),
  source: v.optional(SOURCE),
  shape: v.pipe(v.array(v.number()), v.readonly()),
  blockShape: SHAPE,
  /** From these a worker tells whether it has room for a block. */
  needs: v.object({ halo: v.pipe(v.array(count), v.readonly()), bytes: v.pipe(v.number(), v.minValue(0)) }),
  /** What the job chose before it cut the blocks. */
  chosen: v.optional(v.unknown()),
});

export type Source = v.InferOutput<typeof SOURCE>;
export type Plan = v.InferOutput<typeof PLAN>;

/** What a file of a run holds, or undefined if there is none. */
export async function readChecked<Schema extends v.GenericSchema>(
  folder: RunFolder,
  schema: Schema,
  ...parts: string[]
): Promise<v.InferOutput<Schema> | undefined> {
  const content = await folder.readJson(...parts);
  if (content === undefined) return undefined;
  const { success, output, issues } = v.safeParse(schema, content);
  if (success) return output;
  const problem = `this version of voxkiln cannot use it, because of its ${v.getDotPath(issues[0]) ?? "form"}.`;
  throw new FileError(folder.operation, await folder.pathOf(...parts), problem);
}

export function readPlan(folder: RunFolder): Promise<Plan | undefined> {
  return readChecked(folder, PLAN, PLAN_FILE);
}
