/** Boxes in an array of any rank, and the copying of values between them. */
import type { TypedArray } from "../dtype.js";
import { ceilDivide, type Shape, sizeOf } from "../shape.js";

/** A part of an array, along its axes. */
export interface Box {
  /** The first index along each axis. */
  readonly start: readonly number[];
  /** The length along each axis. */
  readonly shape: Shape;
}

/** Shorter runs are copied faster by a loop than through a view. */
const LEAST_VIEWED_RUN = 24;

export function wholeBox(shape: Shape): Box {
  return { start: shape.map(() => 0), shape };
}

/** Its shape has a 0 if they do not meet. */
export function intersection(a: Box, b: Box): Box {
  const start = a.start.map((first, axis) => Math.max(first, b.start[axis]));
  const endOf = (box: Box, axis: number): number => box.start[axis] + box.shape[axis];
  return { start, shape: start.map((first, axis) => Math.max(Math.min(endOf(a, axis), endOf(b, axis)) - first, 0)) };
}

/** Every index of a box, in C order. */
export function* indicesIn({ start, shape }: Box): Generator<number[]> {
  const index = [...start];
  for (let left = sizeOf(shape); left > 0; left--) {
    yield [...index];
    for (let axis = index.length - 1; axis >= 0 && ++index[axis] === start[axis] + shape[axis]; axis--) {
      index[axis] = start[axis];
    }
  }
}

/** The whole cells of a grid that a box touches, in C order. */
export function* cellsUnder(box: Box, cellShape: Shape): Generator<Box> {
  if (box.shape.includes(0)) return;
  const start = box.start.map((first, axis) => Math.floor(first / cellShape[axis]));
  const shape = start.map((first, axis) => ceilDivide(box.start[axis] + box.shape[axis], cellShape[axis]) - first);
  for (const cell of indicesIn({ start, shape })) {
    yield { start: cell.map((place, axis) => place * cellShape[axis]), shape: cellShape };
  }
}

/** Where an index lies among the values of a box. */
export function placeIn({ start, shape }: Box, index: readonly number[]): number {
  return index.reduce((place, coordinate, axis) => place * shape[axis] + coordinate - start[axis], 0);
}

/** The view of `part` in the values of `box`, which contains it, if it is one run of them. */
export function runOf(values: TypedArray, box: Box, part: Box): TypedArray | undefined {
  const outermost = part.shape.findIndex((length) => length > 1);
  if (outermost >= 0 && part.shape.some((length, axis) => axis > outermost && length !== box.shape[axis]))
    return undefined;
  const first = placeIn(box, part.start);
  return values.subarray(first, first + sizeOf(part.shape));
}

/** Calls `visit` for each run of the boxes' overlap that is contiguous in both, with its place in either. */
export function forEachRun(a: Box, b: Box, visit: (inA: number, inB: number, length: number) => void): void {
  const { start, shape } = intersection(a, b);
  if (shape.includes(0)) return;
  let outer = Math.max(shape.length - 1, 0);
  while (outer > 0 && shape[outer] === a.shape[outer] && shape[outer] === b.shape[outer]) outer--;
  const length = sizeOf(shape.slice(outer));
  const [stridesOfA, stridesOfB] = [stridesOf(a.shape), stridesOf(b.shape)];
  const descend = (axis: number, inA: number, inB: number): void => {
    if (axis === outer) visit(inA, inB, length);
    else {
      for (let step = 0; step < shape[axis]; step++)
        descend(axis + 1, inA + step * stridesOfA[axis], inB + step * stridesOfB[axis]);
    }
  };
  descend(0, placeIn(a, start), placeIn(b, start));
}

function stridesOf(shape: Shape): number[] {
  return shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
}

/** Copies the overlap of two boxes, whose values are given in C order and have one type. */
export function copyBox(source: TypedArray, sourceBox: Box, target: TypedArray, targetBox: Box): void {
  copyStrided(source, stridesOf(sourceBox.shape), sourceBox, target, targetBox);
}

/** The same from a source whose values lie these many places apart along each axis. */
export function copyStrided(
  source: TypedArray,
  strides: readonly number[],
  sourceBox: Box,
  target: TypedArray,
  targetBox: Box,
): void {
  const { start, shape } = intersection(sourceBox, targetBox);
  if (shape.includes(0)) return;
  const targetStrides = stridesOf(targetBox.shape);
  // Innermost first, with the axes merged that are one line in both arrays.
  const lines: Line[] = [];
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const [line, inner] = [{ length: shape[axis], from: strides[axis], to: targetStrides[axis] }, lines.at(-1)];
    if (inner && line.from === inner.from * inner.length && line.to === inner.to * inner.length) {
      inner.length *= line.length;
    } else if (line.length > 1) lines.push(line);
  }
  const [innermost = { length: 1, from: 1, to: 1 }] = lines;
  const descend = (depth: number, from: number, to: number): void => {
    if (depth < 1) copyLine(source, from, target, to, innermost);
    else {
      const line = lines[depth];
      for (let step = 0; step < line.length; step++) descend(depth - 1, from + step * line.from, to + step * line.to);
    }
  };
  const first = start.reduce((place, index, axis) => place + (index - sourceBox.start[axis]) * strides[axis], 0);
  descend(lines.length - 1, first, placeIn(targetBox, start));
}

/** A number of values, and the distance between them in the source and in the target. */
interface Line {
  length: number;
  from: number;
  to: number;
}

function copyLine(source: TypedArray, first: number, target: TypedArray, place: number, line: Line): void {
  const { length, from, to } = line;
  const isRun = from === 1 && to === 1 && length >= LEAST_VIEWED_RUN;
  if (isRun) target.set(source.subarray(first, first + length) as never, place);
  else for (let step = 0; step < length; step++) target[place + step * to] = source[first + step * from];
}
