import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Real files, which are not part of the repository. */
export const SAMPLE_DATA =
  process.env.VOXKILN_SAMPLE_DATA ?? fileURLToPath(new URL("../../../shared/data", import.meta.url));

export const NO_SAMPLE_DATA = "no sample data; VOXKILN_SAMPLE_DATA names its folder";

/** The path of a real stack, or undefined where the samples are absent. */
export function sampleVolume(name) {
  const path = join(SAMPLE_DATA, "volumes", name);
  return existsSync(path) ? path : undefined;
}
