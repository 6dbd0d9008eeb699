/**
 * Windows refuses to move or replace what another program has open, and virus scanners and indexers open each new file
 * for a moment. There these try again for a while. Elsewhere a refusal is final.
 */
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const PAUSES_MILLISECONDS = [10, 20, 50, 100, 200, 400, 800];
const REFUSALS = ["EACCES", "EBUSY", "EPERM"];

/** How long to wait after this many earlier failures. Throws `error` if waiting is of no use. */
function pauseAfter(error: unknown, failures: number, platform: string): number {
  const mayPass = platform === "win32" && REFUSALS.includes((error as NodeJS.ErrnoException).code ?? "");
  if (!mayPass || failures === PAUSES_MILLISECONDS.length) throw error;
  return PAUSES_MILLISECONDS[failures];
}

export async function rename(from: string, to: string, platform = process.platform): Promise<void> {
  for (let failures = 0; ; failures++) {
    try {
      return await fs.promises.rename(from, to);
    } catch (error) {
      await sleep(pauseAfter(error, failures, platform));
    }
  }
}

export function renameSync(from: string, to: string, platform = process.platform): void {
  for (let failures = 0; ; failures++) {
    try {
      fs.renameSync(from, to);
      return;
    } catch (error) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseAfter(error, failures, platform));
    }
  }
}
