/** An image or a cloud, for people and for programs. */
import { dtypeOf, itemSize } from "../../dtype.js";
import { describeBytes } from "../../errors.js";
import { axisLength, spatialAxes } from "../../io/host-image.js";
import type { ImageFile } from "../../io/image-file.js";
import type { PointCloud } from "../../io/point-cloud.js";
import { channelAxisOf } from "../../io/select.js";
import { shortenFloat32 } from "../../io/text/decimal.js";
import { sizeOf } from "../../shape.js";

export interface Description {
  format: string;
  facts: object;
  rows: [label: string, text: string][];
  notes: string[];
}

/** "byteOrder" as "byte order". */
const inWords = (name: string): string => name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
const rounded = (value: number, digits: number): number => Number(value.toPrecision(digits));

export function describeImage(image: ImageFile): Description {
  const { format, shape, axes, dtype, spacing = null, unit = null, scaling = null, details } = image;
  const bytes = sizeOf(shape) * itemSize(dtype);
  const [channels, timePoints] = [axisLength(image, channelAxisOf(image)), axisLength(image, "T")];
  const sizes = spacing?.map((size) => rounded(size, 6)).join(" x ");
  return {
    format,
    facts: { shape, axes, dtype, spacing, unit, channels, timePoints, bytes, scaling, details },
    rows: [
      ["shape", shape.length > 0 ? `${shape.join(" x ")} (${axes})` : "a single value"],
      ["dtype", dtype],
      ["spacing", sizes ? `${sizes} ${unit ?? "without a unit"} (${spatialAxes(axes).join("")})` : "not stated"],
      ["channels", String(channels)],
      ["time points", String(timePoints)],
      ...Object.entries(details).map(([name, value]): [string, string] => [inWords(name), String(value)]),
      ["in memory", describeBytes(bytes)],
    ],
    notes: [...image.notes],
  };
}

/** The box around the finite points, and the number of the others. */
function boundsOf({ positions, count }: PointCloud): {
  bounds: { min: number[]; max: number[] } | null;
  missing: number;
} {
  const [min, max] = [Infinity, -Infinity].map((start) => [start, start, start]);
  let missing = 0;
  for (let at = 0; at < positions.length; at += 3) {
    if (Number.isFinite(positions[at]) && Number.isFinite(positions[at + 1]) && Number.isFinite(positions[at + 2])) {
      for (let axis = 0; axis < 3; axis++) {
        min[axis] = Math.min(min[axis], positions[at + axis]);
        max[axis] = Math.max(max[axis], positions[at + axis]);
      }
    } else missing++;
  }
  const brief = (values: number[]): number[] =>
    positions instanceof Float32Array ? values.map(shortenFloat32) : values;
  return { bounds: missing < count ? { min: brief(min), max: brief(max) } : null, missing };
}

export function describeCloud(cloud: PointCloud, format: string): Description {
  const { count, header = {} } = cloud;
  const { bounds, missing } = boundsOf(cloud);
  const dtype = dtypeOf(cloud.positions) as string;
  const faces = cloud.faces ? cloud.faces.offsets.length - 1 : 0;
  const attributes = Object.entries(cloud.attributes).map(([name, values]) => ({
    name,
    dtype: Object.hasOwn(header.texts ?? {}, name) ? "text" : dtypeOf(values),
    valuesPerPoint: count > 0 ? values.length / count : 1,
  }));
  const listed = attributes.map(
    ({ name, dtype, valuesPerPoint }) => `${name} (${valuesPerPoint > 1 ? `${valuesPerPoint} x ` : ""}${dtype})`,
  );
  const ranges = bounds?.min.map((least, axis): [string, string] => [
    "xyz"[axis],
    `${rounded(least, 12)} to ${rounded(bounds.max[axis], 12)}`,
  ]);
  return {
    format: header.las?.version ? `${format} ${header.las.version}` : format,
    facts: { count, missing, dtype, bounds, attributes, faces },
    rows: [
      ["points", missing > 0 ? `${count}, with ${missing} missing, NaN or infinite` : String(count)],
      ["dtype", dtype],
      ...(ranges ?? []),
      ["attributes", listed.join(", ") || "none"],
      ["faces", String(faces)],
    ],
    notes: [],
  };
}
