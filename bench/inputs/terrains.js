// Inputs for the watershed, each as { image, markers } and perhaps a mask.
import { kernel } from "voxkiln";
import { peakLocalMax } from "voxkiln/image";
import { voxelsIn } from "../plan.js";
import { blurredNoise } from "./noise.js";

const MASK_LEVEL = 0.505;
const SCATTERED_MARKERS = 20;

const negateAndMask = kernel(function negateAndMask(k, image, level, mask) {
  const [i] = k.index;
  mask[i] = k.int32(image[i] > level);
  image[i] = -image[i];
});

const numberPoints = kernel(function numberPoints(k, points, markers) {
  const [row] = k.index;
  markers.set(points.get(row, 0), points.get(row, 1), points.get(row, 2), row + 1);
});

/** `points` is a device array with a row of coordinates per marker. */
function markersAt(points, shape) {
  const markers = points.device.zeros(shape, { dtype: "int32" });
  numberPoints.launch([points.shape[0]], points, markers);
  return markers;
}

function scatteredMarkers(scope, shape) {
  // Park and Miller's generator, since Math.random takes no seed.
  let state = 20261;
  const below = (length) => {
    state = (state * 48271) % 2147483647;
    return state % length;
  };
  const points = Array.from({ length: SCATTERED_MARKERS }, () => shape.map(below));
  return markersAt(scope.array(points, { dtype: "int32" }), shape);
}

export async function basinPerPeak(scope, shape) {
  const image = blurredNoise(scope, shape);
  const markers = markersAt(await peakLocalMax(image, { minDistance: 1 }), shape);
  const mask = scope.zeros(shape, { dtype: "bool" });
  negateAndMask.launch([image.size], image, MASK_LEVEL, mask);
  return { image, markers, mask };
}

export function sparselyMarkedNoise(scope, shape) {
  return { image: blurredNoise(scope, shape), markers: scatteredMarkers(scope, shape) };
}

export function plateau(scope, shape) {
  return { image: scope.zeros(shape), markers: scatteredMarkers(scope, shape) };
}

/** One path, to and fro along every other row of every other plane, with walls one voxel thick between. */
function windingPath(shape) {
  const open = new Uint8Array(voxelsIn(shape));
  const point = [0, 0, 0];
  const headings = [1, 1, 1];
  const step = (axis) => {
    point[axis] += headings[axis];
    open[(point[0] * shape[1] + point[1]) * shape[2] + point[2]] = 1;
  };
  const sweep = (axis) => {
    const stride = axis === 2 ? 1 : 2;
    for (let lane = 0; lane < shape[axis]; lane += stride) {
      for (let taken = 0; lane > 0 && taken < stride; taken++) step(axis);
      if (axis < 2) sweep(axis + 1);
    }
    headings[axis] *= -1;
  };
  open[0] = 1;
  sweep(0);
  return { open, ends: [[0, 0, 0], point] };
}

function corridor(scope, shape, markerCount) {
  const { open, ends } = windingPath(shape);
  return {
    image: scope.zeros(shape),
    markers: markersAt(scope.array(ends.slice(0, markerCount), { dtype: "int32" }), shape),
    mask: scope.array(open, { shape, dtype: "bool" }),
  };
}

export const corridorFromOneEnd = (scope, shape) => corridor(scope, shape, 1);
export const corridorFromBothEnds = (scope, shape) => corridor(scope, shape, 2);
