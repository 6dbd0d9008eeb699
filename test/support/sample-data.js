import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder =
  process.env.VOXKILN_SAMPLE_DATA ?? fileURLToPath(new URL("../../../shared/data/volumes", import.meta.url));

/** The path of a real stack, or undefined where the samples, which are not part of the repository, are absent. */
export function sampleVolume(name) {
  const path = join(folder, name);
  return existsSync(path) ? path : undefined;
}
