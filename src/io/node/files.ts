// Files and folders to read.
import { closeSync, openSync, read, readSync, type Stats, statSync } from "node:fs";
import { open, readdir, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { FileError } from "../../errors.js";
import type { ByteSource } from "../byte-source.js";
import type { Folder, PathGuard } from "../folder.js";
import { FormatError, quote, truncated } from "../format-error.js";
import { explainSystemError } from "./system-errors.js";

// Below this size the trip through the thread pool costs more than the read.
const BLOCKING_READ_BYTES = 2 ** 16;
const LONGEST_READ_BYTES = 2 ** 30;

const readPooled = promisify(read);

export function toPath(operation: string, location: string | URL): string {
  try {
    return typeof location === "string" ? location : fileURLToPath(location);
  } catch (cause) {
    throw new FileError(operation, String(location), "this URL does not name a file on this computer.", { cause });
  }
}

function failReading(cause: unknown): never {
  if (cause instanceof FormatError) throw cause;
  throw new FormatError(explainSystemError(cause, "there is no such file"), { cause });
}

async function fill(descriptor: number, target: Uint8Array, offset: number): Promise<void> {
  for (let done = 0; done < target.length; ) {
    const part = target.subarray(done, done + LONGEST_READ_BYTES);
    const count =
      part.length <= BLOCKING_READ_BYTES
        ? readSync(descriptor, part, 0, part.length, offset + done)
        : (await readPooled(descriptor, part, 0, part.length, offset + done)).bytesRead;
    if (count === 0) throw truncated("it became shorter while it was being read");
    done += count;
  }
}

export async function openFile(path: string): Promise<ByteSource> {
  // Looking comes first because opening a pipe would wait for its writer.
  const status = await stat(path).catch(failReading);
  if (!status.isFile())
    throw new FormatError(status.isDirectory() ? "this is a directory, not a file." : "this is not a regular file.");
  const file = await open(path).catch(failReading);
  return {
    size: status.size,
    readInto: (target, offset) => fill(file.fd, target, offset).catch(failReading),
    close: () => file.close(),
  };
}

function statusOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (cause) {
    return (cause as NodeJS.ErrnoException).code === "ENOTDIR" ? undefined : failReading(cause);
  }
}

/** It is opened for each read, since a folder may hold more files than a process can keep open. */
function unheldFile(path: string, size: number): ByteSource {
  async function readInto(target: Uint8Array, offset: number): Promise<void> {
    const descriptor = openSync(path, "r");
    await fill(descriptor, target, offset).finally(() => closeSync(descriptor));
  }
  return { size, readInto: (target, offset) => readInto(target, offset).catch(failReading), close: async () => {} };
}

function folderAt(root: string, guard?: PathGuard): Folder {
  function locate(path: string): string {
    if (path.split(/[/\\]/).includes("..")) throw new FormatError(`it names ${quote(path)}, outside its folder.`);
    return join(root, path);
  }
  return {
    async list() {
      await guard?.(root);
      return await readdir(root).catch(failReading);
    },
    async file(path) {
      const location = locate(path);
      await guard?.(location);
      const status = statusOf(location);
      return status?.isFile() ? unheldFile(location, status.size) : undefined;
    },
    subfolder: (path) => folderAt(locate(path), guard),
  };
}

/** The folder that `path` is, or else the one that it lies in. */
export async function findFolder(path: string, guard?: PathGuard): Promise<{ folder: Folder; isFolder: boolean }> {
  const isFolder = (await stat(path).catch(failReading)).isDirectory();
  return { folder: folderAt(resolve(isFolder ? path : dirname(path)), guard), isFolder };
}
