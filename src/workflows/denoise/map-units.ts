/** What the units and the grid of a survey's file mean for the filter. */
import type { PointCloud } from "../../io/point-cloud.js";
import { bulkOf } from "../../points/bulk.js";
import type { Positions } from "../../points/origin.js";
import type { Warn } from "../../points/workload.js";

/** A degree is 100 km, so even level land is far taller than this, and hardly any object is. */
const MOST_HEIGHT_PER_WIDTH = 100;
/** Rounding to a coarser grid would put back much of the noise, or each point where it was. */
const STEPS_PER_RADIUS = 100;

export function warnOfDegrees(positions: Positions, warn: Warn): void {
  const { middle, extents } = bulkOf(positions);
  const width = Math.max(extents[0], extents[1]);
  const isOnGlobe = Math.abs(middle[0]) <= 360 && Math.abs(middle[1]) <= 180;
  if (!(isOnGlobe && width > 0 && extents[2] > MOST_HEIGHT_PER_WIDTH * width)) return;
  warn(
    "x and y look like degrees, but distances need one unit for x, y and z. " +
      "Project the points first, for example to UTM.",
  );
}

/** The cloud with a LAS scale that can hold what a filter of this radius did. Tenths of a step keep the old grid. */
export function withFinerScale(cloud: PointCloud, radius: number): PointCloud {
  const las = cloud.header?.las;
  if (!Array.isArray(las?.scale)) return cloud;
  const scale = las.scale.map((step) => {
    const digits = Math.ceil(Math.log10((STEPS_PER_RADIUS * Math.abs(step)) / radius));
    return digits > 0 ? Number((step / 10 ** digits).toPrecision(15)) : step;
  });
  return { ...cloud, header: { ...cloud.header, las: { ...las, scale } } };
}
