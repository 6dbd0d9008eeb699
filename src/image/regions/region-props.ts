import { POSITIVE, requireChoice, requireOptions, requirePerAxis } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { lacksFloat64 } from "../../backends/contract.js";
import { itemSize } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { findLabelRows, greatestLabel } from "../label-rows.js";
import { asVolume, IMAGE } from "../volume.js";
import { measureRegions, type RegionTable } from "./columns.js";
import { ALL_PROPERTIES, DEFAULT_PROPERTIES, needsIntensity, type RegionProperty } from "./properties.js";

export interface RegionOptions {
  /** An image of the labels' shape, for the intensity columns and the weighted centroid. */
  intensity?: NDArray;
  /** The voxel's size, for all axes or for each. Boxes stay in voxels; all else is in its unit. */
  spacing?: number | readonly number[] | undefined;
  /**
   * What to measure, or "all" that the arguments allow. Default: the count, volume, box and centroid, and with an
   * intensity the weighted centroid, mean, minimum, maximum and sum.
   */
  properties?: readonly RegionProperty[] | "all";
}

const OPERATION = "regionProps";

/**
 * Measures all the labelled regions of an image at once, as scikit-image's `regionprops_table` defines them.
 *
 * The principal axes are those of the ellipsoid with the region's covariance, and have length 0 where it is flat. A
 * direction's greatest component is positive, or the first of equally great ones. Axes of equal length get some
 * perpendicular directions, the same on every device. Only a volume has an intermediate axis.
 *
 * The surface area follows Crofton's formula over the 13 directions to a voxel's neighbours, or 4 in 2D (Lehmann and
 * Legland, Insight Journal, 2012). Cavities, other labels and the image's edge all bound a region.
 */
export async function regionProps(labels: NDArray, options: RegionOptions = {}): Promise<RegionTable> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("labels", labels, { ...IMAGE, integer: true });
  requireOptions(OPERATION, options, ["intensity", "spacing", "properties"]);
  const intensity =
    options.intensity === undefined ? undefined : work.borrow("intensity", options.intensity, { shape: source.shape });
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, source.ndim, POSITIVE);
  const properties = checkProperties(options.properties, intensity !== undefined);
  const { features, id } = work.device;
  // 64-bit integers are added up as float64.
  if (intensity && itemSize(intensity.dtype) === 8 && properties.some(needsIntensity) && !features.includes("float64"))
    throw lacksFloat64(OPERATION, id);

  const greatest = await greatestLabel(OPERATION, "labels", source);
  return await measureRegions(source, await findLabelRows(asVolume(source), greatest), {
    intensity,
    spacing,
    properties,
  });
}

export function checkProperties(asked: unknown, hasIntensity: boolean): readonly RegionProperty[] {
  if (asked === undefined || asked === "all")
    return (asked ? ALL_PROPERTIES : DEFAULT_PROPERTIES).filter((name) => hasIntensity || !needsIntensity(name));
  if (!Array.isArray(asked))
    throw new ArgumentError(OPERATION, {
      argument: "properties",
      expected: 'a list of names, or "all"',
      received: describeValue(asked),
    });
  const properties = asked.map((name) => requireChoice(OPERATION, "properties", name, ALL_PROPERTIES));
  const needy = properties.find(needsIntensity);
  if (hasIntensity || !needy) return properties;
  throw new ArgumentError(OPERATION, {
    argument: "intensity",
    expected: `an image, to measure ${needy}`,
    received: "missing",
  });
}
