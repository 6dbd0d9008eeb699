/**
 * The thread on which a worker takes jobs and keeps their locks. The main thread computes them, and may not get to a
 * timer for a long while. So a lock lasts as long as the process does, however short its time.
 */
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { QueueError, type QueueSettings } from "./address.js";
import { QUEUE } from "./job.js";
import { Link } from "./link.js";
import { loadPackages } from "./packages.js";

export interface ClaimSettings extends QueueSettings {
  readonly operation: string;
}

export type FromClaims =
  | { readonly type: "ready" }
  | { readonly type: "job"; readonly ticket: number; readonly data: unknown }
  | { readonly type: "ended"; readonly problem?: string };

export type ToClaims =
  { readonly type: "outcome"; readonly ticket: number; readonly failure?: string } | { readonly type: "stop" };

/** One is read while the other is computed. */
const JOBS_AT_ONCE = 2;
/** A block that takes more workers than this with it is taken to be the cause. */
const MOST_DEATHS = 3;
/** After about this long, the jobs of a worker that has died go to another. */
const LOCK_MILLISECONDS = 10_000;
const STALL_CHECK_MILLISECONDS = 2000;
const RETRY_MILLISECONDS = 500;

async function takeJobs(port: MessagePort, settings: ClaimSettings): Promise<void> {
  const tell = (message: FromClaims): void => port.postMessage(message);
  const endings = new Map<number, (failure?: string) => void>();
  let tickets = 0;
  const handOver = ({ data }: { data: unknown }): Promise<void> =>
    new Promise((resolve, reject) => {
      endings.set(++tickets, (failure) => (failure === undefined ? resolve() : reject(new Error(failure))));
      tell({ type: "job", ticket: tickets, data });
    });
  const stopped = new Promise<void>((stop) => {
    port.on("message", (message: ToClaims) => {
      if (message.type === "stop") return stop();
      endings.get(message.ticket)?.(message.failure);
      endings.delete(message.ticket);
    });
  });

  const packages = await loadPackages(settings.operation);
  const link = new Link(settings.operation, packages, settings);
  await link.reach();
  const worker = new packages.Worker(QUEUE.name, handOver, {
    connection: link.connection,
    prefix: QUEUE.prefix,
    concurrency: JOBS_AT_ONCE,
    lockDuration: LOCK_MILLISECONDS,
    stalledInterval: STALL_CHECK_MILLISECONDS,
    maxStalledCount: MOST_DEATHS,
    runRetryDelay: RETRY_MILLISECONDS,
    autorun: false,
  }).on("error", link.onError);
  await link.ask(worker.waitUntilReady());
  tell({ type: "ready" });
  await Promise.race([stopped, link.lost, link.ask(worker.run())]);
  await worker.close();
}

const port = parentPort as MessagePort;
const settings = workerData as ClaimSettings;
try {
  await takeJobs(port, settings);
  port.postMessage({ type: "ended" } satisfies FromClaims);
} catch (error) {
  if (!(error instanceof QueueError)) throw error;
  const problem = error.message.slice(`${error.operation}: `.length);
  port.postMessage({ type: "ended", problem } satisfies FromClaims);
}
