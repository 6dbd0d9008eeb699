/**
 * Keeps two commands on one machine out of one folder. The lock is the name of a local socket, on which nothing is ever
 * said: unlike a file it leaves no trace, and the system frees it however the process ends. macOS has no such names.
 */
import { createHash } from "node:crypto";
import { realpathSync, statSync } from "node:fs";
import { createServer, type Server } from "node:net";

/** Linux's name has the greatest length, since some versions of Node.js pad a shorter one and others do not. */
const SOCKET_NAMES: Partial<Record<NodeJS.Platform, (name: string) => string>> = {
  linux: (name) => `\0${name}`.padEnd(108, "-"),
  win32: (name) => `\\\\.\\pipe\\${name}`,
};

/** This process may take a lock several times. `server` is false if another process has it. */
const locks = new Map<string, { readonly server: Promise<Server | false | undefined>; holders: number }>();

/**
 * Takes a folder that exists, or one file's name in it, until the result is called or this process ends. Undefined if
 * another process has it.
 */
export async function tryToLock(folder: string, file = ""): Promise<(() => void) | undefined> {
  // Containers may see different folders at one path, and the number of a removed folder is given out again.
  const { dev, ino } = statSync(folder, { bigint: true });
  const digest = createHash("sha256")
    .update([dev, ino, realpathSync(folder), file].join("\0"))
    .digest("hex");
  const lock = locks.get(digest) ?? {
    server: listenAt(SOCKET_NAMES[process.platform]?.(`voxkiln-${digest}`)),
    holders: 0,
  };
  locks.set(digest, lock);
  lock.holders++;
  const server = await lock.server;
  if (server === false) {
    locks.delete(digest);
    return undefined;
  }
  return () => {
    if (--lock.holders > 0) return;
    locks.delete(digest);
    server?.close();
  };
}

/** Where sockets are missing or forbidden, the work goes on without a lock. */
function listenAt(name: string | undefined): Promise<Server | false | undefined> {
  return new Promise((resolve) => {
    if (name === undefined) return resolve(undefined);
    const server = createServer((caller) => caller.destroy())
      .on("error", (error: NodeJS.ErrnoException) => resolve(error.code === "EADDRINUSE" ? false : undefined))
      .listen(name, () => resolve(server))
      .unref();
  });
}
