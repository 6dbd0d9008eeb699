/**
 * Collects commands into few submissions, and finds out what became of them. WebGPU reports errors later and drops a
 * whole submission for one of them, so without this a failed launch would simply read back as zeros.
 */
import { DeviceError } from "../../errors.js";
import { roundUp } from "../../shape.js";
import { USAGE } from "./flags.js";

const RING_BYTES = 2 ** 18;
/** No adapter asks for more. */
const RECORD_ALIGNMENT = 256;
/** So that the GPU starts on a long run of launches while the rest are still being queued. */
const MOST_COMMANDS = 64;

/** One submission. */
export class Batch {
  /** Set as soon as this batch is known to have failed, or an earlier one whose failure was not known in time. */
  error: Error | undefined;
  /** What may fail it, in the order in which their errors explain a failure best. */
  readonly #risks: Promise<Error | undefined>[] = [];
  #outcome: Promise<Error | undefined> | undefined;
  #isSettled = false;

  watch(risk: Promise<Error | undefined>): void {
    this.#risks.push(risk);
  }

  /** Launches that were recorded before an earlier batch's outcome was known may have read its results. */
  follow(earlier: Batch): void {
    if (!earlier.#isSettled) this.watch(earlier.outcome());
  }

  /** Nothing can be watched after the first call. */
  outcome(): Promise<Error | undefined> {
    this.#outcome ??= Promise.all(this.#risks.splice(0)).then((errors) => {
      this.error = errors.find(Boolean);
      this.#isSettled = true;
      return this.error;
    });
    return this.#outcome;
  }
}

/** Runs `work`, and gives the first error that it causes on the device. */
export function trapErrors<T>(
  device: GPUDevice,
  filters: readonly GPUErrorFilter[],
  work: () => T,
): [T, Promise<GPUError | undefined>] {
  for (const filter of filters) device.pushErrorScope(filter);
  const result = work();
  // A lost device may refuse to answer. That is reported in its own way.
  const errors = filters.map(() => device.popErrorScope().catch(() => null));
  return [result, Promise.all(errors).then((found) => found.find(Boolean) ?? undefined)];
}

export class Recorder {
  /** Holds the launch records and small uploads of one batch. */
  readonly ring: GPUBuffer;
  readonly #device: GPUDevice;
  readonly #queue: GPUQueue;
  readonly #staged = new Uint8Array(RING_BYTES);
  #stagedBytes = 0;
  #commands = 0;
  #current: { batch: Batch; encoder: GPUCommandEncoder } | undefined;
  #pass: GPUComputePassEncoder | undefined;
  #previous = new Batch();

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#queue = device.queue;
    this.ring = device.createBuffer({ size: RING_BYTES, usage: USAGE.UNIFORM | USAGE.COPY_SRC | USAGE.COPY_DST });
    void this.#previous.outcome();
  }

  /** The batch that is being recorded. It is submitted once the caller yields, at the latest. */
  get batch(): Batch {
    return this.#begin().batch;
  }

  get encoder(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = undefined;
    return this.#begin().encoder;
  }

  get pass(): GPUComputePassEncoder {
    this.#pass ??= this.#begin().encoder.beginComputePass();
    return this.#pass;
  }

  /** Puts the bytes for the next command into the ring, and gives their offset. It may start a new batch. */
  stage(bytes: Uint8Array): number {
    const length = roundUp(bytes.length, RECORD_ALIGNMENT);
    if (this.#stagedBytes + length > RING_BYTES || this.#commands >= MOST_COMMANDS) this.submit();
    this.#begin();
    this.#staged.set(bytes, this.#stagedBytes);
    this.#commands++;
    this.#stagedBytes += length;
    return this.#stagedBytes - length;
  }

  submit(): void {
    if (!this.#current) return;
    const { batch } = this.#current;
    const { encoder } = this;
    const queue = this.#queue;
    const [, trouble] = trapErrors(this.#device, ["validation", "out-of-memory"], () => {
      if (this.#stagedBytes > 0) queue.writeBuffer(this.ring, 0, this.#staged, 0, this.#stagedBytes);
      queue.submit([encoder.finish()]);
    });
    batch.watch(trouble.then(refusal));
    void batch.outcome();
    [this.#previous, this.#current, this.#stagedBytes, this.#commands] = [batch, undefined, 0, 0];
  }

  #begin(): { batch: Batch; encoder: GPUCommandEncoder } {
    if (!this.#current) {
      this.#current = { batch: new Batch(), encoder: this.#device.createCommandEncoder() };
      this.#current.batch.follow(this.#previous);
      queueMicrotask(() => this.submit());
    }
    return this.#current;
  }
}

export function refusal(error: GPUError | undefined): DeviceError | undefined {
  return error && new DeviceError("webgpu", `The device refused queued work: ${error.message}`);
}
