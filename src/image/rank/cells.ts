/** A group's tile is `k.tile` successive cells of rows that lie `pitch` apart. It may begin anywhere in a row. */
import type { Bound, Thread } from "../../compiler/language.js";

export interface Cell {
  readonly row: number;
  readonly x: number;
  /** Its place in the tile. */
  readonly place: number;
}

type TileThread = Thread & { tile: number };

/** Kernel helper for the GPU shape: this thread's cells of the tile that begins at cell `first`. */
export function ownCells(k: TileThread, first: number, pitch: number): Cell[] {
  const rowStep = (k.groupSize / pitch) | 0;
  let row = ((first + k.thread) / pitch) | 0;
  let x = first + k.thread - row * pitch;
  return k.unroll(k.tile / k.groupSize).map((turn) => {
    const cell = { row, x, place: k.thread + turn * k.groupSize };
    x += k.groupSize - rowStep * pitch;
    row += x >= pitch ? rowStep + 1 : rowStep;
    x -= x >= pitch ? pitch : 0;
    return cell;
  });
}

/** Kernel helper: visits those of the tile's first `count` cells that are among the first `width` of their row. */
export function forEachCell(
  k: TileThread & Bound<{ ownCells: typeof ownCells }>,
  [first, count, pitch, width]: readonly number[],
  visit: (cell: Cell) => void,
): void {
  if (k.groupSize > 1) {
    for (const cell of k.ownCells(first, pitch)) if (cell.place < count && cell.x < width) visit(cell);
    return;
  }
  for (let row = (first / pitch) | 0; row * pitch < first + count; row++) {
    const start = row * pitch - first;
    for (const x of k.spread(Math.max(-start, 0), Math.min(count - start, width))) visit({ row, x, place: start + x });
  }
}
