import { createLazPerf } from "laz-perf";
import type { LazPerf } from "../las/laz.js";

/** laz-perf listens for these and throws them again, which would end a program that handles them itself. */
const HIJACKED_EVENTS = ["uncaughtException", "unhandledRejection"];

export function instantiateLazPerf(): Promise<LazPerf> {
  const emitter: NodeJS.EventEmitter = process;
  const earlier = new Set(HIJACKED_EVENTS.flatMap((event) => emitter.listeners(event)));
  const instance = createLazPerf({ printErr: () => {} });
  for (const event of HIJACKED_EVENTS) {
    for (const listener of emitter.listeners(event))
      if (!earlier.has(listener)) emitter.off(event, listener as () => void);
  }
  return instance;
}
