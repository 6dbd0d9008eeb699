/** All that the CPU back end needs from a browser: the twin of host.ts. */
import type { WorkerSetup } from "./worker-loop.js";

export const CAN_SHARE_MEMORY: boolean = globalThis.crossOriginIsolated === true;

/** A page's own thread may not block. */
const MAY_SLEEP = CAN_SHARE_MEMORY && "DedicatedWorkerGlobalScope" in globalThis;

export function processorCount(): number {
  return navigator.hardwareConcurrency || 1;
}

/** Browsers do not tell the model. */
export function processorName(): string {
  return "CPU";
}

/** The calling thread takes every chunk that no worker does, so a worker that never starts costs only speed. */
export function startWorker(memory: WebAssembly.Memory, thread: number, onError: (error: Error) => void): void {
  const warn = (): void => console.warn(`voxkiln: worker thread ${thread} did not start, so the CPU device is slower.`);
  try {
    // Bundlers find the worker's code by this very form.
    const worker = new Worker(new URL("./worker.browser.js", import.meta.url), { type: "module" });
    // A script that could not be fetched gives a plain event.
    worker.onerror = (event) => (event instanceof ErrorEvent ? onError(new Error(event.message)) : warn());
    worker.postMessage({ memory, thread } satisfies WorkerSetup);
  } catch {
    warn();
  }
}

export function sleepWhile(words: Int32Array, index: number, value: number, milliseconds: number): void {
  if (MAY_SLEEP) Atomics.wait(words, index, value, milliseconds);
}

/** By a message, since timers are held back by 4 ms, and by a second in a hidden tab. */
export function yieldToEventLoop(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(undefined);
  });
}
