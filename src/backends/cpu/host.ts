/** All that the CPU back end needs from Node.js. */
import { availableParallelism, cpus } from "node:os";
import { Worker } from "node:worker_threads";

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

/** Lets timers, signals and I/O have their turn. */
export function yieldToEventLoop(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
