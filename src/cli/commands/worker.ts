import { type Command, Option } from "commander";
import { parseName } from "../flag-values.js";
import { deviceOption, memoryOption } from "../flags.js";
import { addQueueOptions } from "../queue-flags.js";
import type { WorkerFlags } from "../worker.js";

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
    .action(async () => {
      const { runWorker } = await import("../worker.js");
      await runWorker(command.optsWithGlobals<WorkerFlags>());
    });
}
