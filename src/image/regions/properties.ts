/** What one pass over the voxels gives. */
export const DEFAULT_PROPERTIES = [
  "label",
  "voxel_count",
  "volume",
  "bbox",
  "centroid",
  "weighted_centroid",
  "intensity_mean",
  "intensity_min",
  "intensity_max",
  "intensity_sum",
] as const;
export const AXIS_PROPERTIES = [
  "axis_major_length",
  "axis_intermediate_length",
  "axis_minor_length",
  "axis_major_direction",
  "axis_intermediate_direction",
  "axis_minor_direction",
] as const;
export const ALL_PROPERTIES = [
  ...DEFAULT_PROPERTIES,
  "intensity_std",
  "equivalent_diameter",
  ...AXIS_PROPERTIES,
  "surface_area",
  "sphericity",
] as const;
export type RegionProperty = (typeof ALL_PROPERTIES)[number];

export const needsIntensity = (name: RegionProperty): boolean => /^(intensity|weighted)_/.test(name);
