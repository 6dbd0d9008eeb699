/**
 * Cell z, y, x is the cube between the voxels z - 1 and z, y - 1 and y, x - 1 and x, so cells reach past the volume on
 * every side. Rows of cells are padded to whole runs of 32, and a run's cells are the bits of a word.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { scanToTotal } from "../../array/scan.js";
import type { Workspace } from "../../array/workspace.js";
import type { Bound, In, Out, Thread } from "../../compiler/language.js";
import { ArgumentError } from "../../errors.js";
import { ceilDivide, describeShape, MAX_ELEMENTS, type Shape, sizeOf } from "../../shape.js";
import { unravel } from "../volume.js";

/** With up to five triangles in each, their corners can still be counted in int32. */
const MOST_CELLS = Math.floor(MAX_ELEMENTS / 15);

export const CORNERS = [0, 1].flatMap((z) => [0, 1].flatMap((y) => [0, 1].map((x) => [z, y, x])));

export function runsOf({ operation }: Workspace, shape: Shape): Shape {
  const runs = [shape[0] + 1, shape[1] + 1, ceilDivide(shape[2] + 1, 32)];
  if (32 * sizeOf(runs) <= MAX_ELEMENTS) return runs;
  const expected = `one of at most ${MAX_ELEMENTS} cells, with rows padded to multiples of 32`;
  const remedy = "Work on the data in parts.";
  throw new ArgumentError(operation, { argument: "shape", expected, received: describeShape(shape), remedy });
}

function cellGrid(_k: Thread, [depth, height, width]: readonly number[]): number[] {
  return [depth + 1, height + 1, (width + 32) & ~31];
}

/** The position of a cell's lowest corner. */
function originOf(
  k: Thread & Bound<{ cellGrid: typeof cellGrid; unravel: typeof unravel }>,
  cell: number,
  shape: readonly number[],
): number[] {
  return k.unravel(cell, k.cellGrid(shape)).map((at) => at - 1);
}

export function isWithin(k: Thread, position: readonly number[], shape: readonly number[]): boolean {
  return position.every((at, axis) => k.uint32(at) < k.uint32(shape[axis]));
}

export const CELL_HELPERS = { cellGrid, originOf, isWithin, unravel };

export function requireMeshable({ operation }: Workspace, cells: number): number {
  if (cells <= MOST_CELLS) return cells;
  throw new ArgumentError(operation, {
    argument: "surface",
    expected: `one that crosses at most ${MOST_CELLS} cells`,
    received: `one that crosses ${cells}`,
    remedy: "Smooth the data, or work on it in parts.",
  });
}

const countCells = libraryKernel(function countCells(k, runs: In<"uint32">, counts: Out<"int32">) {
  const [run] = k.index;
  counts[run] = run < runs.length ? k.popcount(runs[run]) : 0;
});

const writeCells = libraryKernel(function writeCells(k, runs: In<"uint32">, starts: In<"int32">, cells: Out<"int32">) {
  const [run] = k.index;
  let next = starts[run];
  for (let bits = runs[run]; bits !== 0; bits &= bits - 1) cells[next++] = 32 * run + 31 - Math.clz32(bits & -bits);
});

/** The cells whose bits are set, ascending, and where each run starts among them. */
export async function listCells(
  work: Workspace,
  runs: NDArray<"uint32">,
): Promise<{ cells: NDArray<"int32">; runStarts: NDArray<"int32"> }> {
  const runStarts = work.empty([runs.size + 1], "int32");
  countCells.launch(runStarts.shape, runs, runStarts);
  const cells = work.empty([requireMeshable(work, await scanToTotal(runStarts))], "int32");
  writeCells.launch([runs.size], runs, runStarts, cells);
  return { cells, runStarts };
}
