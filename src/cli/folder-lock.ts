/**
 * Keeps two commands on one machine out of one folder. The lock is the name of a local socket, on which nothing is ever
 * said: unlike a file it leaves no trace, and the system frees it however the process ends. macOS has no such names.
 */
import { createHash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { createServer } from "node:net";

/** Linux's name has the greatest length, since some versions of Node.js pad a shorter one and others do not. */
const SOCKET_NAMES: Partial<Record<NodeJS.Platform, (name: string) => string>> = {
  linux: (name) => `\0${name}`.padEnd(108, "-"),
  win32: (name) => `\\\\.\\pipe\\${name}`,
};

const attempts = new Map<string, Promise<boolean>>();

/** Takes a folder that exists, or one file's name in it, until this process ends. False if another process has it. */
export function tryToLock(folder: string, file = ""): Promise<boolean> {
  // Containers may see different folders at one path, and the number of a removed folder is given out again.
  const { dev, ino } = statSync(folder, { bigint: true });
  const digest = createHash("sha256")
    .update([dev, ino, realpathSync(folder), file].join("\0"))
    .digest("hex");
  const attempt = attempts.get(digest) ?? listenAt(SOCKET_NAMES[process.platform]?.(`voxkiln-${digest}`));
  attempts.set(digest, attempt);
  return attempt;
}

/** Where sockets are missing or forbidden, the work goes on without a lock. */
function listenAt(name: string | undefined): Promise<boolean> {
  return new Promise((resolve) => {
    if (name === undefined) return resolve(true);
    createServer((caller) => caller.destroy())
      .on("error", (error: NodeJS.ErrnoException) => resolve(error.code !== "EADDRINUSE"))
      .listen(name, () => resolve(true))
      .unref();
  });
}
