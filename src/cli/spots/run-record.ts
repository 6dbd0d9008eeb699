/** What run.json says. Programs read it, so a field may be added, but changing one needs a new format version. */
import type { DeviceInfo } from "../../backends/contract.js";
import type { DType } from "../../dtype.js";
import type { HostImage } from "../../io/host-image.js";
import type { NoiseFloor } from "../../workflows/spots/noise-floor.js";
import {
  DEFAULT_MIN_DISTANCE,
  DEFAULT_SIGMA,
  type SpotsOptions,
  type SpotsResult,
} from "../../workflows/spots/spots.js";
import { VERSION } from "../version.js";

export interface Parameters extends Pick<SpotsOptions, "sigma" | "minDistance" | "threshold"> {
  channel?: number;
}

/** Milliseconds by step. */
type Timings = Readonly<Record<string, number>>;

export interface Run {
  readonly name: string;
  readonly stack: HostImage;
  readonly parameters: Parameters;
  readonly result: SpotsResult;
  /** The steps that came before those in `result`. */
  readonly timings: Timings;
}

export interface RunRecord {
  readonly formatVersion: 1;
  readonly voxkilnVersion: string;
  readonly input: {
    readonly name: string;
    readonly shape: readonly number[];
    readonly axes: string;
    readonly dtype: DType;
    readonly spacing: readonly number[] | null;
    readonly unit: string | null;
  };
  readonly parameters: Required<Omit<Parameters, "channel">> & { readonly channel: number | null };
  readonly threshold: number | null;
  readonly noiseFloor: NoiseFloor | null;
  readonly count: number;
  readonly device: Pick<DeviceInfo, "id" | "kind" | "name" | "details">;
  readonly timings: Timings;
}

export function describeRun({ name, stack, parameters, result, timings }: Run, laterTimings: Timings): RunRecord {
  const { shape, axes, dtype, spacing = null, unit = null } = stack;
  const { sigma = DEFAULT_SIGMA, minDistance = DEFAULT_MIN_DISTANCE, threshold = "auto", channel = null } = parameters;
  const steps = Object.entries({ ...timings, ...result.timings, ...laterTimings });
  steps.push(["total", steps.reduce((total, [, milliseconds]) => total + milliseconds, 0)]);
  return {
    formatVersion: 1,
    voxkilnVersion: VERSION,
    input: { name, shape, axes, dtype, spacing, unit },
    parameters: { sigma, minDistance, threshold, channel },
    threshold: Number.isNaN(result.threshold) ? null : result.threshold,
    noiseFloor: result.noiseFloor ?? null,
    count: result.count,
    device: describeDevice(result.labels.device),
    timings: Object.fromEntries(steps.map(([step, milliseconds]) => [step, Number(milliseconds.toFixed(2))])),
  };
}

export function describeDevice({ id, kind, name, details }: DeviceInfo): RunRecord["device"] {
  return { id, kind, name, details };
}
