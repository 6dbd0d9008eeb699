import { ChunkRunner } from "./chunk-runner.js";
import { CONTROL } from "./layout.js";

/** All that a worker is ever told. */
export interface WorkerSetup {
  readonly memory: WebAssembly.Memory;
  readonly thread: number;
}

/** The next launch usually follows sooner than a sleeping thread would wake. */
const SPIN_MILLISECONDS = 0.2;

/** A worker thread's whole life: run chunks, and sleep while there are none. */
export function runChunksForever({ memory, thread }: WorkerSetup): never {
  const runner = new ChunkRunner(memory, thread);
  const { control } = runner;
  let lastBusy = performance.now();
  for (;;) {
    const published = Atomics.load(control, CONTROL.published);
    if (runner.runChunk()) lastBusy = performance.now();
    else if (performance.now() - lastBusy > SPIN_MILLISECONDS) Atomics.wait(control, CONTROL.published, published);
  }
}
