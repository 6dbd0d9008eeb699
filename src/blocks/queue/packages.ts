/** BullMQ and ioredis, which only those who use a queue install. */
import { QueueError } from "./address.js";

export type Packages = Pick<typeof import("bullmq"), "Queue" | "QueueEvents" | "Worker"> &
  Pick<typeof import("ioredis"), "Redis">;

export async function loadPackages(operation: string): Promise<Packages> {
  // ioredis' trace of commands would show the password.
  if (process.env.DEBUG) process.env.DEBUG += ",-ioredis:*";
  try {
    const [{ Queue, QueueEvents, Worker }, { Redis }] = await Promise.all([import("bullmq"), import("ioredis")]);
    return { Queue, QueueEvents, Worker, Redis };
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem = code === "ERR_MODULE_NOT_FOUND" ? "one is not installed" : message.split("\n")[0];
    const remedy = "Run `npm install bullmq@6 ioredis@6` where voxkiln is installed, with -g if it is global.";
    throw new QueueError(operation, `a queue needs the packages bullmq and ioredis, but ${problem}. ${remedy}`, {
      cause,
    });
  }
}
