import { POSITIVE, requireChoice, requireOptions, requirePerAxis } from "../../array/arguments.js";
import type { NDArray } from "../../array/ndarray.js";
import { Workspace } from "../../array/workspace.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { findLabelRows, greatestLabel } from "../label-rows.js";
import { asVolume, IMAGE } from "../volume.js";
import {
  INTENSITY_PROPERTIES,
  measureRegions,
  type RegionProperty,
  type RegionTable,
  SHAPE_PROPERTIES,
} from "./columns.js";

export interface RegionOptions {
  /** An image of the labels' shape, for the intensity columns and the weighted centroid. */
  intensity?: NDArray;
  /** The voxel's size, for all axes or for each. Volumes and centroids are in its unit; boxes stay in voxels. */
  spacing?: number | readonly number[];
  /** What to measure. Default: all that the arguments allow. */
  properties?: readonly RegionProperty[];
}

const OPERATION = "regionProps";

/** Measures all the labelled regions of an image in one pass, as scikit-image's `regionprops_table` defines them. */
export async function regionProps(labels: NDArray, options: RegionOptions = {}): Promise<RegionTable> {
  using work = new Workspace(OPERATION);
  const source = work.borrow("labels", labels, { ...IMAGE, integer: true });
  requireOptions(OPERATION, options, ["intensity", "spacing", "properties"]);
  const intensity =
    options.intensity === undefined ? undefined : work.borrow("intensity", options.intensity, { shape: source.shape });
  const spacing = requirePerAxis(OPERATION, "spacing", options.spacing ?? 1, source.ndim, POSITIVE);
  const properties = checkProperties(options.properties, intensity !== undefined);

  const greatest = await greatestLabel(OPERATION, "labels", source);
  return await measureRegions(source, await findLabelRows(asVolume(source), greatest), {
    intensity,
    spacing,
    properties,
  });
}

function checkProperties(asked: unknown, hasIntensity: boolean): readonly RegionProperty[] {
  const all = [...SHAPE_PROPERTIES, ...INTENSITY_PROPERTIES];
  if (asked === undefined) return hasIntensity ? all : SHAPE_PROPERTIES;
  if (!Array.isArray(asked))
    throw new ArgumentError(OPERATION, {
      argument: "properties",
      expected: "a list of names",
      received: describeValue(asked),
    });
  const properties = asked.map((name) => requireChoice(OPERATION, "properties", name, all));
  const needy = INTENSITY_PROPERTIES.find((name) => properties.includes(name));
  if (hasIntensity || !needy) return properties;
  throw new ArgumentError(OPERATION, {
    argument: "intensity",
    expected: `an image, to measure ${needy}`,
    received: "missing",
  });
}
