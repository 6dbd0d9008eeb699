import { requireFunction } from "../array/arguments.js";
import type { Device } from "../array/device.js";

/** Announces and times the stages of a job. */
export class Stages<Name extends string> {
  /** In milliseconds. */
  readonly timings = {} as Record<Name, number>;
  readonly #device: Device;
  readonly #onProgress: (stage: Name) => void;

  constructor(operation: string, device: Device, onProgress: (stage: Name) => void = () => {}) {
    requireFunction(operation, "onProgress", onProgress);
    this.#device = device;
    this.#onProgress = onProgress;
  }

  async run<T>(name: Name, work: () => T | Promise<T>): Promise<T> {
    this.#onProgress(name);
    const start = performance.now();
    const result = await work();
    await this.#device.synchronize();
    this.timings[name] = performance.now() - start;
    return result;
  }
}
