import { type DType, dtypeOf, type TypedArray } from "../dtype.js";
import { describeValue } from "../errors.js";
import { describeShape, type Shape, sizeOf } from "../shape.js";
import { checkOptionNames, isSpacing, type Refusal, refusalFor } from "./arguments.js";
import { defaultAxes, type HostImage, spatialAxes } from "./host-image.js";
import type { WriteImageOptions } from "./image-format.js";
import { writeStoredImage } from "./write-stored-image.js";

/** A `HostImage` of which only the values and the shape are required. */
export interface WritableImage {
  /** The values in C order. */
  data: TypedArray;
  /** The length of each axis. */
  shape: Shape;
  /** That of `data` by default; only "bool" has to be stated. */
  dtype?: DType;
  /** "YX" for two axes and "ZYX" for three by default. */
  axes?: string;
  /** The voxel size along each spatial axis, in z, y, x order. */
  spacing?: readonly number[] | undefined;
  /** The unit of `spacing`. */
  unit?: string | undefined;
  /** What the values stand for. Only NIfTI has a place for it. */
  scaling?: HostImage["scaling"];
}

export const WRITE_IMAGE_OPTIONS = ["overwrite", "compression", "labels", "pyramidLevels", "omeZarrVersion"];

/**
 * Writes an image as TIFF, OME-TIFF, OME-Zarr, NIfTI or .npy, by the extension of `path`. It appears whole or not at
 * all. OME-Zarr and NIfTI get the axes in the order that they demand.
 * `image.data` is not copied, so leave it unchanged until the promise settles.
 *
 * @example
 * await writeImage("labels.tif", { data, shape: [40, 512, 512], spacing: [2, 0.5, 0.5], unit: "µm" });
 * await writeImage("labels.ome.zarr", image, { labels: true });
 */
export async function writeImage(
  path: string | URL,
  image: WritableImage,
  options: WriteImageOptions = {},
): Promise<void> {
  checkOptionNames("writeImage", options, WRITE_IMAGE_OPTIONS);
  await writeStoredImage("writeImage", path, completeImage("writeImage", image), options);
}

export function completeImage(operation: string, image: WritableImage): HostImage {
  const refuse: Refusal = refusalFor(operation);
  if (typeof image !== "object" || image === null || !("data" in image)) {
    const remedy = "For an array on a device, pass { data: await array.read(), shape: array.shape }.";
    refuse("image", "an object with `data` and `shape`", describeValue(image), remedy);
  }
  const { data, shape, spacing, unit, scaling } = image;
  const dataType = dtypeOf(data);
  if (!dataType) refuse("image.data", "a typed array", describeValue(data));
  if (!Array.isArray(shape) || !shape.every((length) => Number.isSafeInteger(length) && length >= 0)) {
    refuse("image.shape", "a list of axis lengths", describeValue(shape));
  }
  if (data.length !== sizeOf(shape)) {
    refuse("image.data", `${sizeOf(shape)} values long for the shape ${describeShape(shape)}`, `${data.length} long`);
  }

  const { dtype = dataType, axes = defaultAxes(shape.length) } = image;
  if (dtype !== dataType && !(dtype === "bool" && dataType === "uint8")) {
    refuse("image.dtype", `"${dataType}" for ${describeValue(data)}`, describeValue(dtype));
  }
  if (typeof axes !== "string" || axes.length !== shape.length || /[^A-Z]|([^Q]).*\1/.test(axes)) {
    refuse("image.axes", `${shape.length} different capital letters, one for each axis`, describeValue(axes));
  }

  const spatial = spatialAxes(axes);
  if (spacing !== undefined && !isSpacing(spacing, spatial.length)) {
    refuse("image.spacing", `a positive number for each of ${spatial.join(", ")}`, describeValue(spacing));
  }
  // XML has no way to write control characters or lone surrogates, even escaped.
  if (unit !== undefined && (typeof unit !== "string" || /[\p{Cc}\p{Cs}\ufffe\uffff]/u.test(unit))) {
    refuse("image.unit", "one line of printable text", describeValue(unit));
  }
  if (scaling !== undefined && !(scaling?.slope && [scaling.slope, scaling.intercept].every(Number.isFinite))) {
    refuse("image.scaling", "a finite `slope` other than 0 and a finite `intercept`", describeValue(scaling));
  }
  return {
    data,
    shape: [...shape],
    dtype,
    axes,
    spacing: spacing && [...spacing],
    unit: (spacing && unit) || undefined,
    scaling,
  };
}
