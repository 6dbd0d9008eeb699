import { constants } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";

/** Ctrl-C, a request to end, a closed terminal, and Windows' Ctrl-Break. */
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"] as const;

/** Of the work under way, the innermost first: its folders may lie in those of the work around it. */
const tidyings: (() => void)[] = [];

function onSignal(signal: NodeJS.Signals): void {
  for (const tidy of tidyings) tidy();
  for (const caught of SIGNALS) process.off(caught, onSignal);
  // Windows has no signals to die of. Elsewhere that, unlike an exit code, also stops the shell's loop around this command.
  if (process.platform === "win32") process.exit(128 + constants.signals[signal]);
  process.kill(process.pid, signal);
}

/**
 * Runs `work`, then `tidy`, even if a signal ends the process in between. Signals are caught only for that long: a
 * handler has to wait for the event loop, which a computation can hold up.
 */
export async function withTidying<T>(work: () => T | Promise<T>, tidy: () => void): Promise<T> {
  if (tidyings.unshift(tidy) === 1) for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work();
  } finally {
    tidy();
    // A signal that came during synchronous work is delivered within one whole turn of the loop. Inner work leaves that
    // to the work around it, so that their results appear together.
    if (tidyings.length === 1) {
      await nextTurn();
      await nextTurn();
    }
    tidyings.splice(tidyings.indexOf(tidy), 1);
    if (tidyings.length === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  }
}
