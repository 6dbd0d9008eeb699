/** The CPU shape: one thread has a block in its cache, with real and imaginary parts apart so that lines are SIMD lanes. */
import type { Thread } from "../../compiler/language.js";
import type { FloatType } from "../../dtype.js";
import type { Block, BlockLimits } from "./block.js";

/** With fewer, a pass along an outer axis spends most of its time waiting for memory. */
export const CPU_LINES = 32;
const LONGEST = 2048;

export const CPU_LIMITS: BlockLimits = {
  cells: LONGEST * CPU_LINES,
  longestRow: LONGEST,
  longestColumn: LONGEST,
  longestPart: LONGEST / 2,
  linesPerBlock: () => CPU_LINES,
};

export function cpuBlock(
  k: Thread & { cells: number; partType: FloatType; CPU_LINES: number },
  _width: number,
  lines: number,
): Block {
  // Not a power of two, so that a butterfly's rows spread over the cache's sets.
  const pitch = 2 * k.CPU_LINES + 4;
  const parts = k.shared(k.partType, (k.cells / k.CPU_LINES) * pitch);
  return {
    get: (row, line) => ({ re: parts[row * pitch + line], im: parts[row * pitch + line + k.CPU_LINES] }),
    set: (row, line, { re, im }) => {
      parts[row * pitch + line] = re;
      parts[row * pitch + line + k.CPU_LINES] = im;
    },
    forEach: (count, prepare) => {
      for (let item = 0; item < count; item++) {
        const work = prepare(item);
        for (const line of k.spread(lines)) work(line);
      }
    },
    move: (rows, _stride, { locate, take, put }) => {
      const places = locate(0).map(() => k.shared("int32", k.CPU_LINES));
      for (let line = 0; line < lines; line++)
        for (const [item, value] of locate(line).entries()) places[item][line] = value;
      for (let row = 0; row < rows; row++) {
        for (const line of k.spread(lines)) {
          const place = places.map((column) => column[line]);
          put(row, line, place, take(row, line, place));
        }
      }
    },
  };
}
