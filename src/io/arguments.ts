import { ArgumentError, describeValue } from "../errors.js";

/** Refuses unknown names, since a misspelt option would otherwise be ignored. */
export function checkOptionNames(operation: string, options: unknown, names: string[], argument = "options"): void {
  const problem = { argument, expected: `an object with at most \`${names.join("`, `")}\`` };
  if (typeof options !== "object" || options === null) {
    throw new ArgumentError(operation, { ...problem, received: describeValue(options) });
  }
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw new ArgumentError(operation, { ...problem, received: `one with \`${unknown}\`` });
}

export function isPath(value: unknown): value is string | URL {
  return value instanceof URL ? value.protocol === "file:" : typeof value === "string" && value !== "";
}

export function describePath(value: unknown): string {
  return value instanceof URL ? `the URL ${value}` : describeValue(value);
}

export function oneOf(items: string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(", ")} or ${items.at(-1)}` : items[0];
}
