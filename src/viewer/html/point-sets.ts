/** Points from wherever they come, in one form. */
import type { TypedArray } from "../../dtype.js";
import { checkCloud, type WritablePoints } from "../../io/checked-cloud.js";
import type { Columns } from "../../io/csv.js";
import { GeometryChecker } from "../../io/geometry.js";
import type { Positions } from "../../points/origin.js";
import { type ArraySource, check, type LayerOptions, toHost } from "./sources.js";

export interface PointSet extends LayerOptions {
  readonly name: string;
  /** x, y and z of each point in turn. */
  readonly positions: Positions;
  /** In voxels of the first volume, in its physical units, in those if they fit into it, or in a space of their own. */
  readonly space: "voxels" | "physical" | "either" | "own";
  readonly attributes?: Readonly<Record<string, TypedArray>>;
  /** Whether its file records a sensor's position, as that of a depth camera does. */
  readonly hasViewpoint?: boolean;
}

type Points = Omit<PointSet, "name">;

export function isCloud(source: unknown): source is WritablePoints {
  return typeof source === "object" && source !== null && "positions" in source;
}

export function fromCloud(cloud: WritablePoints): Points {
  checkCloud(new GeometryChecker("view", {}), cloud);
  const { positions, attributes, header } = cloud;
  const isFloats = positions instanceof Float32Array || positions instanceof Float64Array;
  return {
    positions: isFloats ? positions : Float64Array.from(positions as ArrayLike<number>, Number),
    space: "either",
    attributes,
    hasViewpoint: header?.viewpoint !== undefined,
  };
}

/** Rows of z, y, x or of y, x, as `peakLocalMax` gives them and napari takes them. */
export async function fromRows(rows: ArraySource | readonly (readonly number[])[]): Promise<Points> {
  const { data, shape } = await toHost("points", Array.isArray(rows) ? flatten(rows) : (rows as ArraySource));
  const [count, width] = shape;
  check(shape.length === 2 && (width === 2 || width === 3), "points.shape", "[n, 3] or [n, 2]", shape);
  const coordinate = (row: number, axis: number): number =>
    axis < width ? Number(data[(row + 1) * width - 1 - axis]) : 0;
  return { positions: interleaved(count, coordinate), space: "voxels" };
}

function flatten(rows: readonly (readonly number[])[]): ArraySource {
  const width = rows[0]?.length ?? 3;
  const stray = rows.findIndex(
    (row) => !Array.isArray(row) || row.length !== width || row.some((value) => typeof value !== "number"),
  );
  check(stray < 0, `points[${stray}]`, "a row of z, y, x or of y, x, like all others", rows[stray]);
  return { data: Float64Array.from(rows.flat()), shape: [rows.length, width] };
}

export function fromCentroids(columns: Columns): Points | undefined {
  const centroids = [..."xyz"].map((axis) => columns[`centroid_${axis}`]);
  if (!centroids[0]?.length || !centroids[1]) return undefined;
  const positions = interleaved(centroids[0].length, (row, axis) => Number(centroids[axis]?.[row] ?? 0));
  return { positions, space: "physical" };
}

function interleaved(count: number, coordinate: (row: number, axis: number) => number): Float64Array {
  return new Float64Array(3 * count).map((_, place) => coordinate(Math.floor(place / 3), place % 3));
}
