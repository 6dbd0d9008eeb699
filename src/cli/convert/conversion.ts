/** What the conversions of images and of clouds have in common. */
import { ArgumentError } from "../../errors.js";
import type { WriteImageOptions } from "../../io/image-format.js";
import type { FileKind } from "../../io/node/file-kind.js";
import type { PointEncoding } from "../../io/write-points.js";
import { CommandError, explainFailure, UsageError } from "../failures.js";
import { type CommonFlags, flagFor } from "../flags.js";
import type { ImageFlags } from "../image-flags.js";

/** By the letter of an axis, in lower case. Without an end, a range reaches that of its axis. */
export type RegionFlag = Record<string, { start: number; end?: number }>;

export interface ConvertFlags extends CommonFlags, ImageFlags, Omit<WriteImageOptions, "overwrite"> {
  as?: FileKind;
  channel?: number;
  time?: number;
  region?: RegionFlag;
  spacing?: number | number[];
  unit?: string;
  encoding?: PointEncoding;
}

export interface Conversion {
  /** What was written, in a few words. */
  summary: string;
  /** The same for programs. */
  facts: object;
  warnings: string[];
}

/** Runs a check of the library's, and turns its complaint about an argument into one about a flag or about the data. */
export function inFlagTerms<T>(input: string, check: () => T): T {
  try {
    return check();
  } catch (cause) {
    if (!(cause instanceof ArgumentError)) throw cause;
    const [name, part] = cause.argument.split(".");
    const naming = (subject: string): string => explainFailure(cause).replace(`\`${cause.argument}\``, () => subject);
    if (name === "path") throw new UsageError(naming("the output"), { cause });
    if (name === "image") throw new CommandError(`${input}: ${naming(part ? `its ${part}` : "it")}`, { cause });
    if (name === "points") throw new CommandError(`${input}: ${explainFailure(cause)}`, { cause });
    throw new UsageError(naming(flagFor(name)), { cause });
  }
}
