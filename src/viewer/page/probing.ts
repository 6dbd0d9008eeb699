/** What lies at a place in the volumes, and where an object lies. */
import type { Triple } from "../html/scene.js";
import type { Labels, LoadedLayer } from "./layers.js";
import { formatNumber } from "./numbers.js";
import { cellAt, middleOfCell, type Space } from "./space.js";
import { dot, plus, times, ZERO } from "./vectors.js";

/** Its voxel, its position if there is a calibration, and the value of each visible layer. */
export function describePoint(
  point: Triple,
  space: Space,
  layers: readonly LoadedLayer[],
  unit: string | undefined,
): [name: string, value: string][] {
  const axes = space.isFlat ? [1, 0] : [2, 1, 0];
  const [voxel, centre] = [space.voxelAt(point), space.snap(point)];
  const parts = axes.map((axis): [string, string] => ["xyz"[axis], String(voxel[axis])]);
  if (unit !== undefined) parts.push(["at", `${axes.map((axis) => formatNumber(centre[axis], 5)).join(", ")} ${unit}`]);
  for (const layer of layers) {
    if (layer.kind === "points" || !layer.visible) continue;
    const value = layer.data[cellAt(layer.grid, point)];
    const isExact = layer.kind === "image" ? layer.isExact : true;
    const digits = !isExact ? 5 : layer.data instanceof Float32Array ? 7 : 15;
    if (value !== undefined) parts.push([layer.name, (isExact ? "" : "≈ ") + formatNumber(value, digits)]);
  }
  return parts;
}

export function labelAt({ data, grid }: Labels, point: Triple): number | bigint | undefined {
  return data[cellAt(grid, point)] || undefined;
}

/** The first point along a line of sight that has a label. */
export function firstLabelled(
  space: Space,
  labels: readonly Labels[],
  through: Triple,
  forward: Triple,
): Triple | undefined {
  const length = Math.hypot(...space.extents);
  const start = plus(through, forward, dot(plus(space.middle, through, -1), forward) - length / 2);
  const steps = 2 * Math.hypot(...space.cells);
  for (let step = 0; step < steps; step++) {
    const point = plus(start, forward, (step * length) / steps);
    if (space.contains(point) && labels.some((layer) => labelAt(layer, point))) return point;
  }
  return undefined;
}

/** A point within an object. Its centroid may lie outside it, as that of a ring does. */
export function findObject(layer: Labels, label: number | bigint, centroid: Triple | undefined): Triple | undefined {
  const { data, grid } = layer;
  if (centroid && labelAt(layer, centroid) === label) return centroid;
  const cells: number[] = [];
  for (let cell = 0; cell < data.length; cell++) if (data[cell] === label) cells.push(cell);
  // Downsampling may have lost it.
  if (cells.length === 0) return centroid;
  const stride = Math.ceil(cells.length / 10_000);
  const points = cells.filter((_, place) => place % stride === 0).map((cell) => middleOfCell(grid, cell));
  const middle = times(
    points.reduce((sum, point) => plus(sum, point), ZERO),
    1 / points.length,
  );
  const distance = (point: Triple): number => Math.hypot(...plus(point, middle, -1));
  return points.reduce((nearest, point) => (distance(point) < distance(nearest) ? point : nearest));
}
