import type { Positions } from "../../points/origin.js";
import { ceilDivide } from "../../shape.js";

const SAMPLES = 20_000;
/** This share of the points at each end of an axis does not decide the frame, so that strays cannot shrink the picture. */
const STRAY_SHARE = 0.002;
const SLACK = 1.08;

/** A square view along one axis, from its positive side. */
export interface Frame {
  /** The axes that run to the right, upwards and towards the eye. */
  readonly axes: readonly [right: number, up: number, near: number];
  /** In the cloud's x, y and z. */
  readonly middle: readonly number[];
  readonly width: number;
}

function isFiniteAt(positions: Positions, first: number): boolean {
  return Number.isFinite(positions[first] + positions[first + 1] + positions[first + 2]);
}

/** Looks along the axis in which the cloud is thinnest, where it shows the most. */
export function frameCloud(positions: Positions): Frame {
  const step = 3 * ceilDivide(positions.length / 3, SAMPLES);
  const firsts: number[] = [];
  for (let first = 0; first < positions.length; first += step) if (isFiniteAt(positions, first)) firsts.push(first);
  const ranges = [0, 1, 2].map((axis) => {
    const values = Float64Array.from(firsts, (first) => positions[first + axis]).sort();
    const strays = Math.floor(STRAY_SHARE * values.length);
    return [values[strays] ?? 0, values.at(-1 - strays) ?? 0];
  });
  const extents = ranges.map(([low, high]) => high - low);
  const near = extents.lastIndexOf(Math.min(...extents));
  const [right, up] = [0, 1, 2].filter((axis) => axis !== near);
  const middle = ranges.map(([low, high]) => (low + high) / 2);
  return { axes: [right, up, near], middle, width: SLACK * Math.max(...extents) || 1 };
}

/** Calls `visit` for each point with its column, row and height towards the eye, in pixels of a panel of `size`. */
export function project(
  positions: Positions,
  { axes: [right, up, near], middle, width }: Frame,
  size: number,
  visit: (x: number, y: number, height: number) => void,
): void {
  const zoom = size / width;
  for (let first = 0; first < positions.length; first += 3) {
    const x = size / 2 + zoom * (positions[first + right] - middle[right]);
    const y = size / 2 - zoom * (positions[first + up] - middle[up]);
    const height = zoom * (positions[first + near] - middle[near]);
    if (x >= 0 && x < size && y >= 0 && y < size && Number.isFinite(height)) visit(x, y, height);
  }
}
