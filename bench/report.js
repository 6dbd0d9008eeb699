// Results as text.
import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { describeShape } from "./plan.js";

const MOST_KERNELS_SHOWN = 10;

export const formatNumber = (value) => String(value >= 1000 ? Math.round(value) : Number(value.toPrecision(3)));
const formatFigure = ({ value, unit }) => `${formatNumber(value)} ${unit}`;
const formatMedian = (timing) => (timing ? formatNumber(timing.median) : "");
const verdictOf = ({ met }) => (met === undefined ? "" : met ? "met" : "MISSED");

function formatTiming({ median, min, max, samples }) {
  const spread =
    samples.length === 1 ? "one run" : `${formatNumber(min)} to ${formatNumber(max)}, ${samples.length} runs`;
  return `${formatNumber(median)} ms (${spread})`;
}

function statusOf({ skipped, check }) {
  if (skipped) return "skipped";
  if (!check) return "unchecked";
  return check.passed ? "ok" : "FAILED";
}

export function describeMachine({ device, peer, ceilings }) {
  const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
  return {
    device: `${device.id}, ${device.name} (${device.details})`,
    host: `${cpus()[0]?.model}, ${availableParallelism()} cores, ${process.platform} ${process.arch}`,
    versions: { voxkiln: version, Node: process.versions.node, ...peer?.versions },
    ceilings,
  };
}

export function describeCeilings({ bytes, multiplyAdds }) {
  return `${formatNumber(bytes / 1e6)} GB/s, ${formatNumber(multiplyAdds / 1e6)} billion multiply-adds a second`;
}

export function formatHeader({ device, host, versions, ceilings }, { cube, standardCube }) {
  const caveat = cube[0] === standardCube[0] ? "" : ` (the targets are meant for ${describeShape(standardCube)})`;
  const software = Object.entries(versions).map((entry) => entry.join(" "));
  return [
    `Device:   ${device}`,
    `Host:     ${host}`,
    `Versions: ${software.join(", ")}`,
    `Ceilings: ${describeCeilings(ceilings)}`,
    `Cube:     ${describeShape(cube)}${caveat}`,
  ].join("\n");
}

export function formatRow(row) {
  const { name, timing, floor, peer, figures = [], kernels = [], check, note, skipped } = row;
  if (skipped) return `${name}: skipped, ${skipped}`;
  const summary = [
    timing && formatTiming(timing),
    floor && `floor ${formatNumber(floor.milliseconds)} ms by ${floor.bound}`,
    peer && `${peer.name} ${formatTiming(peer.timing)}`,
    ...figures.map(formatFigure),
  ];
  const lines = [
    `${name}: ${summary.filter(Boolean).join("; ")}`,
    check ? `${statusOf(row)}: ${check.detail}` : statusOf(row),
    note,
    ...kernels.slice(0, MOST_KERNELS_SHOWN).map(formatKernel),
  ];
  return lines.filter(Boolean).join("\n  ");
}

function formatKernel({ name, launches, milliseconds }) {
  return `${milliseconds.toFixed(3).padStart(10)} ms  ${name} x${launches}`;
}

function tableLines(row) {
  const [first, ...others] = (row.figures ?? []).map((one) => [formatFigure(one), one.target ?? "", verdictOf(one)]);
  const name = row.note ? `${row.name} *` : row.name;
  const floor = row.floor ? formatNumber(row.floor.milliseconds) : "";
  const times = [formatMedian(row.timing), floor, row.peer?.name ?? "", formatMedian(row.peer?.timing)];
  const lead = [name, statusOf(row), ...times];
  return [[...lead, ...(first ?? [])], ...others.map((cells) => [...lead.map(() => ""), ...cells])];
}

export function formatTable(rows) {
  const heads = ["Row", "Check", "Median ms", "Floor ms", "Peer", "Peer ms", "Result", "Target", ""];
  const lines = [heads, ...rows.flatMap(tableLines)];
  const widths = heads.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  const pad = (cell, column) => cell[heads[column].endsWith(" ms") ? "padStart" : "padEnd"](widths[column]);
  const notes = rows.filter(({ note }) => note).map(({ name, note }) => `* ${name}: ${note}`);
  return [...lines.map((cells) => cells.map(pad).join("  ").trimEnd()), "", ...notes].join("\n").trimEnd();
}
