/** A noisy scan of a ring, whose true surface is known. It is the same in every run. */
import type { Device } from "../../array/device.js";
import type { PointCloud } from "../../io/point-cloud.js";
import { type DenoiseResult, denoise } from "../denoise/denoise.js";
import { nearlyNormal, seededRandom } from "./random.js";

/** In millimetres. */
const [RING_RADIUS, TUBE_RADIUS, NOISE] = [40, 15, 0.25];
const [AROUND_RING, AROUND_TUBE] = [400, 150];
/** The share of the error that a correct run leaves at most. */
const MOST_ERROR_LEFT = 0.5;

export interface CloudDemo {
  readonly noisy: PointCloud;
  /** What `denoise` made of it with its defaults. */
  readonly denoised: DenoiseResult;
  /** The root mean square distance of the points from the true surface. */
  readonly errorBefore: number;
  readonly errorAfter: number;
  readonly isCorrect: boolean;
  readonly milliseconds: number;
}

function scanRing(): PointCloud {
  const random = seededRandom(2025);
  const count = AROUND_RING * AROUND_TUBE;
  const positions = new Float32Array(3 * count);
  for (let point = 0; point < count; point++) {
    const along = (2 * Math.PI * Math.floor(point / AROUND_TUBE)) / AROUND_RING;
    const across = (2 * Math.PI * (point % AROUND_TUBE)) / AROUND_TUBE;
    const reach = RING_RADIUS + TUBE_RADIUS * Math.cos(across);
    const exact = [reach * Math.cos(along), reach * Math.sin(along), TUBE_RADIUS * Math.sin(across)];
    for (const [axis, value] of exact.entries()) positions[3 * point + axis] = value + NOISE * nearlyNormal(random);
  }
  return { positions, count, attributes: {} };
}

function errorOf({ positions, count }: PointCloud): number {
  let squares = 0;
  for (let i = 0; i < positions.length; i += 3) {
    const fromRing = Math.hypot(Math.hypot(positions[i], positions[i + 1]) - RING_RADIUS, positions[i + 2]);
    squares += (fromRing - TUBE_RADIUS) ** 2;
  }
  return Math.sqrt(squares / count);
}

export async function demoCloud(device: Device): Promise<CloudDemo> {
  const noisy = scanRing();
  const start = performance.now();
  const denoised = await denoise(device, noisy);
  const milliseconds = performance.now() - start;
  const [errorBefore, errorAfter] = [noisy, denoised.cloud].map(errorOf);
  return {
    noisy,
    denoised,
    errorBefore,
    errorAfter,
    isCorrect: errorAfter <= MOST_ERROR_LEFT * errorBefore,
    milliseconds,
  };
}
