import { randomBytes } from "node:crypto";
import { link, lstat, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { FileError } from "../../errors.js";
import { explainSystemError } from "./system-errors.js";

/**
 * Writes under a temporary name beside `path`, then renames. After a failure, which is a `FileError` of `operation`,
 * nothing new is left and an earlier file is intact.
 */
export async function writeAtomically(
  operation: string,
  path: string,
  content: string | Uint8Array | Iterable<string | Uint8Array>,
  { overwrite = true }: { overwrite?: boolean } = {},
): Promise<void> {
  const temporary = join(dirname(path), `.voxkiln-${randomBytes(6).toString("hex")}.tmp`);
  try {
    if (!overwrite) await refuseExisting(path);
    await writeFile(temporary, content, { flag: "wx" });
    await (overwrite ? rename(temporary, path) : publishNew(temporary, path));
  } catch (cause) {
    if (!(cause instanceof Error && "code" in cause)) throw cause;
    throw new FileError(operation, path, explainSystemError(cause, "its directory does not exist"), { cause });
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
