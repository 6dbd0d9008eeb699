/** Axis lengths, slowest axis first: z, y, x. */
export type Shape = readonly number[];

/** Flat indices are int32 on every device. */
export const MAX_ELEMENTS = 2 ** 31 - 1;

export function sizeOf(shape: Shape): number {
  return shape.reduce((size, length) => size * length, 1);
}

export function sameShape(a: Shape, b: Shape): boolean {
  return a.length === b.length && a.every((length, axis) => length === b[axis]);
}

export function describeShape(shape: Shape): string {
  return `[${shape.join(", ")}]`;
}

/** Per-axis values of a 1D or 2D array as those of a volume, with `filler` for the leading axes that it lacks. */
export function padTo3D<T>(values: readonly T[], filler: T): [T, T, T] {
  const missing = 3 - values.length;
  return [
    missing > 0 ? filler : values[0],
    missing > 1 ? filler : values[1 - missing],
    missing > 2 ? filler : values[2 - missing],
  ];
}

/** An array as lines along one axis: [blocks of lines, samples per line, lines per block and distance between samples]. */
export function linesAlong(shape: Shape, axis: number): [outer: number, length: number, inner: number] {
  return [sizeOf(shape.slice(0, axis)), shape[axis], sizeOf(shape.slice(axis + 1))];
}

/** The indices of the element that has this place in C order. Kernels have `unravelIndex` for it. */
export function coordinatesOf(place: number, shape: Shape): number[] {
  return shape.map((length, axis) => Math.floor(place / sizeOf(shape.slice(axis + 1))) % length);
}

export function ceilDivide(count: number, size: number): number {
  return Math.ceil(count / size);
}

export function roundUp(count: number, multiple: number): number {
  return Math.ceil(count / multiple) * multiple;
}
