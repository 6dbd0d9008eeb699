/** A worker: it does the jobs of a queue until it is told to stop. */
import { setTimeout as sleep } from "node:timers/promises";
import { Worker as Thread } from "node:worker_threads";
import type { Device } from "../../array/device.js";
import { DeviceError, OutOfMemoryError } from "../../errors.js";
import { QueueError, type QueueSettings } from "./address.js";
import type { ClaimSettings, FromClaims, ToClaims } from "./claims-thread.js";
import { type BlockJob, requireJob } from "./job.js";
import { JobRunner, type Workplace } from "./job-runner.js";

interface Service extends Workplace {
  readonly queue: QueueSettings;
  /** The blocks in hand are finished first. */
  readonly stop: AbortSignal;
  readonly onReady: () => void;
  readonly onDone: (job: BlockJob, outcome: { wasNeeded: boolean; milliseconds: number }) => void;
  /** Gives what the leader says of the block: "failed on ...". A job that is not valid is undefined. */
  readonly onFailure: (job: BlockJob | undefined, error: unknown) => string;
}

/** How long a worker that stops tries to tell Redis of its last blocks. Their records are safe either way. */
const PARTING_MILLISECONDS = 2000;

async function stillWorks(device: Device): Promise<boolean> {
  try {
    using scope = device.scope();
    await scope.array([0]).read();
    return true;
  } catch (error) {
    return error instanceof OutOfMemoryError;
  }
}

export async function serve(service: Service): Promise<void> {
  const { operation, device, queue, stop } = service;
  const runner = new JobRunner(service);
  const workerData: ClaimSettings = { ...queue, operation };
  const thread = new Thread(new URL("./claims-thread.js", import.meta.url), { workerData });
  const tell = (message: ToClaims): void => thread.postMessage(message);
  const inHand = new Set<Promise<void>>();
  let fault: unknown;
  let leave = (): void => {};
  const leaving = new Promise<void>((resolve) => {
    leave = resolve;
  });

  async function answer(ticket: number, data: unknown): Promise<void> {
    const start = performance.now();
    let job: BlockJob | undefined;
    try {
      job = requireJob(operation, data, queue.version);
      const wasNeeded = await runner.perform(job);
      tell({ type: "outcome", ticket });
      service.onDone(job, { wasNeeded, milliseconds: performance.now() - start });
    } catch (error) {
      // With a device that has stopped working, it would spoil every later run.
      if (error instanceof DeviceError && !(await stillWorks(device))) {
        fault ??= error;
        tell({ type: "stop" });
        leave();
      }
      tell({ type: "outcome", ticket, failure: service.onFailure(job, error) });
    }
  }

  const ended = new Promise<void>((end) => {
    thread.on("message", (message: FromClaims) => {
      if (message.type === "ready") service.onReady();
      else if (message.type === "job") {
        const work = answer(message.ticket, message.data).finally(() => inHand.delete(work));
        inHand.add(work);
      } else {
        if (message.problem) fault ??= new QueueError(operation, message.problem);
        thread.terminate();
      }
    });
    thread.on("error", (error) => {
      fault ??= error;
    });
    thread.on("exit", () => end());
  });

  if (stop.aborted) leave();
  stop.addEventListener("abort", leave);
  await Promise.race([leaving, ended]);
  tell({ type: "stop" });
  const finishBlocks = async (): Promise<void> => {
    while (inHand.size > 0) await Promise.all(inHand);
  };
  await finishBlocks();
  await Promise.race([ended, sleep(PARTING_MILLISECONDS, undefined, { ref: false })]);
  await thread.terminate();
  await finishBlocks();
  await runner.close();
  if (fault) throw fault;
}
