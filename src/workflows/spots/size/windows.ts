import { type Box, indicesIn, wholeBox } from "../../../io/boxes.js";
import { ceilDivide, type Shape, sizeOf } from "../../../shape.js";

const WINDOW_VOXELS = 2 ** 22;
/** Objects are usually thinner in slices than they are wide in pixels. */
const SLICE_WEIGHT = 4;
const MOST_PER_AXIS = 3;

function windowShape(shape: Shape): number[] {
  const window = [...shape];
  while (sizeOf(window) > WINDOW_VOXELS) {
    const weighed = window.map((length, axis) => (axis < shape.length - 2 ? SLICE_WEIGHT * length : length));
    const longest = weighed.indexOf(Math.max(...weighed));
    window[longest] = Math.floor(0.9 * window[longest]);
  }
  return window;
}

/** Boxes of one shape that are spread evenly over an image, from its centre outwards. A small image is one box. */
export function windowsOf(shape: Shape): Box[] {
  const window = windowShape(shape);
  const counts = shape.map((length, axis) => Math.min(ceilDivide(length, window[axis] || 1), MOST_PER_AXIS));
  const offCentre = (cell: readonly number[]): number =>
    Math.hypot(...cell.map((place, axis) => place - (counts[axis] - 1) / 2));
  const startOf = (place: number, axis: number): number => {
    const start = Math.round(((place + 0.5) * shape[axis]) / counts[axis] - window[axis] / 2);
    return Math.min(Math.max(start, 0), shape[axis] - window[axis]);
  };
  return [...indicesIn(wholeBox(counts))]
    .sort((a, b) => offCentre(a) - offCentre(b))
    .map((cell) => ({ start: cell.map(startOf), shape: window }));
}
