/** Reads and decodes several pieces of a file at a time, in memory that does not grow with their number. */
import { allEnded } from "../overlap.js";
import { allocate } from "./stored-image.js";

/** Compressed pieces all differ a little in size, and fresh memory is slow. */
const SPARE_BYTES = 2 ** 18;

/** A buffer that one job after another uses. */
export class Scratch {
  #bytes = new Uint8Array(0);

  /** It starts at the start of its buffer, and holds whatever the last job left. */
  take(length: number): Uint8Array {
    if (length > this.#bytes.length)
      this.#bytes = allocate("uint8", length + Math.min(length, SPARE_BYTES)) as Uint8Array<ArrayBuffer>;
    return this.#bytes.subarray(0, length);
  }
}

export type Job = (scratch: Scratch) => Promise<void>;

/** As many as Node has threads for files and zlib. */
export const JOBS_IN_FLIGHT = 4;
/** With more of them waiting, those threads do not idle while this one has no core. Only small jobs can afford it. */
const SMALL_JOBS = { inFlight: 16, mostBytes: 2 ** 20 };

/** Starts the jobs in their order. The first failure ends the generator, so that no more are started. */
export async function runJobs(jobs: Generator<Job>, jobBytes = Infinity): Promise<void> {
  const length = jobBytes <= SMALL_JOBS.mostBytes ? SMALL_JOBS.inFlight : JOBS_IN_FLIGHT;
  async function work(): Promise<void> {
    const scratch = new Scratch();
    for (const job of jobs) await job(scratch);
  }
  // Even after a failure, no read may be left running when the file is closed.
  await allEnded(Array.from({ length }, work));
}
