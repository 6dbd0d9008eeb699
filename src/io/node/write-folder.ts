// The folder of a Zarr store that is being written.
import { existsSync, lstatSync, readdirSync, statSync } from "node:fs";
import { mkdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { FileError } from "../../errors.js";
import type { PathGuard } from "../folder.js";
import type { WriteOptions } from "../write-file.js";
import { STORE_MARKS } from "../zarr/write-metadata.js";
import type { OutputFolder } from "../zarr/write-steps.js";
import { renameSync } from "./rename.js";
import { asFileError, temporaryBeside, writeAtomically } from "./write-atomically.js";

/** `name` is what errors call the folder. */
export function folderAt(operation: string, path: string, name: string, guard?: PathGuard): OutputFolder {
  const fail = (error: unknown): never => {
    throw asFileError(operation, name, error instanceof FileError ? error.cause : error);
  };
  const unlessMissing = (error: NodeJS.ErrnoException): undefined =>
    error.code === "ENOENT" ? undefined : fail(error);
  const locate = async (key: string): Promise<string> => {
    await guard?.(join(path, key));
    return join(path, key);
  };
  return {
    async write(key, content) {
      const file = await locate(key);
      await mkdir(dirname(file), { recursive: true }).catch(fail);
      await writeAtomically(operation, file, content).catch(fail);
    },
    read: async (key) => readFile(await locate(key)).catch(unlessMissing),
    has: async (key) => stat(await locate(key)).then(Boolean, (error) => Boolean(unlessMissing(error))),
    remove: async (key) => rm(await locate(key), { force: true }).catch(fail),
  };
}

/** Whether replacing this folder loses a Zarr store at most. */
export function isStoreOrEmpty(path: string): boolean {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return false;
  return STORE_MARKS.some((name) => existsSync(join(path, name))) || readdirSync(path).length === 0;
}

/**
 * Has `fill` make a store in a temporary folder beside `path`, then renames it. After a failure nothing new is left, and
 * an earlier store is intact.
 */
export async function fillStoreAtomically(
  operation: string,
  path: string,
  { overwrite = true }: WriteOptions,
  fill: (temporary: string) => Promise<void>,
): Promise<void> {
  // With a slash at its end, the name of a link would stand for its target.
  const target = resolve(path);
  const [temporary, earlier] = [temporaryBeside(target), temporaryBeside(target)];
  const isReplacing = (): boolean => {
    if (!lstatSync(target, { throwIfNoEntry: false })) return false;
    if (!overwrite) throw new FileError(operation, path, "it already exists.");
    if (isStoreOrEmpty(target)) return true;
    throw new FileError(operation, path, "it exists and is not a Zarr store, so it is not replaced.");
  };
  const discard = (folder: string): Promise<void> => rm(folder, { recursive: true, force: true }).catch(() => {});
  try {
    isReplacing();
    await mkdir(temporary);
    await fill(temporary);
    if (isReplacing()) swap(temporary, target, earlier);
    else renameSync(temporary, target);
  } catch (cause) {
    await discard(temporary);
    throw asFileError(operation, path, cause);
  }
  await discard(earlier);
}

/** No system call puts one folder in the place of another. Synchronous, so that nothing runs in between. */
function swap(temporary: string, target: string, earlier: string): void {
  renameSync(target, earlier);
  try {
    renameSync(temporary, target);
  } catch (error) {
    renameSync(earlier, target);
    throw error;
  }
}
