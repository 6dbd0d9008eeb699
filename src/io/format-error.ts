/** What a parser throws. It knows only the cause; the public function adds the path and makes it a `FileError`. */
export class FormatError extends Error {}

/** The file may well be sound. */
export class UnsupportedError extends FormatError {}

export function damaged(cause: string): FormatError {
  return new FormatError(`the file is damaged: ${cause}.`);
}

export function truncated(cause: string): FormatError {
  return new FormatError(`the file is truncated or damaged: ${cause}.`);
}

export function unsupported(feature: string, remedy?: string): FormatError {
  return new UnsupportedError(`${feature} is not supported.${remedy ? ` ${remedy}` : ""}`);
}

export function badLine(line: number, problem: string): FormatError {
  return new FormatError(`line ${line} ${problem}.`);
}

/** A piece of a file, short and escaped enough for a message. */
export function quote(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}...` : text);
}

const MOST_LISTED = 3;

/** The first few, and how many more there are. */
export function listSome(items: readonly string[]): string {
  const more = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** The names of columns, quoted. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, 12).map(quote);
  return `${shown.join(", ") || "nothing"}${names.length > shown.length ? " and more" : ""}`;
}
