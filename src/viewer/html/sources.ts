/** What `view` takes, and the checks of it. */
import type { NDArray } from "../../array/ndarray.js";
import { dtypeOf } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { checkOptionNames, isPath } from "../../io/arguments.js";
import type { WritablePoints } from "../../io/checked-cloud.js";
import type { Columns } from "../../io/csv.js";
import { defaultAxes, type HostImage } from "../../io/host-image.js";
import type { WritableImage } from "../../io/write-image.js";
import { describeShape, sizeOf } from "../../shape.js";
import { COLORMAPS, type Colormap } from "./scene.js";

type Path = string | URL;
export type ArraySource = WritableImage | NDArray;

export interface LayerOptions {
  name?: string;
  visible?: boolean;
  /** From 0 to 1. */
  opacity?: number;
}

export interface VolumeOptions extends LayerOptions {
  /** The voxel size in z, y, x order, in place of the source's. */
  spacing?: readonly number[] | undefined;
  /** The unit of `spacing`. */
  unit?: string | undefined;
}

export interface ImageOptions extends VolumeOptions {
  colormap?: Colormap;
  /** The values at the two ends of the colour map. */
  contrastLimits?: readonly [low: number, high: number];
}

export type ViewLayer =
  | (ImageOptions & { image: Path | ArraySource })
  | (VolumeOptions & { labels: Path | ArraySource })
  | (LayerOptions & {
      /** Rows of z, y, x (or y, x) in voxels of the first image, or a cloud of x, y, z in physical units. */
      points: Path | WritablePoints | ArraySource | readonly (readonly number[])[];
    })
  | { table: Path | Columns; name?: string };

/** The path of a file or result folder, an image, a point cloud, or a layer that says what it is. */
export type ViewSource = Path | ArraySource | WritablePoints | ViewLayer;

const LOOK = ["name", "visible", "opacity"];
const OPTIONS_BY_KIND = {
  image: [...LOOK, "spacing", "unit", "colormap", "contrastLimits"],
  labels: [...LOOK, "spacing", "unit"],
  points: LOOK,
  table: ["name"],
};

export function check(holds: boolean, argument: string, expected: string, value: unknown): asserts holds {
  if (!holds) throw new ArgumentError("view", { argument, expected, received: describeValue(value) });
}

/** A path stays as it is, since only its file can tell what it holds. */
export function checkSource(source: ViewSource): Path | ViewLayer {
  if (isPath(source)) return source;
  const expected = "paths, images, point clouds, or objects with `image`, `labels`, `points` or `table`";
  check(typeof source === "object" && source !== null, "sources", expected, source);
  if ("shape" in source) return { image: source };
  if ("positions" in source) return { points: source };
  const [kind, options] = Object.entries(OPTIONS_BY_KIND).find(([name]) => name in source) ?? [];
  check(kind !== undefined && options !== undefined, "sources", expected, source);
  checkOptionNames("view", source, [kind, ...options], "sources");

  const { name, visible, opacity, unit, colormap, contrastLimits: limits } = source as ImageOptions;
  const checkGiven = (argument: string, value: unknown, expected: string, holds: boolean): void =>
    check(value === undefined || holds, argument, expected, value);
  checkGiven("name", name, "a string", typeof name === "string");
  checkGiven("unit", unit, "a string", typeof unit === "string");
  checkGiven("visible", visible, "true or false", typeof visible === "boolean");
  checkGiven("opacity", opacity, "from 0 to 1", typeof opacity === "number" && opacity >= 0 && opacity <= 1);
  checkGiven("colormap", colormap, `one of ${COLORMAPS.join(", ")}`, COLORMAPS.includes(colormap as Colormap));
  const isPair = Array.isArray(limits) && limits.length === 2 && limits.every(Number.isFinite);
  checkGiven("contrastLimits", limits, "[low, high]", isPair && limits[0] < limits[1]);
  return source;
}

/** Reads an array from its device, or completes one on the host. */
export async function toHost(argument: string, source: ArraySource): Promise<HostImage> {
  check(Array.isArray(source?.shape), argument, "a path, an array on a device, or `{ data, shape }`", source);
  const given: WritableImage =
    "read" in source ? { data: await source.read(), shape: source.shape, dtype: source.dtype } : source;
  const { data, shape, axes = defaultAxes(shape.length), spacing, unit } = given;
  const dtype = dtypeOf(data);
  check(dtype !== undefined, `${argument}.data`, "a typed array", data);
  check(!given.dtype?.startsWith("complex"), `${argument}.dtype`, "a real type", given.dtype);
  const fits = shape.every((length) => Number.isInteger(length) && length >= 0) && sizeOf(shape) === data.length;
  check(fits, `${argument}.data.length`, `that of the shape ${describeShape(shape)}`, data.length);
  const areNames = typeof axes === "string" && axes.length === shape.length && !/[^A-Z]|([^Q]).*\1/.test(axes);
  check(areNames, `${argument}.axes`, "a capital letter for each axis", axes);
  return { data, shape: [...shape], dtype, axes, spacing: spacing && [...spacing], unit };
}
