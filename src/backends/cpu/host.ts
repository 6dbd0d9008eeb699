/** All that the CPU back end needs from Node.js. Bundlers put host.browser.ts in its place. */
import { availableParallelism, cpus } from "node:os";
import { Worker } from "node:worker_threads";

/** Whether threads can share a WebAssembly memory. Without that there is only the calling one. */
export const CAN_SHARE_MEMORY: boolean = true;

export function processorCount(): number {
  return availableParallelism();
}

export function processorName(): string {
  return cpus()[0]?.model.trim() || "CPU";
}

export function startWorker(memory: WebAssembly.Memory, thread: number, onError: (error: Error) => void): void {
  // The program's own flags, such as --input-type or a loader, are not meant for this thread.
  const worker = new Worker(new URL("./worker.js", import.meta.url), { workerData: { memory, thread }, execArgv: [] });
  worker.on("error", onError).unref();
}

/** Sleeps while a shared word has this value, for `milliseconds` at most. It may return early. */
export function sleepWhile(words: Int32Array, index: number, value: number, milliseconds: number): void {
  Atomics.wait(words, index, value, milliseconds);
}

/** Lets timers, signals and I/O have their turn. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
