/** What every error of voxkiln extends. Its message starts with the operation that failed. */
export class VoxkilnError extends Error {
  override name = "VoxkilnError";
  /** The name of the function that failed. */
  readonly operation: string;

  constructor(operation: string, problem: string, options?: ErrorOptions) {
    super(`${operation}: ${problem}`, options);
    this.operation = operation;
  }
}

export interface ArgumentProblem {
  argument: string;
  expected: string;
  received: string;
  remedy?: string;
}

/** A call was given something that it cannot work with. */
export class ArgumentError extends VoxkilnError {
  override name = "ArgumentError";
  /** The name of the argument or option. */
  readonly argument: string;

  constructor(operation: string, { argument, expected, received, remedy }: ArgumentProblem) {
    super(operation, `\`${argument}\` must be ${expected}, but is ${received}.${remedy ? ` ${remedy}` : ""}`);
    this.argument = argument;
  }
}

/** A device is missing, lacks a feature, or stopped working. */
export class DeviceError extends VoxkilnError {
  override name = "DeviceError";
}

/** An allocation does not fit on the device. The device stays usable. */
export class OutOfMemoryError extends DeviceError {
  override name = "OutOfMemoryError";
}

export const MEMORY_ADVICE =
  "Dispose of arrays that are no longer needed, crop the data, or use a device with more memory.";

/** A kernel could not be compiled, or indexed outside an array while it ran. */
export class KernelError extends VoxkilnError {
  override name = "KernelError";
}

/** A matrix has no such factorisation: it is singular, not positive definite, or not finite. */
export class LinAlgError extends VoxkilnError {
  override name = "LinAlgError";
  /** Its indices along the leading axes, the first such matrix counting. Empty for a single matrix. */
  readonly index: readonly number[];

  constructor(operation: string, problem: string, index: readonly number[]) {
    super(operation, problem);
    this.index = index;
  }
}

/** A file is missing, damaged, of an unsupported kind, or cannot be written. */
export class FileError extends VoxkilnError {
  override name = "FileError";
  /** The file or folder. */
  readonly path: string;

  constructor(operation: string, path: string, problem: string, options?: ErrorOptions) {
    super(operation, `${path}: ${problem}`, options);
    this.path = path;
  }
}

/** A short description of any value, for the `received` part of a message. */
export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Promise) return "a promise (is an `await` missing?)";
  if (Array.isArray(value)) {
    return value.length <= 8 ? `[${value.map(describeValue).join(", ")}]` : `a list of ${value.length} items`;
  }
  const kind = value.constructor?.name ?? "Object";
  return kind === "Object" ? "a plain object" : `${/^([AEIO]|ND)/.test(kind) ? "an" : "a"} ${kind}`;
}

export function describeBytes(bytes: number): string {
  const units = ["bytes", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(2))} ${units[power]}`;
}
