import { POSITIVE, requireFunction, requireNumber, requireOptions } from "../../array/arguments.js";
import { type Device, requireDevice } from "../../array/device.js";
import { GeometryChecker } from "../../io/geometry.js";
import type { PointCloud } from "../../io/point-cloud.js";
import {
  checkFilterOptions,
  filterCloud,
  type GuidedFilterOptions,
  type GuidedFilterSettings,
} from "../../points/guided-filter.js";
import { type NormalsOptions, normalsSettings } from "../../points/normals/normals.js";
import { type Centered, type Positions, requirePositions, subtractOrigin } from "../../points/origin.js";
import { type OutlierOptions, outlierSettings, removeOutliers } from "../../points/outliers.js";
import { voxelDownsample } from "../../points/voxels/downsample.js";
import { type Warn, warnOnConsole } from "../../points/workload.js";
import { Stages } from "../stages.js";
import { warnOfDegrees, withFinerScale } from "./map-units.js";
import { applySteps, type Moved, type Movement } from "./movement.js";
import { addNormals } from "./normals.js";
import { keepRows, mergeRows } from "./rows.js";

export type DenoiseStage = "outliers" | "filter" | "voxels" | "normals";

export interface DenoiseOptions extends GuidedFilterOptions {
  /** Drops stray points before the filter: true, or the options of `removeOutliers`. */
  removeOutliers?: boolean | OutlierOptions;
  /** After the filter, merges the points in each cube of this size. */
  voxelSize?: number;
  /** At the end, sets the attributes nx, ny, nz and curvature: true, or the options of `estimateNormals`. */
  normals?: boolean | NormalsOptions;
  /** Called as each stage begins. */
  onProgress?: (stage: DenoiseStage) => void;
  /** Takes the warnings that would go to the console. */
  onWarning?: (message: string) => void;
}

export interface DenoiseResult extends GuidedFilterSettings {
  /** The points that are left, in their order. It may share attributes with the input. */
  readonly cloud: PointCloud;
  /** How far the filter moved the points. */
  readonly movement: Movement;
  /** How many points are missing. */
  readonly missing: number;
  /** How many were dropped as outliers. */
  readonly outliers: number;
  /** What the normals face, if there are any. */
  readonly viewpoint: readonly number[] | undefined;
  /** In milliseconds, of the stages that ran. */
  readonly timings: Readonly<Partial<Record<DenoiseStage, number>>>;
}

type Input = Positions | (Pick<PointCloud, "positions"> & Partial<PointCloud>);

const OPERATION = "denoise";
/** Of the radius. More rounding than this begins to show in the result. */
const MOST_ROUNDING = 1e-3;

function checkCloud(input: Input): PointCloud {
  const positions = requirePositions(OPERATION, "cloud", input);
  const { attributes = {}, ...rest }: Partial<PointCloud> = ArrayBuffer.isView(input) ? {} : input;
  const count = positions.length / 3;
  new GeometryChecker(OPERATION, {}).withAttributes({ count, columns: [] }, attributes);
  return { ...rest, positions, count, attributes };
}

/** The options of a stage, or undefined if it is off. */
function stageOptions<Options extends object>(
  given: boolean | Options | undefined,
  check: (operation: string, options: Options) => unknown,
): Options | undefined {
  if (given === undefined || given === false) return undefined;
  if (given !== true) check(OPERATION, given);
  return { ...(given === true ? undefined : given) } as Options;
}

/** float64 positions go to the device as offsets from their middle, which even float32 holds well. */
function upload(device: Device, positions: Positions): Centered {
  if (positions instanceof Float32Array) {
    return { points: device.array(positions, { shape: [positions.length / 3, 3] }), origin: [0, 0, 0] };
  }
  return subtractOrigin(device, positions, { dtype: device.features.includes("float64") ? "float64" : "float32" });
}

async function filterPositions(
  positions: Positions,
  { points, origin }: Centered,
  options: GuidedFilterOptions,
  warn: Warn,
): Promise<Moved & GuidedFilterSettings> {
  const { filtered, settings } = await filterCloud(OPERATION, points, options, warn);
  const moved = applySteps(positions, origin, await filtered.read());
  if (moved.rounding > MOST_ROUNDING * settings.radius) {
    warn(
      `${points.device.id} has no float64, and the points lie so far apart that their moves are only good to about ` +
        `${Number(moved.rounding.toPrecision(1))}. Work on smaller tiles, or on a CUDA device or the CPU.`,
    );
  }
  return { ...moved, ...settings };
}

/** Runs the guided filter on a cloud in host memory, with all the precision that its positions have. */
export async function denoise(device: Device, input: Input, options: DenoiseOptions = {}): Promise<DenoiseResult> {
  requireDevice(OPERATION, device);
  const original = checkCloud(input);
  requireOptions(OPERATION, options, [
    "radius",
    "epsilon",
    "iterations",
    "removeOutliers",
    "voxelSize",
    "normals",
    "onProgress",
    "onWarning",
  ]);
  const { radius, epsilon, iterations, voxelSize, onWarning: warn = warnOnConsole(OPERATION) } = options;
  checkFilterOptions(OPERATION, options);
  if (voxelSize !== undefined) requireNumber(OPERATION, "voxelSize", voxelSize, POSITIVE);
  requireFunction(OPERATION, "onWarning", warn);
  const outlierOptions = stageOptions(options.removeOutliers, outlierSettings);
  const normalsOptions = stageOptions(options.normals, normalsSettings);
  const stages = new Stages<DenoiseStage>(OPERATION, device, options.onProgress);

  warnOfDegrees(original.positions, warn);
  let cloud = original;
  const run = <T>(stage: DenoiseStage, work: (centered: Centered) => Promise<T>): Promise<T> =>
    stages.run(stage, async () => {
      using scope = device.scope();
      return await work(upload(scope, cloud.positions));
    });

  if (outlierOptions) {
    cloud = await run("outliers", async ({ points }) => {
      const { indices } = await removeOutliers(points, outlierOptions);
      return keepRows(cloud, await indices.read());
    });
  }
  const outliers = original.count - cloud.count;
  const {
    positions,
    rounding: _,
    ...report
  } = await run("filter", (centered) =>
    filterPositions(cloud.positions, centered, { radius, epsilon, iterations }, warn),
  );
  cloud = { ...cloud, positions };
  if (report.movement.max > 0) cloud = withFinerScale(cloud, report.radius);
  if (voxelSize !== undefined) {
    cloud = await run("voxels", async ({ points }) => {
      const { inverse, indices } = await voxelDownsample(points, { voxelSize });
      return mergeRows(cloud, await inverse.read(), await indices.read());
    });
  }
  if ((original.faces || original.elements) && cloud.count < original.count) {
    warn(`the ${original.faces ? "faces" : "other elements"} are left out, since they refer to points that are gone.`);
  }
  const oriented =
    normalsOptions && (await run("normals", (centered) => addNormals(cloud, centered, normalsOptions, warn)));
  return {
    ...report,
    cloud: oriented?.cloud ?? cloud,
    outliers,
    viewpoint: oriented?.viewpoint,
    timings: stages.timings,
  };
}
