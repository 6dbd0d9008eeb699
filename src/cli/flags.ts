/** The flags that commands share, and parsers for their values. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { parseBytes } from "../blocks/plan/bytes.js";
import { UsageError } from "./failures.js";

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

export function outputOption(description: string, kind: "dir" | "file" = "dir"): Option {
  return new Option(`-o, --output <${kind}>`, description).argParser(parseName);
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

/** What the commands that turn images into result folders share. */
export function addAnalysisOptions(command: Command, leastSizeNote: string): Command {
  return command
    .usage("<image...> -o <dir> [options]")
    .argument("<image...>", "2D or 3D images or time series: TIFF, a folder of slices, OME-Zarr, NIfTI, .npy or raw")
    .option("--min-size <voxels>", `drop objects of fewer voxels ${leastSizeNote}`, parseDistance)
    .option("--max-size <voxels>", "drop objects of more voxels", parseDistance)
    .option("--channel <index>", "the channel to use, counted from 0", parseIndex)
    .option("--time <index>", "one point of a time series, counted from 0 (default: all)", parseIndex)
    .option("--spacing <z,y,x>", "the size of a voxel (default: the file's)", parseLengths)
    .option("--unit <name>", "the unit of --spacing, such as µm (default: the file's)", parseUnit)
    .option(
      "--memory <size>",
      "the most memory to use, such as 512M or 2G; a larger image is done in blocks (default: most of the device's)",
      parseMemory,
    )
    .addOption(
      new Option("--format <name>", "labels.tif, or labels.ome.zarr with a pyramid (default: tiff)").choices([
        "tiff",
        "zarr",
      ]),
    )
    .addOption(
      new Option("--compression <name>", "of the labels (default: none for tiff, zstd for zarr)").choices([
        "none",
        "deflate",
        "zstd",
      ]),
    )
    .addOption(outputOption("the folder for the results").makeOptionMandatory())
    .addOption(deviceOption())
    .addOption(forceOption())
    .addOption(jsonOption());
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

export function parseName(text: string): string {
  return text.trim() === "" ? refuse("not be empty") : text;
}

export function parseDistance(text: string): number {
  const value = toNumber(text);
  return value >= 0 ? value : refuse("be a number of 0 or more");
}

export function parsePositive(text: string): number {
  const value = toNumber(text);
  return value > 0 ? value : refuse("be a number above 0");
}

export function parseIndex(text: string): number {
  const value = toNumber(text);
  return Number.isInteger(value) && value >= 0 ? value : refuse("be a whole number, counted from 0");
}

export function parseWholeFrom(least: number): (text: string) => number {
  return (text) => {
    const value = toNumber(text);
    return Number.isInteger(value) && value >= least && value < 2 ** 31
      ? value
      : refuse(`be a whole number of ${least} or more`);
  };
}

export function parsePosition(text: string): number[] {
  const values = text.split(",").map(toNumber);
  return values.length === 3 && !values.some(Number.isNaN) ? values : refuse("be three numbers: x,y,z");
}

/** One distance for all axes, or a list with one for each. */
export function parseDistances(text: string): number | number[] {
  const values = text.split(",").map(toNumber);
  if (values.length > 3 || !values.every((value) => value >= 0)) {
    refuse("be a number of 0 or more, or one for each axis: z,y,x, or y,x in 2D");
  }
  return values.length === 1 ? values[0] : values;
}

export function parseLengths(text: string): number | number[] {
  const values = text.split(",").map(toNumber);
  if (values.length > 3 || !values.every((value) => value > 0)) {
    refuse("be a number above 0, or one for each axis: z,y,x, or y,x in 2D");
  }
  return values.length === 1 ? values[0] : values;
}

export function parseUnit(text: string): string {
  return /\p{Cc}/u.test(text) ? refuse("be printable text") : parseName(text);
}

export function parseMemory(text: string): number {
  const bytes = /[kmgt]/i.test(text) ? parseBytes(text) : Number.NaN;
  return bytes >= 1 ? bytes : refuse("be a size with its unit, such as 512M or 2G");
}

export function parseRadii(text: string): number | number[] {
  const radii = parseDistances(text);
  return Math.max(...[radii].flat()) >= 1 ? radii : refuse("be 1 or more along some axis");
}

export function parseLevel(text: string): number | "otsu" {
  const value = toNumber(text);
  return text.toLowerCase() === "otsu" ? "otsu" : Number.isNaN(value) ? refuse("be a number or otsu") : value;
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
