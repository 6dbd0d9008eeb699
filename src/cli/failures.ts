/** Errors as users of the command line see them. */
import { inspect } from "node:util";
import { VoxkilnError } from "../errors.js";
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
