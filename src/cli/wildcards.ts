/** The shells of Windows leave `*` and `?` to the program. No file there has either in its name. */
import { readdirSync } from "node:fs";
import { win32 } from "node:path";

type ListFolder = (folder: string) => string[];

const WILDCARD = /[*?]/;

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

function matcherOf(pattern: string): (name: string) => boolean {
  const source = pattern
    .replace(/[$()+.[\]^{|}]/g, "\\$&")
    .replaceAll("?", ".")
    .replaceAll("*", ".*");
  const expression = new RegExp(`^${source}$`, "iu");
  // As in other shells, hidden files have to be asked for.
  return (name) => expression.test(name) && (pattern.startsWith(".") || !name.startsWith("."));
}

function matchesOf(pattern: string, list: ListFolder): string[] {
  const { root, dir, base } = win32.parse(pattern);
  if (!base) return [];
  // The question mark of a root such as \\?\C:\ is no wildcard.
  const folders = WILDCARD.test(dir.slice(root.length)) ? matchesOf(dir, list) : [dir];
  return folders.flatMap((folder) =>
    list(folder || ".")
      .filter(matcherOf(base))
      .sort()
      .map((name) => win32.format({ root, dir: folder, base: name })),
  );
}

/** Each word with wildcards is replaced by the paths that it matches. One that matches none stays as it is. */
export function expandWildcards(words: readonly string[], platform = process.platform, list = namesIn): string[] {
  return words.flatMap((word) => {
    const matches = platform === "win32" && WILDCARD.test(word) ? matchesOf(word, list) : [];
    return matches.length > 0 ? matches : [word];
  });
}
