import type { Complex } from "../../dtype.js";

/** Several lines side by side in a group's memory, a row per sample. Each shape lays it out and walks it in its own way. */
export interface Block {
  get(row: number, line: number): Complex;
  set(row: number, line: number, value: Complex): void;
  /** `prepare` does what all lines share, and gives the work for one line. */
  forEach(count: number, prepare: (item: number) => (line: number) => void): void;
  /** Moves `rows` samples of each line between the block and an array in which they are `stride` apart. */
  move(rows: number, stride: number, mover: Mover): void;
}

export interface Mover {
  /** The whole numbers that the other two need to know of a line. */
  locate(line: number): readonly number[];
  take(row: number, line: number, place: readonly number[]): Complex;
  put(row: number, line: number, place: readonly number[], value: Complex): void;
}

/** What the host needs to know of a shape's blocks. */
export interface BlockLimits {
  /** Complex values per block. */
  readonly cells: number;
  /** The longest line that takes a single pass, if its samples are neighbours and if they are not. */
  readonly longestRow: number;
  readonly longestColumn: number;
  /** The most that one pass does of a longer line. */
  readonly longestPart: number;
  linesPerBlock(rows: number, lineCount: number): number;
}
