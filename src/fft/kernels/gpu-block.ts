/** The GPU shape: a group's threads share a block of a power of two of lines. */
import type { Capabilities } from "../../backends/contract.js";
import type { Thread } from "../../compiler/language.js";
import { type ComplexType, itemSize } from "../../dtype.js";
import type { Block, BlockLimits } from "./block.js";

const MOST_BLOCK_BYTES = 32 * 1024;
/** With four threads or more to a line, a row is written in whole sectors. */
const MOST_LINES = 64;
/** A small transform is spread over more groups, down to this many values each. */
const LEAST_CELLS = 1024;
export const LOADS_IN_FLIGHT = 4;

export function gpuLimits({ sharedBytes, residentGroups }: Capabilities, dtype: ComplexType): BlockLimits {
  const floorToPower = (count: number): number => 2 ** Math.floor(Math.log2(count));
  const cells = floorToPower(Math.min(sharedBytes, MOST_BLOCK_BYTES) / itemSize(dtype));
  return {
    cells,
    longestRow: cells,
    longestColumn: cells / 2,
    longestPart: cells / 4,
    linesPerBlock(rows, lineCount) {
      const wanted = Math.max(lineCount / residentGroups, LEAST_CELLS / rows, 4);
      return floorToPower(Math.min(wanted, cells / rows, MOST_LINES));
    },
  };
}

/** The block is `width` lines wide, of which the first `lines` exist. */
export function gpuBlock(
  k: Thread & { cells: number; dtype: ComplexType; LOADS_IN_FLIGHT: number },
  width: number,
  lines: number,
): Block {
  const values = k.shared(k.dtype, k.cells);
  const threadsPerLine = (k.groupSize / width) | 0;
  const [ownRow, ownLine] = [(k.thread / width) | 0, k.thread & (width - 1)];
  // Without the higher bits mixed in, rows that are a power of two apart would share a bank.
  const cellAt = (row: number, line: number): number => {
    const cell = row * width + line;
    return cell ^ (((cell >> 4) ^ (cell >> 8)) & 15);
  };
  return {
    get: (row, line) => values[cellAt(row, line)],
    set: (row, line, value) => {
      values[cellAt(row, line)] = value;
    },
    forEach: (count, prepare) => {
      if (ownLine < lines) for (let item = ownRow; item < count; item += threadsPerLine) prepare(item)(ownLine);
    },
    move: (rows, stride, { locate, take, put }) => {
      // Neighbouring threads take neighbours in the array.
      const line = stride === 1 ? (k.thread / threadsPerLine) | 0 : ownLine;
      const firstRow = stride === 1 ? k.thread & (threadsPerLine - 1) : ownRow;
      if (line >= lines) return;
      const place = locate(line);
      for (let first = firstRow; first < rows; first += k.LOADS_IN_FLIGHT * threadsPerLine) {
        const batch = k.unroll(k.LOADS_IN_FLIGHT).map((turn) => first + turn * threadsPerLine);
        const taken = batch.map((row) => take(Math.min(row, rows - 1), line, place));
        for (const [turn, row] of batch.entries()) if (row < rows) put(row, line, place, taken[turn]);
      }
    },
  };
}
