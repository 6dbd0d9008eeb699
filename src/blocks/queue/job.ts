/** All that passes through Redis: which block of which step of which run. The rest lies in the run's folder. */
import { resolve } from "node:path";
import * as v from "valibot";
import { STEP_NAME } from "../run/folder.js";
import { QueueError } from "./address.js";

/** All runs and workers of one database share a queue, whose keys start with the prefix. */
export const QUEUE = { name: "blocks", prefix: "voxkiln" } as const;

/** With ".." after a link, a path would lead to one place as text and to another on disk. */
export function isPlainPath(path: string): boolean {
  return resolve(path) === path && !path.includes("\0");
}

const JOB = v.strictObject({
  version: v.pipe(v.string(), v.maxLength(40)),
  folder: v.pipe(v.string(), v.check(isPlainPath)),
  step: v.pipe(v.string(), v.regex(STEP_NAME)),
  block: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
});

export type BlockJob = v.InferOutput<typeof JOB>;

export function requireJob(operation: string, data: unknown, version: string): BlockJob {
  const { success, output, issues } = v.safeParse(JOB, data);
  if (success) {
    if (output.version === version) return output;
    throw new QueueError(operation, `it has voxkiln ${version}, but the run has ${output.version}. Use one version.`);
  }
  const fault = v.getDotPath(issues[0]) ?? "form";
  throw new QueueError(operation, `this version of voxkiln cannot use the job, because of its ${fault}.`);
}
