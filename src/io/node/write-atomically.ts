import { randomBytes } from "node:crypto";
import { writeSync } from "node:fs";
import { type FileHandle, link, lstat, open, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FileError } from "../../errors.js";
import type { WriteOptions } from "../write-file.js";
import type { OutputFile } from "../write-values.js";
import { rename } from "./rename.js";
import { explainSystemError } from "./system-errors.js";

// Below this size the trip through the thread pool costs more than the write.
const BLOCKING_WRITE_BYTES = 2 ** 16;
const LONGEST_WRITE_BYTES = 2 ** 30;

export function temporaryBeside(path: string): string {
  return join(dirname(path), `.voxkiln-${randomBytes(6).toString("hex")}.tmp`);
}

/** A failed system call as a `FileError`. Any other error stays as it is. */
export function asFileError(operation: string, path: string, cause: unknown): unknown {
  if (!(cause instanceof Error && "code" in cause)) return cause;
  return new FileError(operation, path, explainSystemError(cause, "its directory does not exist"), { cause });
}

/**
 * Writes under a temporary name beside `path`, then renames. After a failure, which is a `FileError` of `operation`,
 * nothing new is left and an earlier file is intact.
 */
export function writeAtomically(
  operation: string,
  path: string,
  content: string | Uint8Array | Iterable<string | Uint8Array>,
  options: WriteOptions = {},
): Promise<void> {
  return publish(operation, path, options, (temporary) => writeFile(temporary, content, { flag: "wx" }));
}

/** Like `writeAtomically`, for a file that is filled piece by piece. */
export function fillAtomically(
  operation: string,
  path: string,
  fill: (file: OutputFile) => Promise<void>,
  options: WriteOptions = {},
): Promise<void> {
  return publish(operation, path, options, async (temporary) => {
    const handle = await open(temporary, "wx");
    try {
      await fill({ descriptor: handle.fd, writeAt: (bytes, offset) => writeAll(handle, bytes, offset) });
    } finally {
      await handle.close();
    }
  });
}

/** A disk that is nearly full takes a part, and reports its state only to the next call. */
async function writeAll(handle: FileHandle, bytes: Uint8Array, offset: number): Promise<void> {
  for (let done = 0; done < bytes.length; ) {
    const piece = bytes.subarray(done, done + LONGEST_WRITE_BYTES);
    if (piece.length <= BLOCKING_WRITE_BYTES) done += writeSync(handle.fd, piece, 0, piece.length, offset + done);
    else done += (await handle.write(piece, 0, piece.length, offset + done)).bytesWritten;
  }
}

async function publish(
  operation: string,
  path: string,
  { overwrite = true }: WriteOptions,
  make: (temporary: string) => Promise<void>,
): Promise<void> {
  const temporary = temporaryBeside(path);
  try {
    if (!overwrite) await refuseExisting(path);
    await make(temporary);
    await (overwrite ? rename(temporary, path) : publishNew(temporary, path));
  } catch (cause) {
    throw asFileError(operation, path, cause);
  } finally {
    // A failure to tidy up must not hide the error that led here.
    await rm(temporary, { force: true }).catch(() => {});
  }
}

async function refuseExisting(path: string): Promise<void> {
  if (await lstat(path).catch(() => undefined)) throw Object.assign(new Error(`${path} exists`), { code: "EEXIST" });
}

/** Unlike a rename, a hard link fails if another writer took the name meanwhile. FAT and some shares have none. */
async function publishNew(temporary: string, path: string): Promise<void> {
  try {
    await link(temporary, path);
  } catch {
    await refuseExisting(path);
    await rename(temporary, path);
  }
}
