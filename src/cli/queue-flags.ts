/** The flags that name a queue. Its address may hold a password, so no message repeats it. */
import { type Command, Option } from "commander";
import { parseAddress, type QueueSettings } from "../blocks/queue/address.js";
import { explainFailure, UsageError } from "./failures.js";
import { parsePositive } from "./flag-values.js";
import { VERSION } from "./version.js";

export interface QueueFlags {
  /** True if the flag came without an address. */
  queue?: string | true;
  queueTimeout?: number;
}

const DEFAULT_TIMEOUT_SECONDS = 120;
const ADDRESS = /rediss?:\/\//i;

export function addQueueOptions(
  command: Command,
  purpose = "have the blocks done by `voxkiln worker`s, through the Redis at this address",
): Command {
  const options = [
    new Option(
      "--queue [address]",
      `${purpose}: redis://[:PASSWORD@]HOST[:PORT][/DATABASE] (if left out: VOXKILN_QUEUE)`,
    ),
    new Option(
      "--queue-timeout <seconds>",
      `how long to wait for a Redis that has gone away (default: ${DEFAULT_TIMEOUT_SECONDS})`,
    ).argParser(parsePositive),
  ];
  for (const option of options) command.addOption(option.helpGroup("On a cluster:"));
  return command;
}

export function queueSettingsOf({ queue, queueTimeout = DEFAULT_TIMEOUT_SECONDS }: QueueFlags): QueueSettings {
  const text = typeof queue === "string" ? queue : process.env.VOXKILN_QUEUE;
  if (!text) throw new UsageError("the queue has no address. Give --queue redis://HOST:PORT, or set VOXKILN_QUEUE.");
  try {
    return { address: parseAddress("--queue", text), patienceSeconds: queueTimeout, version: VERSION };
  } catch (error) {
    throw new UsageError(explainFailure(error));
  }
}

/** Taken for a path or a name, an address would be printed and written to files. */
export function refuseStrayAddress(command: Command): void {
  const { queue: _, ...others } = command.opts();
  if ([...command.args, ...Object.values(others)].some((value) => typeof value === "string" && ADDRESS.test(value)))
    throw new UsageError("the address of a Redis belongs after --queue.");
}

/** For commander's complaints, which quote what was typed. */
export function withoutCredentials(text: string): string {
  return text.replace(/(rediss?:\/\/).*@/is, "$1***@");
}
