/** The flags that commands share, and parsers for their values. */
import { InvalidArgumentError, Option } from "commander";

export interface CommonFlags {
  device?: string;
  force?: boolean;
  json?: boolean;
  verbose?: boolean;
}

export function deviceOption(): Option {
  const description = "cpu, cuda, webgpu, cuda:1 or part of a name (default: VOXKILN_DEVICE, else the best one)";
  return new Option("--device <name>", description).argParser(parseName);
}

export function outputOption(description: string): Option {
  return new Option("-o, --output <dir>", description).argParser(parseName);
}

export function forceOption(): Option {
  return new Option("--force", "replace an earlier result");
}

export function jsonOption(): Option {
  return new Option("--json", "print JSON instead of text");
}

export function parseName(text: string): string {
  return text.trim() === "" ? refuse("not be empty") : text;
}

export function parseDistance(text: string): number {
  const value = toNumber(text);
  return value >= 0 ? value : refuse("be a number of 0 or more");
}

export function parseIndex(text: string): number {
  const value = toNumber(text);
  return Number.isInteger(value) && value >= 0 ? value : refuse("be a whole number, counted from 0");
}

/** One distance for all axes, or a list with one for each. */
export function parseDistances(text: string): number | number[] {
  const values = text.split(",").map(toNumber);
  if (values.length > 3 || !values.every((value) => value >= 0)) {
    refuse("be a number of 0 or more, or one for each axis: z,y,x, or y,x in 2D");
  }
  return values.length === 1 ? values[0] : values;
}

export function parseThreshold(text: string): number | "otsu" | "auto" {
  const name = text.toLowerCase();
  if (name === "otsu" || name === "auto") return name;
  const value = toNumber(text);
  return Number.isNaN(value) ? refuse("be a number, otsu or auto") : value;
}

/** NaN unless `text` is a finite decimal number. `Number` alone takes "" for 0, and "0x10" for 16. */
function toNumber(text: string): number {
  const value = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) ? Number(text) : Number.NaN;
  return Number.isFinite(value) ? value : Number.NaN;
}

function refuse(demand: string): never {
  throw new InvalidArgumentError(`It must ${demand}.`);
}
