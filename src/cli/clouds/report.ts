/** What `denoise` prints. Programs read the JSON, so a field may be added but not changed. */
import type { DeviceInfo } from "../../backends/contract.js";
import type { PointCloud } from "../../io/point-cloud.js";
import { outlierSettings } from "../../points/outliers.js";
import type { DenoiseOptions, DenoiseResult } from "../../workflows/denoise/denoise.js";
import { describeCount, describeDevice, describeDuration, describeLength, roundedTimings } from "../output.js";

export interface DenoiseRun {
  readonly path: string;
  readonly flags: { readonly output: string; readonly preview?: string };
  readonly options: DenoiseOptions;
  readonly device: DeviceInfo;
  readonly input: PointCloud;
  readonly result: DenoiseResult;
  readonly timings: Readonly<Record<string, number>>;
}

export function describeRun({ path, flags, options, device, input, result, timings }: DenoiseRun): object {
  const { radius, epsilon, iterations, viewpoint = null, cloud, outliers, missing, movement } = result;
  const outlierRule =
    typeof options.removeOutliers === "object" ? outlierSettings("denoise", options.removeOutliers) : null;
  return {
    command: "denoise",
    input: { name: path, count: input.count, missing },
    parameters: { radius, epsilon, iterations, outliers: outlierRule, voxelSize: options.voxelSize ?? null, viewpoint },
    count: cloud.count,
    outliers,
    movement,
    device: describeDevice(device),
    timings: roundedTimings(timings),
    output: flags.output,
    preview: flags.preview ?? null,
  };
}

export function summarise({ path, flags, options, device, input, result, timings }: DenoiseRun): string[] {
  const { cloud, movement, outliers, missing, viewpoint } = result;
  const setting = (name: "radius" | "epsilon"): string =>
    options[name] === undefined ? `${name} ${describeLength(result[name])} (chosen)` : `${name} ${options[name]}`;
  const [mean, rms, max] = [movement.mean, movement.rms, movement.max].map(describeLength);
  const isMostlyUnmoved = result.iterations > 0 && 2 * movement.unmoved > input.count - outliers - missing;
  const fate = options.voxelSize === undefined ? "passed through" : "were dropped";
  const details = [
    `${setting("radius")}, ${setting("epsilon")}, ${describeCount(result.iterations, "iteration")}`,
    options.removeOutliers && `dropped ${describeCount(outliers, "outlier")}`,
    `points moved by ${mean} on average (RMS ${rms}, at most ${max})`,
    isMostlyUnmoved && `${movement.unmoved} did not move: a point needs two others within the radius`,
    missing > 0 && `points that are NaN or infinite ${fate}: ${missing}`,
    options.voxelSize && `${describeCount(cloud.count, "point")} left in voxels of ${options.voxelSize}`,
    viewpoint && `normals face ${viewpoint.map((value) => Number(value.toPrecision(10))).join(",")}`,
  ];
  const duration = describeDuration(timings.total);
  return [
    `${path}: ${describeCount(input.count, "point")} (${device.id}, ${duration}) -> ${flags.output}`,
    ...details.filter(Boolean).map((detail) => `  ${detail}`),
  ];
}
