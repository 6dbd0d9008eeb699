/** What the commands that turn images into result folders have to provide. */

import type { NDArray } from "../../array/ndarray.js";
import type { Outcome } from "../../blocks/jobs/outcome.js";
import type { Setting } from "../../blocks/run/setting.js";
import type { Picture } from "../../blocks/steps/descriptions.js";
import type { RegionTable } from "../../image/regions/columns.js";
import type { ImageCompression } from "../../io/image-format.js";
import type { ImageHeader } from "../../io/stored-image.js";
import type { CommonFlags } from "../flags.js";
import type { ImageFlags } from "../image-flags.js";
import type { QueueFlags } from "../queue-flags.js";
import type { InputChoice } from "../read-input.js";

/** Milliseconds by step. */
export type Timings = Readonly<Record<string, number>>;

/** How the labels are written. */
export interface LabelFlags {
  format?: "tiff" | "zarr";
  compression?: ImageCompression;
}

export interface AnalysisFlags extends CommonFlags, ImageFlags, InputChoice, LabelFlags, QueueFlags {
  output: string;
  memory?: number;
  sigma?: number | readonly number[];
  minSize?: number;
  maxSize?: number;
}

/** What a command has to say, wherever its labels are. */
export interface Report {
  readonly command: string;
  readonly objects: RegionTable;
  /** The command's own fields of run.json. */
  readonly record: { readonly parameters: object; readonly [field: string]: unknown };
  /** A line for the user on what was chosen for them. */
  readonly remark?: string;
  /** Further files by name, each with a function that writes it. */
  readonly extras?: Readonly<Record<string, (path: string) => Promise<void>>>;
}

export interface Finding extends Report {
  readonly labels: NDArray<"int32">;
  readonly timings: Timings;
  /** What the preview shows under the outlines. */
  readonly backdrop: NDArray;
  readonly showsSlices?: boolean;
}

export interface Analysis {
  readonly stages: readonly string[];
  /** The names that its further files can have. */
  readonly extraFiles: readonly string[];
  /** What it takes on the device beside its input, for a usual image and for the worst. */
  readonly bytesPerVoxel: { readonly usual: number; readonly most: number };
  /** Refuses an image by its header, before it is read. */
  check(path: string, header: ImageHeader): void;
  run(image: NDArray, header: ImageHeader, onProgress: (stage: string) => void): Promise<Finding>;
  runInBlocks(setting: Setting, views: Picture["views"]): Promise<{ report: Report; outcome: Outcome }>;
}
