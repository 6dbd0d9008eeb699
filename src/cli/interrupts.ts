import { setImmediate as nextTurn } from "node:timers/promises";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Runs `work`, then `tidy`, even if a signal ends the process in between. Signals are caught only for that long: a
 * handler has to wait for the event loop, which a computation can hold up.
 */
export async function withTidying<T>(work: () => T | Promise<T>, tidy: () => void): Promise<T> {
  const stopListening = (): void => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    tidy();
    stopListening();
    // Dying of the signal, unlike an exit code, also stops the shell's loop around this command.
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work();
  } finally {
    tidy();
    // A signal that came during synchronous work is delivered within one whole turn of the loop.
    await nextTurn();
    await nextTurn();
    stopListening();
  }
}
