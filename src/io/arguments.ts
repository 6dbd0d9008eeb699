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

/** A variable must be declared with this type for TypeScript to see that a call ends the function. */
export type Refusal = (argument: string, expected: string, received: string, remedy?: string) => never;

export function refusalFor(operation: string): Refusal {
  return (argument, expected, received, remedy) => {
    throw new ArgumentError(operation, { argument, expected, received, remedy });
  };
}

/** Whether it is a list of so many voxel sizes. */
export function isSpacing(value: unknown, length: number): boolean {
  return (
    Array.isArray(value) && value.length === length && [...value].every((size) => Number.isFinite(size) && size > 0)
  );
}
