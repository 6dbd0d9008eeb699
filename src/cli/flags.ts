/** The flags that commands share. */
import { Option } from "commander";
import { UsageError } from "./failures.js";
import { parseMemory, parseName, parseNames } from "./flag-values.js";

export interface CommonFlags {
  device?: string;
  force?: boolean;
  json?: boolean;
  verbose?: boolean;
}

export function deviceOption(byDefault = "VOXKILN_DEVICE, else the best one"): Option {
  const description = `cpu, cuda, webgpu, cuda:1 or part of a name (default: ${byDefault})`;
  return new Option("--device <name>", description).argParser(parseNames);
}

export function outputOption(description: string, kind: "dir" | "file" = "dir"): Option {
  return new Option(`-o, --output <${kind}>`, description).argParser(parseName);
}

export function memoryOption(consequence = ""): Option {
  const description = `the most memory to use, such as 512M or 2G${consequence} (default: most of the device's)`;
  return new Option("--memory <size>", description).argParser(parseMemory);
}

export function forceOption(): Option {
  return new Option("--force", "replace an earlier result");
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON instead of text");
}

export function encodingOption(): Option {
  const description = "for PLY and PCD: binary, ascii, binary-big-endian or binary-compressed (default: binary)";
  return new Option("--encoding <name>", description);
}

export function kindOption(): Option {
  return new Option("--as <kind>", "what a .npy array is (default: by its shape)").choices(["image", "cloud"]);
}

/** "minDistance" as "--min-distance". */
export function flagFor(option: string): string {
  return `--${option.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}

export function checkAxisCount(
  flag: string,
  value: number | readonly number[] | undefined,
  path: string,
  axes: string,
): void {
  if (typeof value !== "object" || value.length === axes.length) return;
  const remedy = `Give one number, or ${[...axes.toLowerCase()].join(",")}.`;
  throw new UsageError(`${flag} has ${value.length} numbers, but ${path} is ${axes.length}D. ${remedy}`);
}
