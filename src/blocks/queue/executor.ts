/** Has the blocks of a run done by the workers of a queue. */
import type { QueueEvents } from "bullmq";
import type { Executor } from "../run/executor.js";
import { digestOf } from "../run/folder.js";
import { readPlan } from "../run/plan.js";
import { describeAddress, type QueueSettings } from "./address.js";
import { Dispatch, type Listening } from "./dispatch.js";
import { QUEUE } from "./job.js";
import { Link } from "./link.js";
import { loadPackages } from "./packages.js";

export interface BlockQueue {
  /** Its host and port. */
  readonly name: string;
  executor(listening: Listening): Executor;
}

/** Fails at once if Redis is not there. It is connected only during a step, so there is nothing to close. */
export async function openQueue(operation: string, settings: QueueSettings): Promise<BlockQueue> {
  const packages = await loadPackages(operation);
  const trial = new Link(operation, packages, settings);
  await trial.reach().finally(() => trial.close());

  const executor =
    (listening: Listening): Executor =>
    async (assignment) => {
      const { folder } = assignment.context;
      const run = digestOf([folder.path, await readPlan(folder)]);
      const link = new Link(operation, packages, settings, true);
      const options = { connection: link.connection, prefix: QUEUE.prefix };
      const queue = new packages.Queue(QUEUE.name, options).on("error", link.onError);
      let events: QueueEvents | undefined;
      try {
        // Listening starts from a known place, since the first job may end before the listener is connected.
        const latest = await link.ask(link.connection.xrevrange(queue.toKey("events"), "+", "-", "COUNT", 1));
        events = new packages.QueueEvents(QUEUE.name, { ...options, lastEventId: latest?.[0]?.[0] ?? "0" });
        events.on("error", link.onError);
        await new Dispatch({ link, queue, events, run }, assignment, { ...settings, ...listening }).complete();
      } finally {
        for (const part of [queue, events]) part?.close().catch(() => {});
        link.close();
      }
    };
  return { name: describeAddress(settings.address), executor };
}
