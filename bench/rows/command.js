// What a user waits for: the whole process, from its start to the files, with no compiled kernels to reuse.
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { figure } from "../figures.js";
import { EMBRYO_PATH, WHY_NO_EMBRYO } from "../inputs/stacks.js";
import { scratchFolder } from "../scratch.js";
import { SPOTS_OPTIONS } from "./spots.js";

export const PROGRAM = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const NUCLEI = 16;
const REPEATS = 3;

async function runEmbryo(device, output) {
  const { sigma, minDistance } = SPOTS_OPTIONS;
  const flags = ["--sigma", sigma, "--min-distance", minDistance, "-o", output, "--device", device.id, "--json"];
  const env = { ...process.env, CUDA_CACHE_DISABLE: "1" };
  await promisify(execFile)(process.execPath, [PROGRAM, "spots", EMBRYO_PATH, ...flags.map(String)], { env });
}

async function countObjects(output) {
  const lines = (await readFile(join(output, "objects.csv"), "utf8")).trim().split("\n");
  return lines.length - 1;
}

async function run({ device, plan }) {
  const folder = scratchFolder();
  const outputs = Array.from({ length: REPEATS }, (_, repeat) => join(folder, `out-${repeat}`));
  const unused = [...outputs];
  const timing = await device.time(() => runEmbryo(device, unused.pop()), { repeats: REPEATS, warmups: 0 });
  const counts = await Promise.all(outputs.map(countObjects));
  return {
    timing,
    figures: [figure(timing.median / 1000, "s", { atMost: plan.isGpu ? 4 : 1.5 })],
    check: {
      passed: counts.every((count) => count === NUCLEI),
      detail: `objects.csv has ${counts.join(", ")} rows (there are ${NUCLEI} nuclei)`,
    },
  };
}

export function commandRows() {
  return [{ name: "command, spots on the embryo", skipped: WHY_NO_EMBRYO, run }];
}
