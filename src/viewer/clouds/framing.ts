import { bulkOf } from "../../points/bulk.js";
import type { Positions } from "../../points/origin.js";

const SLACK = 1.08;

/** A square view along one axis, from its positive side. */
export interface Frame {
  /** The axes that run to the right, upwards and towards the eye. */
  readonly axes: readonly [right: number, up: number, near: number];
  /** In the cloud's x, y and z. */
  readonly middle: readonly number[];
  readonly width: number;
}

/** Looks along the axis in which the cloud is thinnest, where it shows the most. */
export function frameCloud(positions: Positions): Frame {
  const { middle, extents } = bulkOf(positions);
  const near = extents.lastIndexOf(Math.min(...extents));
  const [right, up] = [0, 1, 2].filter((axis) => axis !== near);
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
