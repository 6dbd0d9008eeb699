// The JSON documents of an OME-Zarr image: 0.5 on Zarr 3, or 0.4 on Zarr 2.
import { isFloat } from "../../dtype.js";
import { NO_UNIT, unitSymbol } from "../calibration.js";
import { axisSpacing } from "../host-image.js";
import { descrOf } from "../npy/header.js";
import type { ZarrLayout } from "./write-layout.js";

type ZarrDocument = [key: string, content: object];

/** Any of these makes a folder a Zarr store. */
export const STORE_MARKS = ["zarr.json", ".zgroup", ".zarray"];
/** Without these, no reader takes the folder for an image. */
export const GROUP_KEYS = ["zarr.json", ".zgroup", ".zattrs"];
/** Noisy images shrink hardly more at higher levels, which take several times as long. */
export const ZSTD_LEVEL = 1;

const AXIS_TYPES: Record<string, string> = { T: "time", C: "channel", Z: "space", Y: "space", X: "space" };
const UNIT_NAMES = new Map([
  ["pm", "picometer"],
  ["Å", "angstrom"],
  ["nm", "nanometer"],
  ["µm", "micrometer"],
  ["mm", "millimeter"],
  ["cm", "centimeter"],
  ["in", "inch"],
  ["m", "meter"],
  ["km", "kilometer"],
]);

export function chunkKey({ version, levels }: ZarrLayout, level: number, start: readonly number[]): string {
  const cell = start.map((first, axis) => first / levels[level].chunkShape[axis]);
  return [level, ...(version === "0.5" ? ["c"] : []), ...cell].join("/");
}

export function arrayDocument({ version, compression, dtype, axes, levels }: ZarrLayout, level: number): ZarrDocument {
  const { shape, chunkShape } = levels[level];
  const common = { shape, fill_value: dtype === "bool" ? false : 0 };
  if (version === "0.4") {
    const compressor = compression === "zstd" ? { id: "zstd", level: ZSTD_LEVEL } : null;
    const storage = { chunks: chunkShape, order: "C", compressor, filters: null, dimension_separator: "/" };
    return [`${level}/.zarray`, { zarr_format: 2, dtype: descrOf(dtype), ...common, ...storage }];
  }
  const codecs: object[] = [{ name: "bytes", configuration: { endian: "little" } }];
  if (compression === "zstd") codecs.push({ name: "zstd", configuration: { level: ZSTD_LEVEL, checksum: false } });
  return [
    `${level}/zarr.json`,
    {
      zarr_format: 3,
      node_type: "array",
      data_type: dtype,
      ...common,
      chunk_grid: { name: "regular", configuration: { chunk_shape: chunkShape } },
      chunk_key_encoding: { name: "default", configuration: { separator: "/" } },
      codecs,
      dimension_names: [...axes.toLowerCase()],
      attributes: {},
    },
  ];
}

/** The specification's name for a unit. It allows others, which stay as they are. */
function unitName(unit = NO_UNIT): string | undefined {
  const symbol = unitSymbol(unit);
  return symbol === NO_UNIT ? undefined : (UNIT_NAMES.get(symbol) ?? unit);
}

function multiscale(layout: ZarrLayout): object {
  const { axes, unit, levels, reduction } = layout;
  const spacing = [...axes].map((axis) => axisSpacing(layout, axis) ?? 1);
  const datasets = levels.map(({ factors }, level) => {
    const scale = spacing.map((size, axis) => size * factors[axis]);
    // Coordinates are those of voxels' centres. A mean lies amid its voxels, and the nearest is the first of them.
    const translation = spacing.map((size, axis) => (reduction === "mean" ? (size * (factors[axis] - 1)) / 2 : 0));
    const coordinateTransformations = [
      { type: "scale", scale },
      { type: "translation", translation },
    ];
    return { path: String(level), coordinateTransformations };
  });
  return {
    name: layout.labels ? "labels" : "image",
    axes: [...axes].map((axis) => ({
      name: axis.toLowerCase(),
      type: AXIS_TYPES[axis],
      unit: AXIS_TYPES[axis] === "space" ? unitName(unit) : undefined,
    })),
    datasets,
    type: reduction,
    metadata: { description: "Each level is made from the one before it, by halving some of its spatial axes." },
  };
}

/** In the order of writing: the last one makes the folder a group. */
export function groupDocuments(layout: ZarrLayout): ZarrDocument[] {
  const { version, labels, dtype } = layout;
  const marks = labels && !isFloat(dtype) && dtype !== "bool" ? { "image-label": { version } } : {};
  if (version === "0.4") {
    return [
      [".zattrs", { multiscales: [{ version, ...multiscale(layout) }], ...marks }],
      [".zgroup", { zarr_format: 2 }],
    ];
  }
  const ome = { version, multiscales: [multiscale(layout)], ...marks };
  return [["zarr.json", { zarr_format: 3, node_type: "group", attributes: { ome } }]];
}
