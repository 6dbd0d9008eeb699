import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

/** What the process and the device hold, in bytes, once the queue is empty and the finalisers have had their turn. */
export async function measureMemory(device) {
  await device.synchronize();
  // Before any collection, which would free a lost array and so hide it.
  const { liveBytes } = device.memory();
  for (let round = 0; round < 3; round++) {
    collectGarbage();
    await sleep(0);
    await device.synchronize();
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heapUsed, external, rss, liveBytes, ...device.engine.backend.holdings };
}
