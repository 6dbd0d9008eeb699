// Times our side: from an idle device until it is idle again, allocation included.
import { moveToHost } from "./host.js";
import { profileKernels } from "./profile.js";

const ONE_RUN = { repeats: 1, warmups: 0 };
const BUDGET_MILLISECONDS = 1000;
/** V8 interprets the host code at first, which adds up to a millisecond to a call. The GPU peer gets as long. */
const WARM_UP_MILLISECONDS = 500;
const [LEAST_REPEATS, MOST_REPEATS] = [5, 25];

export class Stopwatch {
  #device;
  #profiles;

  constructor(device, { profile }) {
    this.#device = device;
    this.#profiles = profile;
  }

  /** One like it, for another device. */
  on(device) {
    return new Stopwatch(device, { profile: this.#profiles });
  }

  /** Repeated runs after a warm-up, as { timing, kernels }. */
  async time(work) {
    let median;
    const start = performance.now();
    do ({ median } = await this.#device.time(work, ONE_RUN));
    while (performance.now() - start < WARM_UP_MILLISECONDS);
    const repeats = Math.min(Math.max(Math.floor(BUDGET_MILLISECONDS / median), LEAST_REPEATS), MOST_REPEATS);
    return { timing: await this.#device.time(work, { repeats, warmups: 0 }), kernels: await this.#profile(work) };
  }

  /** As `time`, with the `result` on the host and the `peakBytes` that one run adds to the live memory. */
  async measure(work) {
    return { ...(await this.#runOnce(work)), ...(await this.time(work)) };
  }

  /** As `measure`, but the first run is the one that is timed. */
  async measureOnce(work) {
    return { ...(await this.#runOnce(work)), kernels: await this.#profile(work) };
  }

  /** As `measure`, but a first run that takes seconds is the only one. The kernels should be compiled already. */
  async measureUnlessSlow(work) {
    const first = await this.#runOnce(work);
    if (first.timing.median > BUDGET_MILLISECONDS) return { ...first, kernels: await this.#profile(work) };
    return { ...first, ...(await this.time(work)) };
  }

  async #runOnce(work) {
    const device = this.#device;
    device.resetPeakMemory();
    const { liveBytes } = device.memory();
    // Timing disposes of what a run leaves on its scope. The result is not on this one, and so survives.
    const bystander = device.scope();
    let result;
    const timing = await bystander.time(async () => {
      result = await work();
    }, ONE_RUN);
    bystander.dispose();
    return { timing, peakBytes: device.memory().peakBytes - liveBytes, result: await moveToHost(result) };
  }

  async #profile(work) {
    if (this.#profiles) return await profileKernels(this.#device, () => this.#device.time(work, ONE_RUN));
  }
}
