/** What run.json says. Programs read it, so a field may be added, but changing one needs a new format version. */

import type { DType } from "../../dtype.js";
import type { OpenOptions } from "../../io/image-file.js";
import type { ImageHeader } from "../../io/stored-image.js";
import { type DeviceRecord, describeDevice, roundedTimings } from "../output.js";
import { VERSION } from "../version.js";
import type { Timings } from "./analysis.js";
import type { Result } from "./result-files.js";

/** Enough to open the image again. */
export interface Source {
  /** As it was typed. */
  readonly name: string;
  readonly path?: string;
  readonly open?: OpenOptions;
  readonly channel?: number;
  readonly time?: number;
}

export interface Run {
  readonly source: Source;
  readonly header: ImageHeader;
  readonly result: Result;
}

/** The fields that all commands have. */
export interface RunRecord {
  readonly formatVersion: 1;
  readonly voxkilnVersion: string;
  readonly command: string;
  readonly input: {
    readonly name: string;
    readonly path?: string;
    readonly open?: OpenOptions;
    readonly shape: readonly number[];
    readonly axes: string;
    readonly dtype: DType;
    readonly spacing: readonly number[] | null;
    readonly unit: string | null;
  };
  readonly parameters: { readonly channel: number | null; readonly time: number | null };
  readonly count: number;
  readonly device: DeviceRecord;
  readonly timings: Timings;
}

export function describeRun({ source, header, result }: Run, laterTimings: Timings): RunRecord {
  const { channel = null, time = null, ...file } = source;
  const { shape, axes, dtype, spacing = null, unit = null } = header;
  const steps = { ...result.timings, ...laterTimings };
  const total = Object.values(steps).reduce((sum, milliseconds) => sum + milliseconds, 0);
  return {
    formatVersion: 1,
    voxkilnVersion: VERSION,
    command: result.command,
    input: { ...file, shape, axes, dtype, spacing, unit },
    ...result.record,
    parameters: { ...result.record.parameters, channel, time },
    count: result.objects.label.length,
    device: describeDevice(result.device),
    timings: roundedTimings({ ...steps, total }),
  };
}
