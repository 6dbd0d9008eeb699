// Reading point files that are in the system's cache. No device takes part.
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { readPoints, writePoints } from "voxkiln/io";
import { isEqual } from "../checks/arrays.js";
import { withPeer } from "../compare.js";
import { figure } from "../figures.js";
import { scratchFolder } from "../scratch.js";

const MAP_ORIGIN = [4684683, 512345, 250];

/** Irrational steps fill the range evenly, and with all digits in use. */
const spread = (Class, length, scale) => new Class(length).map((_, at) => scale((at * Math.SQRT2) % 1, at));

function coloured(count, positions) {
  const channel = (name, shift) => [name, spread(Uint8Array, count, (share) => 256 * share + 85 * shift)];
  return { positions, attributes: Object.fromEntries(["red", "green", "blue"].map(channel)) };
}

const scan = (count) =>
  coloured(
    count,
    spread(Float32Array, 3 * count, (share) => 2 * share - 1),
  );

function survey(count) {
  const toMillimetre = (share, at) => Math.round(1000 * (MAP_ORIGIN[at % 3] + 500 * share)) / 1000;
  return coloured(count, spread(Float64Array, 3 * count, toMillimetre));
}

const doubles = (count) => ({ positions: spread(Float64Array, 3 * count, (share) => 2 * share - 1) });

function readingRow(name, { file, encoding, cloud, count, task, atLeast }) {
  return {
    name: `read points, ${name}`,
    async run(bench) {
      const path = join(scratchFolder(), file);
      await writePoints(path, cloud(count), { encoding });
      const ours = await bench.stopwatch.measure(async () => {
        const { positions, count } = await readPoints(path);
        return { data: positions, shape: [count, 3] };
      });
      const row = await withPeer(bench, ours, { task, args: { path }, check: isEqual });
      await rm(path);
      const rate = figure(count / ours.timing.median / 1000, "million points/s", { atLeast });
      return { ...row, figures: [rate, ...row.figures] };
    },
  };
}

export function pointFileRows() {
  return Object.entries({
    "binary PLY": { file: "scan.ply", cloud: scan, count: 5e6, task: "read_ply", atLeast: 10 },
    "ASCII PLY": { file: "scan.ply", encoding: "ascii", cloud: scan, count: 5e5, task: "read_ply", atLeast: 1 },
    "XYZ in millimetres": { file: "survey.xyz", cloud: survey, count: 1e6, task: "read_text", atLeast: 1 },
    "XYZ with 17 digits": { file: "doubles.xyz", cloud: doubles, count: 1e6, task: "read_text", atLeast: 1 },
    LAS: { file: "survey.las", cloud: survey, count: 2e6, task: "read_las" },
  }).map(([name, settings]) => readingRow(name, settings));
}
