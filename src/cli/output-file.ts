/** A command's result that is a single file or store. */
import { basename, dirname, join } from "node:path";
import { InputFiles } from "./input-files.js";
import { type Replacing, ResultFolder } from "./result-folder.js";

/** It comes whole or not at all. */
export interface Target {
  check(): Promise<void>;
  write(writeAt: (path: string) => Promise<void>): Promise<void>;
}

/** `flag` is what chose the path, unless an argument did. */
export function targetAt(
  path: string,
  flag: string | undefined,
  inputs: readonly string[],
  { force, isReplaceableFolder }: Pick<Replacing, "force" | "isReplaceableFolder">,
): Target {
  const name = basename(path);
  const folder = new ResultFolder(dirname(path), [name], {
    force,
    inputs: new InputFiles(inputs),
    isReplaceableFolder,
    chosenBy: { flag, naming: "file" },
  });
  return { check: () => folder.check(), write: (writeAt) => folder.write((staging) => writeAt(join(staging, name))) };
}
