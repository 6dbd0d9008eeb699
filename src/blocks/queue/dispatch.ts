/**
 * The leader's side of one step. BullMQ decides who does a job and when. A block is done when its record is in the
 * run's folder, and whatever Redis says only tells the leader when to look.
 */
import type { Queue, QueueEvents } from "bullmq";
import { forEachOverlapped } from "../../overlap.js";
import type { Assignment } from "../run/executor.js";
import { describeAddress, QueueError, type QueueSettings } from "./address.js";
import type { BlockJob } from "./job.js";
import type { Link } from "./link.js";

export interface Listening {
  readonly onWarning: (message: string) => void;
}

interface Channel {
  readonly link: Link;
  readonly queue: Queue;
  readonly events: QueueEvents;
  /** Tells this run's jobs from those of any other. */
  readonly run: string;
}

/** Only a few jobs per worker are queued at a time. Runs then share the workers, and a killed one leaves little. */
const LEAST_WINDOW = 32;
const WINDOW_PER_ACTIVE_JOB = 4;
const REVIEW_MILLISECONDS = 1000;
const QUIET_REVIEWS = 5;
const RECORDS_AT_ONCE = 16;
/** Shared storage has moments of failure, and another worker may do better. Redis keeps nothing of a job that has ended. */
const JOB_OPTIONS = { attempts: 3, backoff: 500, removeOnComplete: true, removeOnFail: true };

export class Dispatch {
  readonly #channel: Channel;
  readonly #assignment: Assignment;
  readonly #settings: QueueSettings & Listening;
  /** Blocks to be queued, the next one last. */
  readonly #waiting: number[];
  /** Blocks by their jobs' ids. */
  readonly #queued = new Map<string, number>();
  /** Jobs that have ended, with the reason if they failed. */
  readonly #ended = new Map<string, string | undefined>();
  /** When a block was first said to be done although it had no record. */
  readonly #unseenSince = new Map<number, number>();
  #window = LEAST_WINDOW;
  #quietReviews = 0;
  #hasWarned = false;
  #wake = (): void => {};

  constructor(channel: Channel, assignment: Assignment, settings: QueueSettings & Listening) {
    this.#channel = channel;
    this.#assignment = assignment;
    this.#settings = settings;
    this.#waiting = assignment.blocks.toReversed();
    const onEnd = ({ jobId, failedReason }: { jobId: string; failedReason?: string }): void => {
      if (!this.#queued.has(jobId)) return;
      this.#ended.set(jobId, failedReason);
      this.#wake();
    };
    channel.events.on("completed", onEnd).on("failed", onEnd);
  }

  async complete(): Promise<void> {
    let isReviewDue = false;
    const timer = setInterval(() => {
      isReviewDue = true;
      this.#wake();
    }, REVIEW_MILLISECONDS);
    try {
      while (this.#waiting.length + this.#queued.size > 0) {
        await this.#fillWindow();
        if (this.#ended.size === 0 && !isReviewDue)
          await new Promise<void>((resolve) => {
            this.#wake = resolve;
          });
        await this.#settleEnded();
        if (!isReviewDue) continue;
        await this.#review();
        isReviewDue = false;
      }
    } catch (error) {
      const { link, queue } = this.#channel;
      await link.ask(Promise.all([...this.#queued.keys()].map((id) => queue.remove(id)))).catch(() => {});
      throw error;
    } finally {
      clearInterval(timer);
    }
  }

  /** BullMQ passes over a job whose id it has, such as one that a killed leader left. */
  async #fillWindow(): Promise<void> {
    const { link, queue, run } = this.#channel;
    const { context, name } = this.#assignment;
    const room = this.#window - this.#queued.size;
    if (room < this.#window / 4 || this.#waiting.length === 0) return;
    const jobs = this.#waiting
      .splice(-room)
      .reverse()
      .map((block) => {
        const jobId = `${run}-${name}-${block}`;
        this.#queued.set(jobId, block);
        const data: BlockJob = { version: this.#settings.version, folder: context.folder.path, step: name, block };
        return { name: "block", data, opts: { ...JOB_OPTIONS, jobId } };
      });
    await link.ask(queue.addBulk(jobs));
  }

  async #settleEnded(): Promise<void> {
    const ended = new Map(this.#ended);
    this.#ended.clear();
    for (const [id, block] of await this.#settle([...ended.keys()])) {
      const reason = ended.get(id);
      if (reason !== undefined) throw this.#failure(block, reason);
      // Shared storage may show a new file late.
      const since = this.#unseenSince.get(block) ?? performance.now();
      this.#unseenSince.set(block, since);
      if (performance.now() - since > 1000 * this.#settings.patienceSeconds) {
        const { path } = this.#assignment.context.folder;
        throw this.#failure(block, `is said to be done, but its record is not in ${path}. Is that folder shared?`);
      }
    }
  }

  /** Counts the blocks that have a record as done, and gives the other jobs. */
  async #settle(ids: readonly string[]): Promise<Map<string, number>> {
    const { context, name, onDone } = this.#assignment;
    const unfinished = new Map<string, number>();
    const look = async (id: string): Promise<void> => {
      const block = this.#queued.get(id);
      if (block === undefined) return;
      if (await context.folder.hasRecord(name, block)) {
        this.#queued.delete(id);
        this.#quietReviews = 0;
        this.#hasWarned = false;
        onDone();
      } else unfinished.set(id, block);
    };
    await forEachOverlapped(ids, RECORDS_AT_ONCE, look);
    return unfinished;
  }

  /** Makes up for jobs and events that Redis has lost, with one look at the whole queue. */
  async #review(): Promise<void> {
    const { link, queue } = this.#channel;
    const state = await link.ask(
      Promise.all([queue.getRanges(["wait", "active", "delayed"], 0, -1), queue.getActiveCount()]),
    );
    if (!state) return;
    const [present, active] = [new Set(state[0]), state[1]];
    const lost = await this.#settle([...this.#queued.keys()].filter((id) => !present.has(id)));
    for (const [id, block] of lost) {
      if (this.#ended.has(id)) continue;
      this.#queued.delete(id);
      this.#waiting.push(block);
    }
    this.#window = Math.max(LEAST_WINDOW, WINDOW_PER_ACTIVE_JOB * active);
    if (++this.#quietReviews % QUIET_REVIEWS === 0 && !this.#hasWarned) await this.#warnIfAlone(active);
  }

  /** The job of a worker that died stays active until another notices. Not every user may list the clients. */
  async #warnIfAlone(active: number): Promise<void> {
    const { link, queue } = this.#channel;
    const { address, onWarning } = this.#settings;
    const isAlone = queue.getWorkers().then(
      (workers) => workers.every(({ db }) => db !== undefined && Number(db) !== address.db),
      () => active === 0,
    );
    if (!(await link.ask(isAlone))) return;
    this.#hasWarned = true;
    const remedy = "Start one with `voxkiln worker`, and the run goes on.";
    onWarning(`no worker is connected to Redis at ${describeAddress(address)}, database ${address.db}. ${remedy}`);
  }

  /** A worker's reason names the worker. BullMQ gives one of its own for a job that was abandoned too often. */
  #failure(block: number, reason: string): QueueError {
    const { context, step } = this.#assignment;
    const problem = /^job stalled/.test(reason)
      ? "was lost with one worker after another. They may have been killed for their memory: give them more."
      : reason;
    return new QueueError(context.folder.operation, `block ${block} of the ${step.kind} step ${problem}`);
  }
}
