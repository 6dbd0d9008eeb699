/** What the commands that turn images into result folders have to provide. */
import type { NDArray } from "../../array/ndarray.js";
import type { RegionTable } from "../../image/regions/columns.js";
import type { HostImage } from "../../io/host-image.js";
import type { ImageHeader } from "../../io/stored-image.js";
import type { CommonFlags } from "../flags.js";
import type { ImageFlags } from "../image-flags.js";
import type { InputChoice } from "../read-input.js";

/** Milliseconds by step. */
export type Timings = Readonly<Record<string, number>>;

export interface AnalysisFlags extends CommonFlags, ImageFlags, InputChoice {
  output: string;
  sigma?: number | readonly number[];
  minSize?: number;
  maxSize?: number;
}

export interface Finding {
  readonly command: string;
  readonly labels: NDArray<"int32">;
  readonly objects: RegionTable;
  readonly timings: Timings;
  /** The command's own fields of run.json. */
  readonly record: { readonly parameters: object; readonly [field: string]: unknown };
  /** A line for the user on what was chosen for them. */
  readonly remark?: string;
  /** What the preview shows under the outlines. */
  readonly backdrop: NDArray;
  readonly showsSlices?: boolean;
  /** Further files by name, each with a function that writes it. */
  readonly extras?: Readonly<Record<string, (path: string) => Promise<void>>>;
}

export interface Analysis {
  readonly stages: readonly string[];
  /** The names that its further files can have. */
  readonly extraFiles: readonly string[];
  /** Refuses an image by its header, before it is read. */
  check(path: string, header: ImageHeader): void;
  run(image: NDArray, stack: HostImage, onProgress: (stage: string) => void): Promise<Finding>;
}
