/** Keeps a worker under the folder that it was given. */
import { readlink, realpath, stat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { FileError } from "../../errors.js";
import type { PathGuard } from "../../io/folder.js";
import { explainSystemError } from "../../io/node/system-errors.js";

const MOST_LINKS = 40;

/** Where a path leads, even if nothing is there yet. */
async function destinationOf(path: string, linksLeft = MOST_LINKS): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if ((code !== "ENOENT" && code !== "ENOTDIR") || path === dirname(path) || linksLeft === 0) throw error;
  }
  const parent = await destinationOf(dirname(path), linksLeft);
  const place = join(parent, basename(path));
  // A chunk that is a link to a disk which this machine lacks would otherwise be read as an empty one.
  const target = await readlink(place).catch(() => undefined);
  return target === undefined ? place : await destinationOf(resolve(parent, target), linksLeft - 1);
}

/** A guard that refuses whatever does not lie under `root` once all links are resolved. */
export async function confineTo(operation: string, root: string): Promise<PathGuard> {
  const unusable = (path: string, cause: unknown): never => {
    throw new FileError(operation, path, explainSystemError(cause, "there is no such folder"), { cause });
  };
  const realRoot = await realpath(root).catch((cause) => unusable(root, cause));
  if (!(await stat(realRoot)).isDirectory()) throw new FileError(operation, root, "this is not a folder.");
  return async (path) => {
    const way = relative(realRoot, await destinationOf(path).catch((cause) => unusable(path, cause)));
    if (way.split(sep)[0] === ".." || isAbsolute(way))
      throw new FileError(operation, path, `it leads outside the worker's root, ${realRoot}.`);
  };
}
