import type { ByteSource } from "./byte-source.js";
import { FormatError } from "./format-error.js";

/** Is asked before a path is read or written, and rejects to forbid that. */
export type PathGuard = (path: string) => Promise<void>;

/** A folder on disk. Paths are relative to it, with slashes, and cannot lead above it. */
export interface Folder {
  /** The names of its files and folders, in no order. */
  list(): Promise<string[]>;
  /** Undefined if there is no such file. It need not be closed, so there may be any number of them. */
  file(path: string): Promise<ByteSource | undefined>;
  subfolder(path: string): Folder;
}

/** Says which of several files a parser's error is about. */
export async function withinPart<T>(part: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof FormatError) error.message = `${part}: ${error.message}`;
    throw error;
  }
}
