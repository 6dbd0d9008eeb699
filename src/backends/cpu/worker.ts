/** A worker thread's whole life: run chunks, and sleep while there are none. */
import { workerData } from "node:worker_threads";
import { ChunkRunner } from "./chunk-runner.js";
import { CONTROL } from "./layout.js";

/** The next launch usually follows sooner than a sleeping thread would wake. */
const SPIN_MILLISECONDS = 0.2;

const { memory, thread } = workerData as { memory: WebAssembly.Memory; thread: number };
const runner = new ChunkRunner(memory, thread);
let lastBusy = performance.now();
for (;;) {
  const published = Atomics.load(runner.control, CONTROL.published);
  if (runner.runChunk()) lastBusy = performance.now();
  else if (performance.now() - lastBusy > SPIN_MILLISECONDS) Atomics.wait(runner.control, CONTROL.published, published);
}
