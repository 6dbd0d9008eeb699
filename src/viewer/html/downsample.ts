/** Volumes made small enough for a page, a box at a time, since a file may be larger than memory. */
import { isBigInteger, isFloat, type TypedArray } from "../../dtype.js";
import { cellsUnder, intersection, wholeBox } from "../../io/boxes.js";
import type { NumberArray } from "../../io/columns.js";
import { allocate, type StoredImage } from "../../io/stored-image.js";
import { sizeOf } from "../../shape.js";
import { cellsOf, type Grid, LONGEST_SIDE, type Triple } from "./scene.js";

const BOX_VOXELS = 2 ** 22;
/** A larger chunk is read in parts, even if that means decoding it several times. */
const MOST_BOX_VOXELS = 2 ** 26;

/** Coarsens the finest axis first, so that cells tend towards cubes. Square pixels stay square. */
export function chooseStep(size: Triple, spacing: Triple, mostCells: number): Triple {
  const step = size.map((length) => Math.ceil(length / LONGEST_SIDE));
  for (let cells = cellsOf({ size, step }); sizeOf(cells) > mostCells; cells = cellsOf({ size, step })) {
    const widths = step.map((voxels, axis) => (cells[axis] > 1 ? voxels * spacing[axis] : Infinity));
    const isFinest = widths.map((width) => width <= 1.01 * Math.min(...widths));
    for (const axis of [0, 1]) if (isFinest[axis]) step[axis]++;
    if (!isFinest[0] && !isFinest[1]) step[2]++;
  }
  return step;
}

/** Whole chunks, as many as make a box of a handy size. */
function boxShapeOf({ shape, chunkShape }: StoredImage): number[] {
  const box = shape.map((length, axis) => Math.min(chunkShape[axis], length));
  for (const axis of box.keys()) box[axis] = Math.ceil(box[axis] / Math.ceil(sizeOf(box) / MOST_BOX_VOXELS));
  for (let axis = box.length - 1; axis >= 0; axis--) {
    box[axis] = Math.min(box[axis] * Math.max(Math.floor(BOX_VOXELS / sizeOf(box)), 1), shape[axis]);
  }
  return box;
}

/** Part of a row along x, whose values are `values[first]`, `values[first + stride]` and so on. */
interface Row {
  readonly values: TypedArray;
  readonly first: number;
  readonly stride: number;
  readonly length: number;
  /** The voxel at which it starts. */
  readonly start: Triple;
  /** The place in the result of the cell at x = 0 of this row. */
  readonly firstCell: number;
}

async function forEachRow(stored: StoredImage, grid: Grid, visit: (row: Row) => void): Promise<void> {
  const boxShape = boxShapeOf(stored);
  const buffer = allocate(stored.dtype, sizeOf(boxShape));
  const axes = [..."XYZ"].map((letter) => stored.axes.indexOf(letter));
  const [width, height] = cellsOf(grid);
  const whole = wholeBox(stored.shape);
  for (const cell of cellsUnder(whole, boxShape)) {
    const box = intersection(cell, whole);
    const values = buffer.subarray(0, sizeOf(box.shape));
    await stored.readBox(box, values);
    const [left, top, front] = axes.map((axis) => box.start[axis] ?? 0);
    const [length, rows, planes] = axes.map((axis) => box.shape[axis] ?? 1);
    const [stride, rowStride, planeStride] = axes.map((axis) => sizeOf(box.shape.slice(axis + 1)));
    for (let z = front; z < front + planes; z++) {
      for (let y = top; y < top + rows; y++) {
        const first = (z - front) * planeStride + (y - top) * rowStride;
        const firstCell = (Math.floor(z / grid.step[2]) * height + Math.floor(y / grid.step[1])) * width;
        visit({ values, first, stride, length, start: [left, y, z], firstCell });
      }
    }
  }
}

/** The mean of each cell's voxels that are not NaN. That of integers is rounded, and 64-bit ones become float64. */
export async function downsampleImage(stored: StoredImage, grid: Grid): Promise<NumberArray> {
  const { size, step } = grid;
  const cells = cellsOf(grid);
  const means = allocate(isBigInteger(stored.dtype) ? "float64" : stored.dtype, sizeOf(cells)) as NumberArray;
  if (sizeOf(step) === 1) {
    await forEachRow(stored, grid, ({ values, first, stride, length, start, firstCell }) => {
      for (let x = 0; x < length; x++) means[firstCell + start[0] + x] = Number(values[first + x * stride]);
    });
    return means;
  }

  const sums = new Float64Array(means.length);
  const missing = isFloat(stored.dtype) ? new Uint32Array(means.length) : undefined;
  const cellAt = new Int32Array(size[0]).map((_, x) => x / step[0]);
  await forEachRow(stored, grid, ({ values, first, stride, length, start: [left], firstCell }) => {
    for (let x = 0; x < length; x++) {
      const value = Number(values[first + x * stride]);
      if (missing && Number.isNaN(value)) missing[firstCell + cellAt[left + x]]++;
      else sums[firstCell + cellAt[left + x]] += value;
    }
  });
  const [widths, heights, depths] = cells.map((count, axis) =>
    new Int32Array(count).map((_, place) => Math.min(step[axis], size[axis] - place * step[axis])),
  );
  let cell = 0;
  for (const depth of depths) {
    for (const height of heights) {
      for (let x = 0; x < widths.length; x++, cell++) {
        const voxels = depth * height * widths[x];
        means[cell] = missing ? sums[cell] / (voxels - missing[cell]) : Math.round(sums[cell] / voxels);
      }
    }
  }
  return means;
}

/** The label in the middle of each cell. An object that covers no middle gets the empty cells that it touches. */
export async function downsampleLabels(stored: StoredImage, grid: Grid): Promise<TypedArray> {
  const { size, step } = grid;
  const labels = allocate(stored.dtype, sizeOf(cellsOf(grid)));
  const others = sizeOf(step) > 1 ? allocate(stored.dtype, labels.length) : undefined;
  const cellAt = new Int32Array(size[0]).map((_, x) => x / step[0]);
  const isMiddle = size.map((length, axis) =>
    new Uint8Array(length).map((_, place) => {
      const first = place - (place % step[axis]);
      return Number(place === first + (Math.min(step[axis], length - first) >> 1));
    }),
  );
  await forEachRow(stored, grid, ({ values, first, stride, length, start: [left, y, z], firstCell }) => {
    const isMiddleRow = isMiddle[1][y] && isMiddle[2][z];
    for (let x = 0; x < length; x++) {
      const label = values[first + x * stride];
      if (!label) continue;
      const target = others && !(isMiddleRow && isMiddle[0][left + x]) ? others : labels;
      target[firstCell + cellAt[left + x]] = label;
    }
  });
  if (others) keepSmallObjects(labels, others);
  return labels;
}

function keepSmallObjects(labels: TypedArray, others: TypedArray): void {
  const unseen = new Set<number | bigint>();
  for (let cell = 0; cell < labels.length; cell++) if (others[cell] && !labels[cell]) unseen.add(others[cell]);
  for (let cell = 0; cell < labels.length; cell++) if (labels[cell] !== labels[cell - 1]) unseen.delete(labels[cell]);
  for (let cell = 0; cell < labels.length; cell++) {
    if (others[cell] && !labels[cell] && unseen.has(others[cell])) labels[cell] = others[cell];
  }
}
