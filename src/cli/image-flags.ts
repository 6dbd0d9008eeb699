/** The flags that say how to open an image file. */
import { type Command, Option } from "commander";
import type { RealType } from "../dtype.js";
import type { OpenOptions } from "../io/image-file.js";
import { RAW_DTYPES } from "../io/open-options.js";
import { UsageError } from "./failures.js";
import { parseIndex, parseShape, refuse } from "./flag-values.js";

export interface ImageFlags {
  shape?: number[];
  dtype?: RealType;
  bigEndian?: boolean;
  offset?: number;
  level?: number;
  series?: number;
  rescale?: boolean;
}

export function addImageOptions(command: Command): Command {
  const options = [
    new Option("--series <index>", "which of a file's several images, counted from 0").argParser(parseIndex),
    new Option("--level <index>", "the level of a pyramid; 0 is the full resolution").argParser(parseIndex),
    new Option("--rescale", "apply a NIfTI file's slope and intercept"),
    new Option("--shape <z,y,x>", "read a raw file of this shape").argParser(parseShape),
    new Option("--dtype <type>", "the type of a raw file's values, such as uint16").argParser(parseDType),
    new Option("--big-endian", "a raw file has the high byte first"),
    new Option("--offset <bytes>", "the length of a raw file's header").argParser(parseIndex),
  ];
  for (const option of options) command.addOption(option.helpGroup("Opening images:"));
  return command;
}

export function openOptionsOf({ shape, dtype, bigEndian, offset, level, series, rescale }: ImageFlags): OpenOptions {
  if (shape && dtype) return { raw: { shape, dtype, bigEndian, offset }, level, series, rescale };
  if (shape || dtype || bigEndian || offset !== undefined) {
    throw new UsageError("a raw file needs both --shape and --dtype, such as --shape 100,512,512 --dtype uint16.");
  }
  return { level, series, rescale };
}

function parseDType(text: string): string {
  return RAW_DTYPES.find((name) => name === text.toLowerCase()) ?? refuse(`be one of ${RAW_DTYPES.join(", ")}`);
}
