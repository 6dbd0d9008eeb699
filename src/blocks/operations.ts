/** The functions that look at a whole volume. Each gives what its namesake gives for the volume in memory. */

import { POSITIVE, requireNumber, requireOptions, requirePerAxis } from "../array/arguments.js";
import type { HostArray } from "../array/host-data.js";
import { isInexact, itemSize, type TypedArray } from "../dtype.js";
import { ArgumentError } from "../errors.js";
import { requireConnectivity } from "../image/connectivity.js";
import type { LabelOptions } from "../image/label/label.js";
import { thresholdOf } from "../image/peaks/candidates.js";
import { checkSettings, type PeakOptions } from "../image/peaks/peak-local-max.js";
import { type RegionTable, tabulate } from "../image/regions/columns.js";
import { checkProperties, type RegionOptions } from "../image/regions/region-props.js";
import { WHOLE } from "../image/rules.js";
import { lacksFiniteVoxels, type OtsuOptions, otsuOfCounts, requireBins } from "../image/threshold-otsu.js";
import { coordinatesOf, describeShape, sameShape, sizeOf } from "../shape.js";
import type { ParticlesOptions } from "../workflows/particles/options.js";
import type { ParticlesResult } from "../workflows/particles/particles.js";
import type { SpotsOptions } from "../workflows/spots/options.js";
import type { SpotsResult } from "../workflows/spots/spots.js";
import { particlesInBlocks } from "./jobs/particles.js";
import { spotsInBlocks } from "./jobs/spots.js";
import { rangeOf, surveyInBlocks } from "./jobs/survey.js";
import type { Uncertainty } from "./jobs/uncertainty.js";
import { FoundLabels } from "./labels/found.js";
import { findObjects, paintWith } from "./objects/merge.js";
import { joined, orderOf } from "./objects/order.js";
import { BLOCK_OPTIONS, type BlockOptions, type Needs, resourcesFor } from "./plan/options.js";
import { Run } from "./run/run.js";
import type { Setting } from "./run/setting.js";
import { finiteLevel } from "./steps/descriptions.js";
import { objectNeeds } from "./steps/objects.js";
import { peakNeeds } from "./steps/peaks.js";
import { requireVolume, type Volume } from "./volume/volume.js";

const INPUT = { type: "input" } as const;

interface Demands {
  readonly leastRank?: number;
  readonly integer?: boolean;
}

async function settingFor(
  operation: string,
  volume: Volume,
  options: BlockOptions,
  { leastRank = 1, integer }: Demands = {},
): Promise<Setting> {
  const { shape, dtype } = requireVolume(operation, "volume", volume);
  const refusal = (expected: string, received: string): ArgumentError =>
    new ArgumentError(operation, { argument: "volume", expected, received });
  if (shape.length < leastRank || sizeOf(shape) === 0)
    throw refusal(`of ${leastRank} to 3 axes, and not empty`, `of shape ${describeShape(shape)}`);
  if (integer && isInexact(dtype)) throw refusal("of bools or integers", dtype);
  return { ...(await resourcesFor(operation, volume, options)), input: volume };
}

function withRun<Result>(setting: Setting, needs: Needs, work: (run: Run) => Promise<Result>): Promise<Result> {
  return Run.lead(setting, { parameters: null, choose: async () => undefined, needsOf: () => needs }, work);
}

function inPassing<Result>(setting: Setting, needs: Needs, work: (run: Run) => Promise<Result>): Promise<Result> {
  return withRun(setting, needs, (run) => work(run).finally(() => run.remove()));
}

/** Otsu's threshold, from one histogram of all blocks. */
export async function thresholdOtsu(volume: Volume, options: OtsuOptions & BlockOptions = {}): Promise<number> {
  requireOptions("thresholdOtsu", options, ["nbins", ...BLOCK_OPTIONS]);
  const [setting, nbins] = [await settingFor("thresholdOtsu", volume, options), requireBins(options)];
  return await inPassing(setting, { halo: volume.shape.map(() => 0), bytes: 1 }, async (run) => {
    const survey = surveyInBlocks(run, INPUT);
    const range = await survey.range();
    if (!range) throw lacksFiniteVoxels(sizeOf(volume.shape));
    return otsuOfCounts(await survey.levels(range, nbins), volume.dtype, range);
  });
}

const PEAK_OPTIONS = [
  "minDistance",
  "thresholdAbs",
  "thresholdRel",
  "excludeBorder",
  "numPeaks",
  "pNorm",
  "spacing",
  "onePerPlateau",
] as const;

/** The coordinates of the local maxima, the highest first, as host data of shape `[count, ndim]`. */
export async function peakLocalMax(
  volume: Volume,
  options: Pick<PeakOptions, (typeof PEAK_OPTIONS)[number]> & BlockOptions = {},
): Promise<HostArray<"int32">> {
  requireOptions("peakLocalMax", options, [...PEAK_OPTIONS, ...BLOCK_OPTIONS]);
  const setting = await settingFor("peakLocalMax", volume, options);
  const { shape, dtype } = volume;
  const search = checkSettings(options, shape.length);
  const { minDistance, spacing, border, onePerPlateau, numPeaks } = search;
  const places = await inPassing(setting, peakNeeds(search, shape.length), async (run) => {
    const range = await rangeOf(run, INPUT, false);
    // A flat image has no peaks, unless each voxel is its own window.
    if (!range || (range.least === range.greatest && minDistance > 0 && sizeOf(shape) > 1)) return [];
    const thresholdAbs = finiteLevel(Number(thresholdOf(range, dtype, search)));
    const pNorm = Number.isFinite(search.pNorm) ? search.pNorm : undefined;
    const step = await run.perform("peaks", {
      kind: "peaks",
      thresholdAbs,
      minDistance,
      spacing,
      border,
      pNorm,
      onePerPlateau,
    });
    const found: [Float64Array, TypedArray][] = [];
    for await (const lists of run.records(step, (record) =>
      Promise.all([record.read<Float64Array>("keys"), record.read("heights")]),
    ))
      found.push(lists);
    const keys = joined(found.map(([own]) => own));
    const order = await orderOf(run.device, keys, joined(found.map(([, heights]) => heights)));
    return Float64Array.from(order.subarray(0, Math.min(numPeaks, order.length)), (peak) => keys[peak]);
  });
  const data = new Int32Array(places.length * shape.length);
  for (const [peak, place] of places.entries()) data.set(coordinatesOf(place, shape), peak * shape.length);
  return { data, shape: [places.length, shape.length], dtype: "int32" };
}

/** Numbers the connected regions. The labels wait in the system's temporary folder, compressed, until they are closed. */
export async function label(
  volume: Volume,
  options: LabelOptions & BlockOptions = {},
): Promise<{
  /** int32, with 0 for the background. */
  labels: Volume;
  /** How many regions there are. */
  count: number;
}> {
  requireOptions("label", options, ["connectivity", "background", ...BLOCK_OPTIONS]);
  const setting = await settingFor("label", volume, options, { integer: true });
  const ndim = volume.shape.length;
  const connectivity = requireConnectivity("label", options.connectivity ?? ndim, ndim);
  const background = requireNumber("label", "background", options.background ?? 0, WHOLE);
  const method = { type: "connected", field: INPUT, connectivity, background } as const;
  return await withRun(setting, objectNeeds(method, ndim), async (run) => {
    const merged = await findObjects(run, "label", { kind: "objects", method, properties: [], keepsRuns: true });
    const painted = await paintWith(
      run,
      merged,
      "all",
      merged.keys.map((_, row) => row + 1),
    );
    return { labels: new FoundLabels(run, painted).asVolume(), count: merged.keys.length };
  });
}

/** Measures the regions of a volume of labels, also those that span many blocks. `spacing` is 1 unless given. */
export async function regionProps(
  labels: Volume,
  options: Omit<RegionOptions, "intensity"> & {
    /** A volume of the labels' shape, for the intensity columns and the weighted centroid. */
    intensity?: Volume;
  } & BlockOptions = {},
): Promise<RegionTable> {
  const operation = "regionProps";
  requireOptions(operation, options, ["intensity", "spacing", "properties", ...BLOCK_OPTIONS]);
  const setting = await settingFor(operation, labels, options, { integer: true });
  const { shape } = labels;
  const intensity =
    options.intensity === undefined ? undefined : requireVolume(operation, "intensity", options.intensity);
  if (intensity && !sameShape(intensity.shape, shape)) {
    const problem = {
      expected: `of shape ${describeShape(shape)}`,
      received: `of shape ${describeShape(intensity.shape)}`,
    };
    throw new ArgumentError(operation, { argument: "intensity", ...problem });
  }
  const spacing = requirePerAxis(operation, "spacing", options.spacing ?? 1, shape.length, POSITIVE);
  const properties = checkProperties(options.properties, intensity !== undefined);
  const method = { type: "given" } as const;
  const own = objectNeeds(method, shape.length);
  const needs = intensity
    ? {
        halo: own.halo.map((width, axis) => Math.max(width, intensity.halo[axis])),
        bytes: own.bytes + intensity.bytesPerVoxel + itemSize(intensity.dtype),
      }
    : own;
  return await inPassing({ ...setting, intensity }, needs, async (run) => {
    const { measures, keys } = await findObjects(run, "measure", {
      kind: "objects",
      method,
      properties,
      keepsRuns: false,
    });
    return tabulate(measures, keys, shape, { spacing, properties });
  });
}

/** A job's result, with labels that are a volume, as those of `label` are. */
export type InBlocks<Result> = Omit<Result, "labels" | "timings"> & {
  /** They wait in the system's temporary folder until they are closed. */
  readonly labels: Volume;
  /** Where they may differ from those of the whole volume. */
  readonly uncertain: Uncertainty;
};

function jobOptions<Options extends { spacing?: unknown }>(
  operation: string,
  volume: Volume,
  options: Options & BlockOptions,
): Options {
  requireOptions(operation, options, Object.keys(options ?? {}));
  const { device, memory, blockShape, onBlock, ...own } = options;
  return { ...own, spacing: options.spacing ?? requireVolume(operation, "volume", volume).spacing } as Options;
}

/** `spots` of voxkiln/workflows. `spacing` is the volume's unless given. */
export async function spots(
  volume: Volume,
  options: Omit<SpotsOptions, "onProgress"> & BlockOptions = {},
): Promise<InBlocks<SpotsResult>> {
  const own = jobOptions("spots", volume, options);
  const found = await spotsInBlocks(await settingFor("spots", volume, options, { leastRank: 2 }), own);
  const { objects, parameters, threshold, noiseFloor, uncertain } = found;
  return {
    labels: found.labels.asVolume(),
    count: objects.label.length,
    objects,
    parameters,
    threshold,
    noiseFloor,
    uncertain,
  };
}

/** `particles` of voxkiln/workflows. `spacing` is the volume's unless given. */
export async function particles(
  volume: Volume,
  options: Omit<ParticlesOptions, "onProgress"> & BlockOptions = {},
): Promise<InBlocks<ParticlesResult>> {
  const own = jobOptions("particles", volume, options);
  const found = await particlesInBlocks(
    await settingFor("particles", volume, options, { leastRank: 2, integer: own.labels === true }),
    own,
  );
  const { objects, dropped, threshold, filled, uncertain } = found;
  return {
    labels: found.labels.asVolume(),
    count: objects.label.length,
    objects,
    dropped,
    threshold,
    filled,
    uncertain,
  };
}
