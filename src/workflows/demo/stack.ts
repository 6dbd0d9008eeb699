/** A noisy stack of nuclei whose places are known. It is the same in every run. */
import type { HostImage } from "../../io/host-image.js";
import { sizeOf } from "../../shape.js";
import { nearlyNormal, type Random, seededRandom } from "./random.js";

/** z, y and x, in the stack's unit. */
export type Point = readonly [number, number, number];

export interface DemoStack {
  readonly stack: HostImage;
  readonly centres: readonly Point[];
}

const SHAPE = [48, 160, 192];
const SPACING = [0.75, 0.5, 0.5];
const SINGLES = 28;
const TOUCHING_PAIRS = 6;
/** Distances between centres, and from a centre to the stack's faces. */
const TOUCHING_DISTANCE = 6.5;
const FREE_DISTANCE = 11;
const BORDER_DISTANCE = 6;
const BACKGROUND = 200;
const READ_NOISE = 30;

export function makeDemoStack(): DemoStack {
  const random = seededRandom(2024);
  const centres = placeCentres(random);
  const light = new Float32Array(sizeOf(SHAPE)).fill(BACKGROUND);
  for (const centre of centres) addNucleus(light, centre, 3 + 0.5 * random(), 600 + 400 * random());

  const data = new Uint16Array(light.length);
  for (let voxel = 0; voxel < data.length; voxel++) {
    // Shot noise has the signal as its variance.
    data[voxel] = light[voxel] + nearlyNormal(random) * Math.sqrt(light[voxel] + READ_NOISE ** 2);
  }
  return {
    stack: { data, shape: [...SHAPE], dtype: "uint16", axes: "ZYX", spacing: [...SPACING], unit: "µm" },
    centres,
  };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

function placeCentres(random: Random): Point[] {
  const extent = (axis: number): number => SHAPE[axis] * SPACING[axis];
  const centres: Point[] = [];
  const fits = (point: Point): boolean =>
    point.every((at, axis) => at >= BORDER_DISTANCE && at <= extent(axis) - BORDER_DISTANCE) &&
    centres.every((other) => distance(point, other) >= FREE_DISTANCE);

  while (centres.length < 2 * TOUCHING_PAIRS + SINGLES) {
    const [z, y, x] = [0, 1, 2].map((axis) => random() * extent(axis));
    const group: Point[] = [[z, y, x]];
    if (centres.length < 2 * TOUCHING_PAIRS) {
      const angle = 2 * Math.PI * random();
      group.push([z, y + TOUCHING_DISTANCE * Math.sin(angle), x + TOUCHING_DISTANCE * Math.cos(angle)]);
    }
    if (group.every(fits)) centres.push(...group);
  }
  return centres;
}

/** A ball with a soft edge, at which it has fallen to about a third of `brightness`. */
function addNucleus(light: Float32Array, centre: Point, radius: number, brightness: number): void {
  const [slices, rows, columns] = SHAPE.map((length, axis) =>
    Array.from({ length }, (_, at) => at).filter((at) => Math.abs(at * SPACING[axis] - centre[axis]) < 2 * radius),
  );
  for (const z of slices) {
    for (const y of rows) {
      for (const x of columns) {
        const reach = distance([z * SPACING[0], y * SPACING[1], x * SPACING[2]], centre) / radius;
        light[(z * SHAPE[1] + y) * SHAPE[2] + x] += brightness * Math.exp(-(reach ** 3));
      }
    }
  }
}
