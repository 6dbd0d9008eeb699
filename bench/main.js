// Times voxkiln and its peers in one run on the same data, and checks that their results agree.
import { writeFile } from "node:fs/promises";
import { openDevice } from "voxkiln";
import { floorOf, measureCeilings } from "./floor.js";
import { InputStore } from "./inputs/store.js";
import { parseOptions } from "./options.js";
import { Peer } from "./peer/peer.js";
import { planFor } from "./plan.js";
import { describeMachine, formatHeader, formatRow, formatTable } from "./report.js";
import { arrayRows } from "./rows/arrays.js";
import { blockRows } from "./rows/blocks.js";
import { commandRows } from "./rows/command.js";
import { copyRows } from "./rows/copies.js";
import { distanceRows } from "./rows/distance.js";
import { fftRows } from "./rows/fft.js";
import { gaussianRows } from "./rows/gaussian.js";
import { imageFileRows } from "./rows/image-files.js";
import { kernelRows } from "./rows/kernels.js";
import { labelRows } from "./rows/label.js";
import { largeVolumeRows } from "./rows/large-volume.js";
import { linalgRows } from "./rows/linalg.js";
import { linearRows } from "./rows/linear.js";
import { meshRows } from "./rows/meshes.js";
import { peakRows } from "./rows/peaks.js";
import { pointFileRows } from "./rows/point-files.js";
import { pointRows } from "./rows/points.js";
import { rankRows } from "./rows/rank.js";
import { regionRows } from "./rows/regions.js";
import { spotsRows } from "./rows/spots.js";
import { viewerRows } from "./rows/viewer.js";
import { hardWatershedRows, watershedRows } from "./rows/watershed.js";
import { Stopwatch } from "./stopwatch.js";

/** Rows whose time is the host's alone. */
const onHostOnly = (list) => (plan) =>
  list(plan).map((row) => (plan.isGpu ? { ...row, skipped: "it times the host: run it with --device cpu" } : row));

/**
 * Each gives, for a plan, rows of { name, inputs, run, skipped }. `run(bench, inputs)` resolves with `timing` and any
 * of `peer`, `demand`, `figures`, `check` and `note`. `skipped` is the reason why the row cannot run. The slowest come last.
 */
const ROW_LISTS = [
  copyRows,
  onHostOnly(imageFileRows),
  onHostOnly(pointFileRows),
  arrayRows,
  kernelRows,
  gaussianRows,
  distanceRows,
  rankRows,
  linearRows,
  fftRows,
  peakRows,
  labelRows,
  regionRows,
  watershedRows,
  meshRows,
  pointRows,
  linalgRows,
  spotsRows,
  commandRows,
  onHostOnly(viewerRows),
  blockRows,
  hardWatershedRows,
  largeVolumeRows,
];

function selectRows(plan, parts) {
  const rows = ROW_LISTS.flatMap((list) => list(plan));
  const stray = parts?.find((part) => !rows.some(({ name }) => name.includes(part)));
  if (stray) throw new Error(`No row matches "${stray}". The rows are:\n${rows.map(({ name }) => name).join("\n")}`);
  return rows.filter(({ name }) => !parts || parts.some((part) => name.includes(part)));
}

/** A row that throws counts as a failed check, and the rest still run. */
async function runRow({ name, inputs, run, skipped }, bench, store) {
  if (skipped) return { name, skipped };
  const start = performance.now();
  let outcome;
  try {
    outcome = await run(bench, await store.get(inputs));
  } catch (error) {
    outcome = { check: { passed: false, detail: error.message } };
  }
  const floor = outcome.demand && floorOf(outcome.demand, bench.ceilings);
  return { name, ...outcome, floor, wallSeconds: (performance.now() - start) / 1000 };
}

async function main(options) {
  const device = await openDevice(options.device);
  const plan = planFor(device, options.size);
  const waiting = selectRows(plan, options.only);
  const peer = options.peers ? await Peer.start(device, plan) : undefined;
  const bench = { device, plan, peer, stopwatch: new Stopwatch(device, options) };
  bench.ceilings = await measureCeilings(bench);
  const store = new InputStore(device);
  const machine = describeMachine(bench);
  console.log(`${formatHeader(machine, plan)}\n`);

  const rows = [];
  while (waiting.length > 0) {
    rows.push(await runRow(waiting.shift(), bench, store));
    store.keepOnly(waiting.map(({ inputs }) => inputs));
    peer?.forgetDisposed();
    console.log(formatRow(rows.at(-1)));
    // After each row, so that a run that is cut short leaves what it had.
    if (options.json) await writeFile(options.json, `${JSON.stringify({ machine, plan, rows }, null, 2)}\n`);
  }
  peer?.stop();
  console.log(`\n${formatHeader(machine, plan)}\n\n${formatTable(rows)}`);
  if (rows.some(({ check }) => check && !check.passed)) process.exitCode = 1;
}

// Through `exit`, whose listeners stop the peer and remove the temporary files.
process.on("SIGINT", () => process.exit(130));
process.on("SIGTERM", () => process.exit(143));
await main(parseOptions()).catch((error) => {
  console.error(error.message);
  process.exit(1);
});
