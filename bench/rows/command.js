// What a user waits for: the whole process, from its start to the files.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { readImage, writeImage } from "voxkiln/io";
import { spots } from "voxkiln/workflows";
import { figure } from "../figures.js";
import { copyToHost, moveToHost } from "../host.js";
import { crowdedStack, EMBRYO_PATH, WHY_NO_EMBRYO } from "../inputs/stacks.js";
import { input } from "../inputs/store.js";
import { scratchFolder } from "../scratch.js";
import { SPOTS_OPTIONS } from "./spots.js";

export const PROGRAM = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
const NUCLEI = 16;
const REPEATS = 5;
/** The driver then compiles every kernel, as it does in the very first run on a machine. */
const WITHOUT_DRIVER_CACHE = { CUDA_CACHE_DISABLE: "1" };

/** Each run writes a folder of its own. */
async function timeCommand(device, path, { repeats, warmups, env }) {
  const { sigma, minDistance } = SPOTS_OPTIONS;
  const flags = ["--sigma", sigma, "--min-distance", minDistance, "--device", device.id, "--json"].map(String);
  const folder = scratchFolder();
  const outputs = [];
  const run = () => {
    outputs.push(join(folder, `out-${outputs.length}`));
    const args = [PROGRAM, "spots", path, "-o", outputs.at(-1), ...flags];
    return promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env } });
  };
  return { timing: await device.time(run, { repeats, warmups }), outputs, folder };
}

async function countObjects(output) {
  const lines = (await readFile(join(output, "objects.csv"), "utf8")).trim().split("\n");
  return lines.length - 1;
}

async function runOnEmbryo({ device, plan }) {
  const options = { repeats: REPEATS, warmups: 0, env: WITHOUT_DRIVER_CACHE };
  const { timing, outputs } = await timeCommand(device, EMBRYO_PATH, options);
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

async function runOnCube({ device, plan }, { image }) {
  const path = join(scratchFolder(), "stack.tif");
  await writeImage(path, await copyToHost(image));
  const { timing, outputs, folder } = await timeCommand(device, path, { repeats: REPEATS, warmups: 1 });
  const [rows, written] = [await countObjects(outputs.at(-1)), await readImage(join(outputs.at(-1), "labels.tif"))];
  rmSync(folder, { recursive: true });
  const figures = [figure(timing.median / 1000, "s", { atMost: plan.pick({ cuda: 1.5 }) })];
  if (device.kind === "cuda") {
    const first = await timeCommand(device, path, { repeats: 1, warmups: 0, env: WITHOUT_DRIVER_CACHE });
    figures.push(figure(first.timing.median / 1000, "s without the driver's cache"));
  }
  const { labels, count } = await moveToHost(await spots(image, SPOTS_OPTIONS));
  const isSame = written.data.length === labels.data.length && written.data.every((id, i) => id === labels.data[i]);
  const detail = `against the job in memory: ${rows} rows of ${count}, and ${isSame ? "the same" : "other"} labels`;
  return { timing, figures, check: { passed: isSame && rows === count, detail } };
}

export function commandRows({ cube }) {
  return [
    { name: "command, spots on the embryo", skipped: WHY_NO_EMBRYO, run: runOnEmbryo },
    { name: "command, spots on the cube", inputs: { image: input(crowdedStack, cube) }, run: runOnCube },
  ];
}
