/** Errors as users of the command line see them. */
import { inspect } from "node:util";
import type { DeviceInfo } from "../backends/contract.js";
import { describeBytes, FileError, OutOfMemoryError, VoxkilnError } from "../errors.js";
import { printable } from "./output.js";

export const EXIT = { failure: 1, badUsage: 2 } as const;

/** A failure whose message is already in the command line's terms. */
export class CommandError extends Error {
  override name = "CommandError";
}

/** The flags are wrong, rather than the data or the machine. */
export class UsageError extends CommandError {
  override name = "UsageError";
}

export function explainFailure(error: unknown): string {
  if (error instanceof CommandError) return error.message;
  // The name of the library's function means nothing to someone who typed a command.
  if (error instanceof VoxkilnError) return error.message.slice(`${error.operation}: `.length);
  return `unexpected failure: ${error instanceof Error ? error.message : error}. --verbose shows where.`;
}

export function reportFailure(error: unknown, verbose = false): void {
  process.stderr.write(`voxkiln: ${printable(explainFailure(error))}\n`);
  if (verbose) process.stderr.write(`${inspect(error)}\n`);
}

/** The failure of the work on one input. `shrink` says how to make an input smaller. */
export function inCommandTerms(cause: unknown, path: string, device: DeviceInfo | undefined, shrink: string): Error {
  if (cause instanceof CommandError || cause instanceof FileError) return cause;
  if (cause instanceof OutOfMemoryError && device) {
    const { id, memoryBytes, largestArrayBytes } = device;
    const limit =
      memoryBytes === undefined
        ? `and takes arrays of up to ${describeBytes(largestArrayBytes)}`
        : `of which it has ${describeBytes(memoryBytes)}`;
    const problem = `${id} ran out of memory, ${limit}`;
    return new CommandError(`${path}: ${problem}. ${shrink}, or choose a --device with more.`, { cause });
  }
  return new CommandError(`${path}: ${explainFailure(cause)}`, { cause });
}
