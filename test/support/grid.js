// Index arithmetic for arrays in C order, of any rank.

export function sizeOf(shape) {
  return shape.reduce((size, length) => size * length, 1);
}

export function coordinatesOf(index, shape) {
  const point = new Array(shape.length);
  let rest = index;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    point[axis] = rest % shape[axis];
    rest = Math.floor(rest / shape[axis]);
  }
  return point;
}

export function indexOf(point, shape) {
  return point.reduce((index, at, axis) => index * shape[axis] + at, 0);
}

/** The flat index of `point + offset`, or -1 outside the array. */
export function neighbourIndex(point, offset, shape) {
  let index = 0;
  for (let axis = 0; axis < shape.length; axis++) {
    const at = point[axis] + offset[axis];
    if (at < 0 || at >= shape[axis]) return -1;
    index = index * shape[axis] + at;
  }
  return index;
}

/** Each cell of a window relative to its centre, in C order. An even side has its centre after the middle. */
export function windowOffsets(windowShape) {
  return Array.from({ length: sizeOf(windowShape) }, (_, index) =>
    coordinatesOf(index, windowShape).map((at, axis) => at - (windowShape[axis] >> 1)),
  );
}

/** The neighbours that differ along at most `connectivity` axes: nearest first, then in C order. */
export function neighbourOffsets(ndim, connectivity) {
  const movedAxes = (offset) => offset.filter((step) => step !== 0).length;
  return windowOffsets(new Array(ndim).fill(3))
    .filter((offset) => movedAxes(offset) >= 1 && movedAxes(offset) <= connectivity)
    .sort((a, b) => movedAxes(a) - movedAxes(b));
}

export function squaredDistance(a, b) {
  return a.reduce((sum, at, axis) => sum + (at - b[axis]) ** 2, 0);
}

export function perAxis(value, ndim) {
  return Array.isArray(value) ? value : new Array(ndim).fill(value);
}

export function axisNames(ndim) {
  return ["z", "y", "x"].slice(-ndim);
}
