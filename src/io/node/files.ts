// Files to read.
import { readSync } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { FileError } from "../../errors.js";
import type { ByteSource } from "../byte-source.js";
import { FormatError, truncated } from "../format-error.js";
import { explainSystemError } from "./system-errors.js";

// Below this size the trip through the thread pool costs more than the read.
const BLOCKING_READ_BYTES = 2 ** 16;
const LONGEST_READ_BYTES = 2 ** 30;

export function toPath(operation: string, location: string | URL): string {
  try {
    return typeof location === "string" ? location : fileURLToPath(location);
  } catch (cause) {
    throw new FileError(operation, String(location), "this URL does not name a file on this computer.", { cause });
  }
}

function failReading(cause: unknown): never {
  throw new FormatError(explainSystemError(cause, "there is no such file"), { cause });
}

async function readSome(file: FileHandle, target: Uint8Array, offset: number): Promise<number> {
  if (target.length <= BLOCKING_READ_BYTES) return readSync(file.fd, target, 0, target.length, offset);
  return (await file.read(target, 0, Math.min(target.length, LONGEST_READ_BYTES), offset)).bytesRead;
}

export async function openFile(path: string): Promise<ByteSource> {
  // Looking comes first because opening a pipe would wait for its writer.
  const status = await stat(path).catch(failReading);
  if (!status.isFile())
    throw new FormatError(status.isDirectory() ? "this is a directory, not a file." : "this is not a regular file.");
  const file = await open(path).catch(failReading);
  return {
    size: status.size,
    async readInto(target, offset) {
      for (let done = 0; done < target.length; ) {
        const count = await readSome(file, target.subarray(done), offset + done).catch(failReading);
        if (count === 0) throw truncated("it became shorter while it was being read");
        done += count;
      }
    },
    close: () => file.close(),
  };
}
