// The command on a file of more than 2^31 voxels, from the start of its process to the written result.
import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { hasLatticeObjects } from "../checks/lattice.js";
import { figure } from "../figures.js";
import { CELL, writeLattice } from "../inputs/lattice.js";
import { describeShape, voxelsIn } from "../plan.js";
import { scratchFolder } from "../scratch.js";
import { PROGRAM } from "./command.js";

const SHAPE = [2100, 1024, 1024];
/** As much of it as the CPU device holds at once. */
const DEPTH_IN_MEMORY = 140;
const MEMORY = { flag: "2G", mebibytes: 2048 };
const NUMERIC = "--sigma 1 --min-distance 2 --threshold 300".split(" ");
const REPORT_MEMORY = "data:text/javascript,process.on('exit', () => console.log(process.resourceUsage().maxRSS))";

const files = new Map();

async function latticeFile(device, shape) {
  const key = describeShape(shape);
  if (!files.has(key)) {
    files.set(key, join(scratchFolder(), "lattice.raw"));
    await writeLattice(device, files.get(key), shape);
  }
  return files.get(key);
}

async function runSpots(device, shape, flags) {
  const output = scratchFolder();
  const layout = ["--shape", shape.join(), "--dtype", "uint16"];
  const words = ["spots", await latticeFile(device, shape), ...layout, ...flags, "--device", device.id, "-o", output];
  let lines;
  const timing = await device.time(
    async () => {
      const { stdout } = await promisify(execFile)(process.execPath, [
        "--import",
        REPORT_MEMORY,
        PROGRAM,
        ...words,
        "--json",
      ]);
      lines = stdout.trim().split("\n");
    },
    { repeats: 1, warmups: 0 },
  );
  const [record, residentKibibytes] = lines.map((line) => JSON.parse(line));
  const check = await hasLatticeObjects(output, flags.includes("zarr") ? "labels.ome.zarr" : "labels.tif", shape);
  await rm(output, { recursive: true });
  return { timing, record, check, resident: residentKibibytes / 1024 };
}

const rateOf = (shape, milliseconds) => voxelsIn(shape) / milliseconds / 1000;

/** That run's own total counts, since starting a process would weigh more on a small volume. */
async function shareOfRateInMemory(device, shape, rate) {
  const part = shape.with(0, Math.min(shape[0], DEPTH_IN_MEMORY));
  const { record, check } = await runSpots(device, part, NUMERIC);
  if (record.blocks || !check.passed) throw new Error(`The run in memory was in blocks, or wrong: ${check.detail}`);
  return figure((100 * rate) / rateOf(part, record.timings.total), "% of the rate in memory", { atLeast: 60 });
}

function describeSteps({ blocks, timings }) {
  const steps = Object.entries(timings).map(([step, milliseconds]) => `${step} ${(milliseconds / 1000).toFixed(1)} s`);
  return `${blocks ? `${blocks.count} blocks of ${describeShape(blocks.shape)}` : "in memory"}; ${steps.join(", ")}`;
}

function largeRow({ cube, standardCube, isGpu }, name, flags) {
  const scaled = SHAPE.map((length) => Math.round((length * cube[0]) / standardCube[0]));
  const shape = scaled.with(0, scaled[0] - (scaled[0] % CELL[0]));
  const hasTargets = flags === NUMERIC;
  return {
    name: `large volume, ${name}`,
    async run({ device }) {
      const limit = isGpu ? [] : ["--memory", MEMORY.flag];
      const { timing, record, check, resident } = await runSpots(device, shape, [...flags, ...limit]);
      const rate = rateOf(shape, timing.median);
      const figures = [
        figure(rate, "million voxels a second", { atLeast: isGpu && hasTargets ? 500 : undefined }),
        figure(resident, "MiB resident", { atMost: isGpu ? undefined : MEMORY.mebibytes }),
      ];
      if (hasTargets && !isGpu) figures.push(await shareOfRateInMemory(device, shape, rate));
      return { timing, figures, check, note: `${describeShape(shape)} in ${describeSteps(record)}` };
    },
  };
}

export function largeVolumeRows(plan) {
  return [
    largeRow(plan, "a numeric threshold", NUMERIC),
    largeRow(plan, "the same to OME-Zarr", [...NUMERIC, "--format", "zarr"]),
    largeRow(plan, "no flags", []),
  ];
}
