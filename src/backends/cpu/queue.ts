import { sleepWhile, startWorker, yieldToEventLoop } from "#backends/cpu/host";
import { DeviceError } from "../../errors.js";
import { ceilDivide } from "../../shape.js";
import { ChunkRunner } from "./chunk-runner.js";
import { CONTROL } from "./layout.js";

export interface Launch {
  readonly name: string;
  readonly code: { readonly address: number; readonly length: number };
  readonly scratch: { readonly address: number; readonly stride: number };
  /** Positions in the grid, and how many of them a thread takes at a time. */
  readonly total: number;
  readonly chunkSize: number;
  writeRecord(): void;
}

/** Work for the calling thread between launches. It is told if the device has failed. */
export type HostStep = (failure: DeviceError | undefined) => void;

const MOST_QUEUED = 1024;
/** How long the calling thread computes before the event loop gets a turn. */
const SLICE_MILLISECONDS = 10;
/** Workers take tens of milliseconds to start, so programs that compute less than this never start them. */
const WORKERS_AFTER_MILLISECONDS = 20;

/**
 * Runs launches and host steps in order. The calling thread takes chunks like any worker, in slices: so nothing waits
 * for a worker to start or wake, one thread alone works too, and only pending work keeps the process alive.
 */
export class WorkQueue {
  readonly runner: ChunkRunner;
  readonly #memory: WebAssembly.Memory;
  readonly #waiting: (Launch | HostStep)[] = [];
  #running: Launch | undefined;
  #isPumping = false;
  #workersToStart: number;
  #computedMilliseconds = 0;
  #failure: DeviceError | undefined;

  constructor(memory: WebAssembly.Memory, threads: number) {
    this.#memory = memory;
    this.runner = new ChunkRunner(memory, 0);
    this.#workersToStart = threads - 1;
  }

  get isEmpty(): boolean {
    return !this.#running && this.#waiting.length === 0;
  }

  push(task: Launch | HostStep): void {
    const wasEmpty = this.isEmpty;
    this.#waiting.push(task);
    if (wasEmpty) {
      this.#startNext();
      if (this.#running && this.#running.total <= this.#running.chunkSize) while (!this.isEmpty) this.#advance();
    }
    while (this.#waiting.length > MOST_QUEUED) this.#advance();
    if (!this.isEmpty && !this.#isPumping) void this.#pump();
  }

  /** Does all that is queued, without yielding. */
  drain(): void {
    while (!this.isEmpty) this.#advance();
    if (this.#failure) throw this.#failure;
  }

  async #pump(): Promise<void> {
    this.#isPumping = true;
    // Let the caller queue the rest of its work first.
    await undefined;
    while (!this.isEmpty) {
      const sliceEnd = performance.now() + SLICE_MILLISECONDS;
      while (!this.isEmpty && performance.now() < sliceEnd) this.#advance();
      if (performance.now() >= sliceEnd) await yieldToEventLoop();
    }
    this.#isPumping = false;
  }

  /** Does one piece of work: runs a chunk, waits a moment for the workers' last ones, or starts the next task. */
  #advance(): void {
    const { control } = this.runner;
    if (!this.#running) {
      this.#startNext();
      return;
    }
    const start = performance.now();
    if (this.runner.runChunk()) {
      this.#computedMilliseconds += performance.now() - start;
      if (this.#computedMilliseconds > WORKERS_AFTER_MILLISECONDS && this.#running.total > this.#running.chunkSize)
        this.#startWorkers();
      return;
    }
    const published = Atomics.load(control, CONTROL.published);
    let finished = Atomics.load(control, CONTROL.finished);
    while (finished !== published && performance.now() - start < 0.3)
      finished = Atomics.load(control, CONTROL.finished);
    if (finished !== published && !this.#failure) {
      sleepWhile(control, CONTROL.finished, finished, SLICE_MILLISECONDS);
      return;
    }
    if (Atomics.load(control, CONTROL.failed)) {
      this.#fail(
        `The kernel \`${this.#running.name}\` reached outside the device's memory. Run it with \`checked: true\` to find the index.`,
      );
    }
    this.#running = undefined;
  }

  #startNext(): void {
    const task = this.#waiting.shift();
    if (typeof task === "function") task(this.#failure);
    else if (task && !this.#failure) this.#publish(task);
  }

  #publish(launch: Launch): void {
    const { control } = this.runner;
    const chunks = ceilDivide(launch.total, launch.chunkSize);
    launch.writeRecord();
    control[CONTROL.firstChunk] = control[CONTROL.published];
    control[CONTROL.chunkSize] = launch.chunkSize;
    control[CONTROL.total] = launch.total;
    control[CONTROL.codeAddress] = launch.code.address;
    control[CONTROL.codeLength] = launch.code.length;
    control[CONTROL.scratchAddress] = launch.scratch.address;
    control[CONTROL.scratchStride] = launch.scratch.stride;
    this.#running = launch;
    Atomics.add(control, CONTROL.published, chunks);
    if (chunks > 1) Atomics.notify(control, CONTROL.published, chunks - 1);
  }

  #startWorkers(): void {
    for (; this.#workersToStart > 0; this.#workersToStart--) {
      startWorker(this.#memory, this.#workersToStart, (error) =>
        this.#fail(`A worker thread failed: ${error.message}`),
      );
    }
  }

  #fail(problem: string): void {
    this.#failure ??= new DeviceError("cpu", `${problem} The device's arrays can no longer be trusted.`);
  }
}
