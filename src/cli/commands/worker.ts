import { hostname } from "node:os";
import { type Command, Option } from "commander";
import { describeAddress } from "../../blocks/queue/address.js";
import type { BlockJob } from "../../blocks/queue/job.js";
import { CommandError, explainFailure, reportFailure } from "../failures.js";
import { parseName } from "../flag-values.js";
import { type CommonFlags, deviceOption, memoryOption } from "../flags.js";
import { describeDuration, printable } from "../output.js";
import { addQueueOptions, type QueueFlags, queueSettingsOf } from "../queue-flags.js";

interface WorkerFlags extends CommonFlags, QueueFlags {
  root: string;
  memory?: number;
}

const STOP_SIGNALS = ["SIGINT", "SIGTERM"] as const;

const NOTES = `
Start one for each GPU or node. Images and results must lie under --root, and
have the same paths on all machines. Ctrl-C or SIGTERM stops it once the blocks
in hand are done. It needs the packages bullmq and ioredis.

Examples:
  voxkiln worker --queue redis://head:6379 --root /shared --device cuda:0
  voxkiln spots /shared/brain.ome.zarr -o /shared/cells --queue redis://head:6379`;

export function addWorkerCommand(program: Command): void {
  const command = program
    .command("worker")
    .description("do the blocks of spots and particles runs that were given --queue")
    .usage("--queue <address> --root <dir> [options]")
    .addOption(
      new Option("--root <dir>", "the only folder that it reads and writes").argParser(parseName).makeOptionMandatory(),
    )
    .addOption(deviceOption())
    .addOption(memoryOption());
  addQueueOptions(command, "the Redis to take work from")
    .addHelpText("after", NOTES)
    .action(() => runWorker(command.optsWithGlobals<WorkerFlags>()));
}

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

async function runWorker(flags: WorkerFlags): Promise<void> {
  const queue = queueSettingsOf(flags);
  const [{ openDevice }, { confineTo }, { serve }] = await Promise.all([
    import("../../array/open.js"),
    import("../../blocks/queue/confinement.js"),
    import("../../blocks/queue/serve.js"),
  ]);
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
