import { loadAtomicWriting, loadFiles } from "#io/platform";
import { describeValue } from "../errors.js";
import { describePath, isPath, type Refusal, refusalFor } from "./arguments.js";

export interface WriteOptions {
  /** Whether an existing file is replaced. True by default. */
  overwrite?: boolean;
}

/** Checks what all writers are given, and returns the path as text. */
export async function resolveTarget(
  operation: string,
  path: string | URL,
  { overwrite = true }: WriteOptions,
): Promise<string> {
  const refuse: Refusal = refusalFor(operation);
  if (typeof overwrite !== "boolean") refuse("overwrite", "true or false", describeValue(overwrite));
  if (!isPath(path)) refuse("path", "a path or a file: URL", describePath(path));
  const { toPath } = await loadFiles(operation, path);
  return toPath(operation, path);
}

/** Writes what `encode` makes for the file's name, whole or not at all. */
export async function writeFile(
  operation: string,
  path: string | URL,
  options: WriteOptions,
  encode: (name: string) => Iterable<Uint8Array>,
): Promise<void> {
  const target = await resolveTarget(operation, path, options);
  const { writeAtomically } = await loadAtomicWriting(operation, path);
  await writeAtomically(operation, target, encode(target), options);
}
