/** Looking through folders without ever failing: what cannot be read counts as absent. */
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";

function orUndefined<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Higher version numbers come first. */
export function namesIn(folder: string): string[] {
  const padded = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(8, "0"));
  return (orUndefined(() => readdirSync(folder)) ?? []).sort((a, b) => (padded(a) < padded(b) ? 1 : -1));
}

export function linesOf(path: string): string[] {
  return (orUndefined(() => readFileSync(path, "utf8")) ?? "").split("\n").map((line) => line.trim());
}

export function realPathOf(path: string): string | undefined {
  return orUndefined(() => realpathSync(path));
}

export function isFolder(path: string): boolean {
  return orUndefined(() => statSync(path, { throwIfNoEntry: false })?.isDirectory()) ?? false;
}

export function isSmallFileWith(path: string, text: string): boolean {
  return orUndefined(() => statSync(path).size < 2 ** 20 && readFileSync(path).includes(text)) ?? false;
}

/** The paths that the patterns give under each base. A `*` stands for any part of a name, and "" for the base. */
export function under(bases: readonly string[], ...patterns: string[]): string[] {
  return bases.flatMap((base) => patterns.flatMap((pattern) => pattern.split("/").reduce(descend, [base])));
}

function descend(folders: string[], part: string): string[] {
  if (!part.includes("*")) return folders.map((folder) => join(folder, part));
  const pattern = new RegExp(`^${part.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "i");
  return folders.flatMap((folder) =>
    namesIn(folder)
      .filter((name) => pattern.test(name))
      .map((name) => join(folder, name)),
  );
}
