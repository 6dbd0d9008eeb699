// Writes the tables of docs/performance.md and its chart from what `npm run bench -- --json FILE` left.
import { readFileSync, writeFileSync } from "node:fs";
import { chartedRowsOf, drawChart } from "./chart.js";
import { fillSections } from "./tables.js";

const PAGE = new URL("../../docs/performance.md", import.meta.url);
const CHART = new URL("../../docs/images/speed.svg", import.meta.url);

/** By the kind of device. A run may come in several files, of which the later ones count. */
function readRuns(paths) {
  const runs = {};
  for (const path of paths) {
    const { machine, plan, rows } = JSON.parse(readFileSync(path, "utf8"));
    if (plan.cube[0] !== plan.standardCube[0]) throw new Error(`${path} is not of the standard size.`);
    const [kind] = machine.device.match(/^[a-z]+/);
    runs[kind] ??= { machine, plan, rows: new Map() };
    for (const row of rows) if (!row.skipped) runs[kind].rows.set(row.name, row);
  }
  const doubtful = Object.values(runs).flatMap(({ rows }) => [...rows.values()].filter(({ check }) => !check?.passed));
  if (doubtful.length > 0)
    throw new Error(`These did not pass a check: ${doubtful.map(({ name }) => name).join("; ")}`);
  return runs;
}

try {
  const paths = process.argv.slice(2);
  if (paths.length === 0) throw new Error("Usage: node bench/publish/main.js RUN.json...");
  const runs = readRuns(paths);
  const page = fillSections(readFileSync(PAGE, "utf8"), runs);
  const charted = [runs.cuda, runs.cpu];
  if (charted.flatMap(chartedRowsOf).length > 0) writeFileSync(CHART, drawChart(charted));
  writeFileSync(PAGE, page);
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
