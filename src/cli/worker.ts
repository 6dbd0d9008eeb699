/** Serves a queue until it is told to stop, and logs what it does. */
import { hostname } from "node:os";
import { openDevice } from "../array/open.js";
import { describeAddress } from "../blocks/queue/address.js";
import { confineTo } from "../blocks/queue/confinement.js";
import type { BlockJob } from "../blocks/queue/job.js";
import { serve } from "../blocks/queue/serve.js";
import { CommandError, explainFailure, reportFailure } from "./failures.js";
import type { CommonFlags } from "./flags.js";
import { describeDuration, printable } from "./output.js";
import { type QueueFlags, queueSettingsOf } from "./queue-flags.js";

export interface WorkerFlags extends CommonFlags, QueueFlags {
  root: string;
  memory?: number;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

function log(line: string): void {
  process.stderr.write(`${printable(line)}\n`);
}

function describeJob({ folder, step, block }: BlockJob): string {
  return `${folder}: block ${block} of ${step}`;
}

/** A second signal ends the process at once. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  const stop = (): void => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    log("stopping once the blocks in hand are done");
    controller.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  return controller.signal;
}

export async function runWorker(flags: WorkerFlags): Promise<void> {
  const queue = queueSettingsOf(flags);
  const operation = "worker";
  const guard = await confineTo(operation, flags.root);
  const device = await openDevice(flags.device);
  const name = `${hostname()} (${device.id}, process ${process.pid})`;
  await serve({
    operation,
    device,
    memory: flags.memory,
    guard,
    queue,
    stop: stopSignal(),
    onReady: () => log(`${name} is ready for blocks from ${describeAddress(queue.address)}`),
    onDone: (job, { wasNeeded, milliseconds }) =>
      log(`${describeJob(job)} ${wasNeeded ? `done in ${describeDuration(milliseconds)}` : "is no longer needed"}`),
    onFailure(job, cause) {
      const problem = explainFailure(cause);
      const subject = job ? `${describeJob(job)} failed` : "a job was refused";
      reportFailure(new CommandError(`${subject}: ${problem}`, { cause }), flags.verbose);
      return `failed on the worker ${name}: ${problem}`;
    },
  });
}
