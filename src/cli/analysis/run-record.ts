/** What run.json says. Programs read it, so a field may be added, but changing one needs a new format version. */
import type { DeviceInfo } from "../../backends/contract.js";
import type { DType } from "../../dtype.js";
import type { HostImage } from "../../io/host-image.js";
import { VERSION } from "../version.js";
import type { Finding, Timings } from "./analysis.js";

export interface Run {
  readonly name: string;
  readonly channel?: number;
  readonly stack: HostImage;
  readonly finding: Finding;
  /** The steps that came before those of the finding. */
  readonly timings: Timings;
}

/** The fields that all commands have. */
export interface RunRecord {
  readonly formatVersion: 1;
  readonly voxkilnVersion: string;
  readonly command: string;
  readonly input: {
    readonly name: string;
    readonly shape: readonly number[];
    readonly axes: string;
    readonly dtype: DType;
    readonly spacing: readonly number[] | null;
    readonly unit: string | null;
  };
  readonly parameters: { readonly channel: number | null };
  readonly count: number;
  readonly device: Pick<DeviceInfo, "id" | "kind" | "name" | "details">;
  readonly timings: Timings;
}

export function describeRun({ name, channel, stack, finding, timings }: Run, laterTimings: Timings): RunRecord {
  const { shape, axes, dtype, spacing = null, unit = null } = stack;
  const steps = Object.entries({ ...timings, ...finding.timings, ...laterTimings });
  steps.push(["total", steps.reduce((total, [, milliseconds]) => total + milliseconds, 0)]);
  return {
    formatVersion: 1,
    voxkilnVersion: VERSION,
    command: finding.command,
    input: { name, shape, axes, dtype, spacing, unit },
    ...finding.record,
    parameters: { ...finding.record.parameters, channel: channel ?? null },
    count: finding.objects.label.length,
    device: describeDevice(finding.labels.device),
    timings: Object.fromEntries(steps.map(([step, milliseconds]) => [step, Number(milliseconds.toFixed(2))])),
  };
}

export function describeDevice({ id, kind, name, details }: DeviceInfo): RunRecord["device"] {
  return { id, kind, name, details };
}
