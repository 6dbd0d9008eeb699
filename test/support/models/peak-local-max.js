// scikit-image's peak_local_max with voxkiln's additions, written to be read rather than to be fast.
import { coordinatesOf, perAxis, windowOffsets } from "../grid.js";
import { fromIndices, mapped } from "../host-arrays.js";
import { greatest, least } from "../reductions.js";
import { connectedSets, voxelsByLabel } from "./components.js";

function thresholdOf(values, dtype, { thresholdAbs, thresholdRel }) {
  // NumPy compares a float32 image with a plain number in float32.
  const round = dtype === "float32" ? Math.fround : Number;
  const numbers = values.filter((value) => !Number.isNaN(value));
  const absolute = round(thresholdAbs ?? least(numbers));
  return thresholdRel === undefined ? absolute : Math.max(absolute, round(round(thresholdRel) * greatest(numbers)));
}

function clampedIndex(point, offset, shape) {
  let index = 0;
  for (let axis = 0; axis < shape.length; axis++) {
    index = index * shape[axis] + Math.min(Math.max(point[axis] + offset[axis], 0), shape[axis] - 1);
  }
  return index;
}

/** Whether the voxel equals the maximum of its window. A footprint need not hold its own centre. */
function isWindowMaximum(index, { data, shape }, offsets, competes) {
  const point = coordinatesOf(index, shape);
  let isReached = false;
  for (const offset of offsets) {
    const other = clampedIndex(point, offset, shape);
    if (!competes(other)) continue;
    if (data[other] > data[index]) return false;
    isReached ||= data[other] === data[index];
  }
  return isReached;
}

/** Highest first, ties in C order, without any closer than minDistance to one that was kept. */
function sortAndThin(indices, { data, shape }, { minDistance, spacing, pNorm }) {
  const sorted = indices.toSorted((a, b) => data[b] - data[a] || a - b);
  if (minDistance <= Math.min(...spacing)) return sorted;
  const isTooClose = (a, b) => {
    const gaps = a.map((at, axis) => Math.abs(at - b[axis]) * spacing[axis]);
    if (pNorm === Infinity) return gaps.every((gap) => gap < minDistance);
    return gaps.reduce((sum, gap) => sum + gap ** pNorm, 0) < minDistance ** pNorm;
  };
  const kept = [];
  return sorted.filter((index) => {
    const point = coordinatesOf(index, shape);
    if (kept.findLast((other) => isTooClose(point, other))) return false;
    kept.push(point);
    return true;
  });
}

function findPeaks(original, options) {
  const image = mapped(original, "float64");
  const { data, shape } = image;
  const { minDistance = 1, excludeBorder = true, pNorm = Infinity, footprint, labels, onePerPlateau } = options;
  const { numPeaks = Infinity, numPeaksPerLabel = Infinity, spacing = perAxis(1, shape.length) } = options;

  const threshold = thresholdOf(data, original.dtype, options);
  const radii = spacing.map((step) => (minDistance === 0 ? 0 : Math.max(1, Math.floor(minDistance / step))));
  const border = excludeBorder === true ? radii : perAxis(excludeBorder || 0, shape.length);
  const isInterior = (index) =>
    coordinatesOf(index, shape).every((at, axis) => at >= border[axis] && at < shape[axis] - border[axis]);
  const window = windowOffsets(footprint?.shape ?? radii.map((radius) => 2 * radius + 1));
  const offsets = window.filter((_, cell) => !footprint || footprint.data[cell]);
  const thin = (indices) => sortAndThin(indices, image, { minDistance, spacing, pNorm });

  const search = (region, competes) => {
    const maxima = region.filter((index) => isWindowMaximum(index, image, offsets, competes));
    if (maxima.length === region.length && region.length > 1 && window.length > 1) return [];
    const candidates = maxima.filter((index) => data[index] > threshold && isInterior(index));
    return thin(onePerPlateau ? connectedSets(candidates, image).map(([first]) => first) : candidates);
  };

  if (!labels) return search([...data.keys()], () => true).slice(0, numPeaks);
  const peaks = voxelsByLabel(labels).flatMap(([, voxels]) => {
    // Here the border is cut off before the search, so it suppresses nothing.
    const region = new Set(voxels.filter(isInterior));
    return search([...region], (index) => region.has(index)).slice(0, numPeaksPerLabel);
  });
  return peaks.length > numPeaks ? thin(peaks).slice(0, numPeaks) : peaks;
}

export function modelPeakLocalMax(image, options = {}) {
  const coordinates = findPeaks(image, options).flatMap((index) => coordinatesOf(index, image.shape));
  const ndim = image.shape.length;
  return fromIndices([coordinates.length / ndim, ndim], "int32", (index) => coordinates[index]);
}
