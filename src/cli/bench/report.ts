/** What `bench` prints. Programs read the JSON, so a field may be added but not changed. */
import type { MissingDevice } from "../../backends/contract.js";
import type { DType } from "../../dtype.js";
import { type Shape, sizeOf } from "../../shape.js";
import { flagFor } from "../flags.js";
import { type DeviceRecord, describeCount, describeDevice, describeLength } from "../output.js";
import { VERSION } from "../version.js";
import type { Comparison, Row, Times } from "./measure.js";
import type { Part, Subject } from "./subject.js";
import type { TaskName } from "./tasks.js";

/** A row has either a problem, or all that follows it. */
interface RowRecord {
  readonly device: DeviceRecord;
  readonly status: Row["status"];
  readonly problem?: string;
  readonly milliseconds?: Omit<Times, "runs">;
  readonly runs?: number;
  readonly speedUp?: { readonly compute: number; readonly withTransfers: number };
}

interface TaskRecord {
  readonly name: TaskName;
  readonly parameters: object;
  readonly count?: number;
  readonly rows: readonly RowRecord[];
}

export interface BenchReport {
  readonly command: "bench";
  readonly voxkilnVersion: string;
  readonly input: Part & { readonly name: string | null; readonly dtype: DType; readonly wholeShape: Shape };
  readonly tasks: readonly TaskRecord[];
  readonly missing: readonly MissingDevice[];
}

const COLUMNS = ["device", "compute", "speed-up", "upload", "download", "speed-up with both", "first run", "runs"];
const REASONS = {
  memory: "more does not fit in the CPU device's memory",
  "software adapter": "a software adapter is slow; --size overrides that",
};
const LEGEND = [
  "Times are medians after a first run, each until the device is idle. Compute starts and ends",
  "with the volume on the device. The first run is upload, compute and download with the",
  "compiling of kernels. Opening a device, and reading and writing files, are not included.",
];

export function describeBench(
  { path, header }: Subject,
  part: Part,
  comparisons: readonly Comparison[],
  missing: readonly MissingDevice[],
): BenchReport {
  return {
    command: "bench",
    voxkilnVersion: VERSION,
    input: { name: path ?? null, dtype: header.dtype, wholeShape: header.shape, ...part },
    tasks: comparisons.map(({ name, facts, rows, cpuTimes }) => ({
      name,
      ...facts,
      rows: rows.map((row) => describeRow(row, cpuTimes)),
    })),
    missing,
  };
}

function describeRow(row: Row, cpu: Times): RowRecord {
  const device = describeDevice(row.device);
  if (row.status !== "ok") return { ...row, device };
  const { runs, ...milliseconds } = row.times;
  const total = ({ upload, compute, download }: Times): number => upload + compute + download;
  const speedUp = { compute: cpu.compute / row.times.compute, withTransfers: total(cpu) / total(row.times) };
  return { device, status: row.status, milliseconds, runs, speedUp };
}

export function tabulate({ input, tasks, missing }: BenchReport): string[] {
  const rivals = tasks.flatMap(({ rows }) => rows.slice(1));
  const voxels = sizeOf(input.shape);
  return [
    describeInput(input),
    ...tasks[0].rows.map(({ device }) => `${device.id}: ${device.name} (${device.details})`),
    ...tasks.flatMap((task) => ["", describeTask(task), ...tableOf(task.rows)]),
    "",
    ...LEGEND,
    ...(rivals.some(({ status }) => status === "ok")
      ? ["Each time of a GPU is for a result that agrees with the CPU's."]
      : ["", "No GPU was timed.", ...tasks.map((task) => describeRate(task, voxels))]),
    ...missing.map(({ kind, cause, cure }) => `No ${kind} device: ${cause} ${cure}`),
  ];
}

function describeInput({ name, dtype, shape, wholeShape, reducedFor }: BenchReport["input"]): string {
  const [part, whole] = [shape, wholeShape].map((lengths) => lengths.join(" x "));
  const extent = part === whole ? part : name ? `the central ${part} of ${whole}` : `${part} instead of ${whole}`;
  return `${name ?? "A generated stack"}: ${dtype}, ${extent}${reducedFor ? `, since ${REASONS[reducedFor]}` : ""}`;
}

function describeTask({ name, parameters, count }: TaskRecord): string {
  const flags = Object.entries(parameters)
    .filter(([, value]) => value !== undefined)
    .map(([option, value]) =>
      typeof value === "boolean" ? flagFor(value ? option : `no-${option}`) : `${flagFor(option)} ${value}`,
    );
  return `${[name, ...flags].join(" ")}${count === undefined ? "" : `: ${describeCount(count, "object")}`}`;
}

function describeRate({ name, rows: [{ milliseconds }] }: TaskRecord, voxels: number): string {
  const rate = describeLength(voxels / (milliseconds?.compute ?? Number.NaN) / 1000);
  return `On the CPU, ${name} gets through ${rate} million voxels a second.`;
}

function tableOf(rows: readonly RowRecord[]): string[] {
  const lines = [COLUMNS, ...rows.map(cellsOf)];
  const widths = COLUMNS.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
  return lines.map(([id, ...cells], line) => {
    const { status, problem } = rows[line - 1] ?? {};
    const rest = problem ? [`${status}: ${problem}`] : cells.map((cell, place) => cell.padStart(widths[place + 1]));
    return ["", id.padEnd(widths[0]), ...rest].join("  ");
  });
}

function cellsOf({ device, milliseconds, runs, speedUp }: RowRecord): string[] {
  if (!milliseconds || !speedUp) return [device.id];
  const time = (step: keyof typeof milliseconds): string => `${describeLength(milliseconds[step])} ms`;
  const [alone, withTransfers] = [speedUp.compute, speedUp.withTransfers].map((gain) => `${describeLength(gain)}x`);
  return [
    device.id,
    time("compute"),
    alone,
    time("upload"),
    time("download"),
    withTransfers,
    time("firstRun"),
    `${runs}`,
  ];
}
