/** Where the volumes lie, in physical units. */
import { sizeOf } from "../../shape.js";
import { cellsOf, type Grid, LONGEST_SIDE, type Triple } from "../html/scene.js";
import { clamp } from "./numbers.js";
import { AXES, over, plus, times } from "./vectors.js";

export interface Box {
  readonly low: Triple;
  readonly extents: Triple;
}

const MOST_CELLS = 2 ** 25;

function ownBox(grid: Grid): Box {
  const extents = cellsOf(grid).map((cells, axis) => cells * grid.step[axis] * grid.spacing[axis]);
  return { low: times(grid.spacing, -0.5), extents };
}

/** The finest grid, continued until it covers the others, so that its own values need no resampling. */
function spanAlong(axis: number, grids: readonly Grid[]): { low: number; cell: number; cells: number } {
  const cellOf = ({ step, spacing }: Grid): number => step[axis] * spacing[axis];
  const finest = grids.reduce((best, grid) => (cellOf(grid) < cellOf(best) ? grid : best));
  const [cell, start] = [cellOf(finest), ownBox(finest).low[axis]];
  const boxes = grids.map(ownBox);
  const cellsFor = (length: number): number => Math.ceil(length / cell - 1e-3);
  const before = cellsFor(start - Math.min(...boxes.map(({ low }) => low[axis])));
  const after = cellsFor(Math.max(...boxes.map(({ low, extents }) => low[axis] + extents[axis])) - start);
  return { low: start - before * cell, cell, cells: before + after };
}

/** The box around all grids. Positions are told in voxels of the first one that has depth. */
export class Space implements Box {
  readonly low: Triple;
  readonly extents: Triple;
  readonly grid: Grid;
  readonly isFlat: boolean;
  /** The cells of one grid that holds them all. */
  readonly cells: Triple;

  constructor(grids: readonly Grid[]) {
    const deep = grids.filter(({ size }) => size[2] > 1);
    this.grid = deep[0] ?? grids[0];
    this.isFlat = deep.length === 0;
    const gridsAlong = (axis: number): readonly Grid[] => (axis < 2 ? grids : this.isFlat ? [this.grid] : deep);
    const spans = AXES.map((axis) => spanAlong(axis, gridsAlong(axis)));
    this.low = spans.map(({ low }) => low);
    this.extents = spans.map(({ cell, cells }) => cell * cells);
    const wanted = spans.map(({ cells }) => Math.min(cells, LONGEST_SIDE));
    const shrink = Math.min(Math.cbrt(MOST_CELLS / sizeOf(wanted)), 1);
    this.cells = wanted.map((cells) => Math.ceil(cells * shrink));
  }

  get middle(): Triple {
    return plus(this.low, this.extents, 0.5);
  }

  /** A 2D layer shows in every slice of a stack. */
  boxOf(grid: Grid): Box {
    const { low, extents } = ownBox(grid);
    return grid.size[2] > 1
      ? { low, extents }
      : { low: low.with(2, this.low[2]), extents: extents.with(2, this.extents[2]) };
  }

  /** From 0 to 1 along each axis. */
  fractionOf(point: Triple): Triple {
    return over(plus(point, this.low, -1), this.extents);
  }

  lastVoxel(axis: number): number {
    const { size, spacing } = this.grid;
    const end = this.low[axis] + this.extents[axis];
    const isOwnEnd = end < ownBox(this.grid).extents[axis];
    return isOwnEnd ? size[axis] - 1 : Math.ceil(end / spacing[axis] - 1e-6) - 1;
  }

  voxelAt(point: Triple): Triple {
    return over(point, this.grid.spacing).map((place) => Math.round(place) || 0);
  }

  contains(point: Triple): boolean {
    return this.voxelAt(point).every((place, axis) => place >= 0 && place <= this.lastVoxel(axis));
  }

  /** The centre of the nearest voxel. */
  snap(point: Triple): Triple {
    return this.voxelAt(point).map((place, axis) => clamp(place, 0, this.lastVoxel(axis)) * this.grid.spacing[axis]);
  }
}

/** The place among a layer's values of the cell at a point, or -1. */
export function cellAt(grid: Grid, point: Triple): number {
  const { size, spacing, step } = grid;
  const voxel = AXES.map((axis) => (axis === 2 && size[2] === 1 ? 0 : Math.round(point[axis] / spacing[axis])));
  if (!voxel.every((place, axis) => place >= 0 && place < size[axis])) return -1;
  const [x, y, z] = over(voxel, step).map(Math.floor);
  const [width, height] = cellsOf(grid);
  return (z * height + y) * width + x;
}

export function middleOfCell(grid: Grid, cell: number): Triple {
  const { size, spacing, step } = grid;
  const [width, height] = cellsOf(grid);
  return [cell % width, Math.floor(cell / width) % height, Math.floor(cell / width / height)].map(
    (place, axis) => Math.min(place * step[axis] + (step[axis] >> 1), size[axis] - 1) * spacing[axis],
  );
}
