import { type Driver, STATUS } from "./driver.js";

const NON_BLOCKING = 1;
/** Most waits are short, and a turn of the event loop would double them. */
const SPIN_MILLISECONDS = 5;
/** After this long, a timer's extra millisecond no longer matters, and the processor may rest. */
const POLL_MILLISECONDS = 50;

/** One GPU's queue of work, and waiting for it without blocking the event loop. */
export class Stream {
  readonly handle: number;
  readonly #driver: Driver;
  readonly #context: number;
  readonly #idleEvents: number[] = [];
  /** An earlier event and its time. Only short intervals are measured, since the driver gives them as float32. */
  #clock: { event: number; milliseconds: number };

  constructor(driver: Driver, device: number) {
    this.#driver = driver;
    this.#context = driver.query("cuDevicePrimaryCtxRetain", device);
    this.handle = this.driver.query("cuStreamCreate", NON_BLOCKING);
    this.#clock = { event: this.mark(), milliseconds: 0 };
  }

  /** The driver, with this GPU's context made current. */
  get driver(): Driver {
    this.makeCurrent();
    return this.#driver;
  }

  /** How much of the card's memory no program has taken. */
  get freeBytes(): number {
    return this.driver.query("cuMemGetInfo_v2", new BigUint64Array(1));
  }

  makeCurrent(): void {
    this.#driver.makeCurrent(this.#context);
  }

  /** An event that follows the work queued so far. It must be passed to `block` or `wait` once. */
  mark(): number {
    const event = this.#idleEvents.pop() ?? this.driver.query("cuEventCreate", 0);
    this.driver.call("cuEventRecord", event, this.handle);
    return event;
  }

  block(event: number): void {
    this.driver.call("cuEventSynchronize", event);
    this.#idleEvents.push(event);
  }

  /** Gives memory back to the driver, once queued work is done with it. */
  free(address: number): void {
    this.driver.call("cuStreamSynchronize", this.handle);
    this.driver.call("cuMemFree_v2", address);
  }

  /** Resolves with the present time, or with `isPrecise` with that at which the GPU reached the event. */
  async wait(event: number, isPrecise = false): Promise<number> {
    const start = performance.now();
    // Let the caller queue the rest of its work first.
    await undefined;
    for (;;) {
      const status = this.driver.raw.cuEventQuery(event);
      if (status !== STATUS.notReady) {
        this.#driver.check("cuEventQuery", status);
        if (isPrecise) return this.#timeOf(event);
        this.#idleEvents.push(event);
        return performance.now();
      }
      const waited = performance.now() - start;
      if (waited > SPIN_MILLISECONDS)
        await new Promise((resume) => (waited < POLL_MILLISECONDS ? setImmediate(resume) : setTimeout(resume, 1)));
    }
  }

  #timeOf(event: number): number {
    const elapsed = new Float32Array(1);
    this.driver.call("cuEventElapsedTime", elapsed, this.#clock.event, event);
    this.#idleEvents.push(this.#clock.event);
    this.#clock = { event, milliseconds: this.#clock.milliseconds + elapsed[0] };
    return this.#clock.milliseconds;
  }
}
