// The generated parts of a page. Each follows a comment that says what it holds, up to `<!-- end -->`.
import { isSpeedUp } from "../figures.js";
import { describeCeilings, formatNumber } from "../report.js";

const SECTION = /^(<!-- (machine|table) of (\w+)(?:: (.+))? -->)\n[\s\S]*?^<!-- end -->/gm;
/** These repeat another column. */
const REPEATED_UNITS = ["ms", "s", "ms on CUDA"];

/** Below this, a floor says nothing: the cost of the call is all. */
const LEAST_FLOOR_MILLISECONDS = 0.001;

const spell = (value) => (value === undefined ? "" : formatNumber(value).replace(/\B(?=(\d{3})+$)(?<!\.\d+)/g, ","));
export const spellName = (name) =>
  name
    .replace(/^(linalg|fft|points), /, "")
    .replaceAll("^2", "²")
    .replaceAll("^3", "³");

function describeMachine({ machine: { device, host, versions, ceilings } }) {
  const software = Object.entries(versions).map((entry) => entry.join(" "));
  const lines = [`Device: ${device}`, `Host: ${host}`, `Versions: ${software.join(", ")}`];
  return [...lines, `Ceilings: ${describeCeilings(ceilings)}`].map((line) => `- ${line}`).join("\n");
}

function cellsOf({ name, timing, floor, peer, figures = [] }) {
  const speedUp = figures.find(isSpeedUp);
  const others = figures.filter((one) => one !== speedUp && !REPEATED_UNITS.includes(one.unit));
  const isPerVoxel = speedUp?.unit.endsWith("per voxel");
  return {
    Work: spellName(name),
    Floor: floor?.milliseconds >= LEAST_FLOOR_MILLISECONDS ? spell(floor.milliseconds) : "",
    voxkiln: spell(timing.median),
    Peer: peer ? `${peer.name}${isPerVoxel ? " †" : ""}` : "",
    "Its time": spell(peer?.timing.median),
    "Speed-up": spell(speedUp?.value),
    Also: others.map(({ value, unit }) => `${spell(value)} ${spellName(unit)}`).join("; "),
  };
}

function formatTable(records) {
  const heads = Object.keys(records[0]).filter((head) => records.some((record) => record[head] !== ""));
  const isText = (head) => ["Work", "Peer", "Also"].includes(head);
  const line = (cells) => `| ${cells.join(" | ")} |`;
  const rule = heads.map((head) => (isText(head) ? "---" : "--:"));
  return [heads, rule, ...records.map((record) => heads.map((head) => record[head]))].map(line).join("\n");
}

/** The first cell of each row, below the heads and the rule. */
const workIn = (table) => [...table.matchAll(/^\| (.+?) *\|/gm)].slice(2).map(([, name]) => name);
const hardwareIn = (description) => description.match(/^- (Device|Host): .*/gm)?.join();

/**
 * A table has the rows whose names start with one of the words in its comment. One that the runs have nothing for stays
 * as it is. Each row must be in some table, except those of WebGPU, of which the page shows a selection.
 */
export function fillSections(page, runs) {
  const shown = new Set();
  const [kindsWithKeptTables, kindsOnOtherHardware] = [new Set(), new Set()];
  const machineOf = (kind, before) => {
    const description = describeMachine(runs[kind]);
    if (hardwareIn(description) !== hardwareIn(before)) kindsOnOtherHardware.add(kind);
    return description;
  };
  const tableOf = (kind, starts, before) => {
    const rows = starts.flatMap((start) => [...runs[kind].rows.values()].filter(({ name }) => name.startsWith(start)));
    if (rows.length === 0) {
      kindsWithKeptTables.add(kind);
      return undefined;
    }
    const lost = workIn(before).filter((work) => !rows.some(({ name }) => spellName(name) === work));
    if (lost.length > 0)
      throw new Error(`The run on ${kind} lacks ${lost.join("; ")}. Run these too, or delete them from the page.`);
    const unmatched = starts.find((start) => !rows.some(({ name }) => name.startsWith(start)));
    if (unmatched) throw new Error(`The run on ${kind} has no row that starts with "${unmatched}".`);
    for (const row of rows) shown.add(row);
    return formatTable(rows.map(cellsOf));
  };
  const filled = page.replace(SECTION, (section, comment, what, kind, starts) => {
    if (!runs[kind]) return section;
    const body = what === "machine" ? machineOf(kind, section) : tableOf(kind, starts.split("; "), section);
    return body ? `${comment}\n\n${body}\n\n<!-- end -->` : section;
  });
  const mixed = [...kindsWithKeptTables].find((kind) => kindsOnOtherHardware.has(kind));
  if (mixed)
    throw new Error(`The run on ${mixed} is from other hardware than the page's, so it must fill every table.`);
  const left = [runs.cuda, runs.cpu].flatMap((run) => [...(run?.rows.values() ?? [])]).filter((row) => !shown.has(row));
  if (left.length > 0) throw new Error(`No table shows ${left.map(({ name }) => name).join("; ")}`);
  return filled;
}
