import { type Device, requireDevice } from "../../array/device.js";
import type { HostImage } from "../../io/host-image.js";
import { type SpotsResult, type SpotsTable, spots } from "../spots/spots.js";
import { type CloudDemo, demoCloud } from "./cloud.js";
import { type Score, scoreDetections } from "./score.js";
import { makeDemoStack, type Point } from "./stack.js";

export interface DemoResult extends Score {
  readonly stack: HostImage;
  /** What `spots` made of the stack with its defaults. The labels belong to the device that was passed. */
  readonly spots: SpotsResult;
  /** From the upload to the table, with the compiling of kernels on a first run. */
  readonly milliseconds: number;
  /** The point-cloud case, which has its own score. */
  readonly cloud: CloudDemo;
}

/** How far a centroid may lie from the true centre, in µm: a third of a nucleus's radius. */
const TOLERANCE = 1;

/**
 * Generates a noisy stack of known nuclei, some of them touching, runs `spots` on it and scores the result. Then it does
 * the same with a noisy scan of a ring and `denoise`.
 */
export async function demo(device: Device): Promise<DemoResult> {
  requireDevice("demo", device);
  const { stack, centres } = makeDemoStack();
  const start = performance.now();
  using image = device.array(stack);
  const result = await spots(image, { spacing: stack.spacing });
  const milliseconds = performance.now() - start;
  const score = scoreDetections(centres, centroidsOf(result.objects), TOLERANCE);
  return { ...score, stack, spots: result, milliseconds, cloud: await demoCloud(device) };
}

function centroidsOf(objects: SpotsTable): Point[] {
  const { label, centroid_z, centroid_y, centroid_x } = objects as Required<SpotsTable>;
  return Array.from(label, (_, row) => [centroid_z[row], centroid_y[row], centroid_x[row]]);
}
