/**
 * The CPU shape for the maximum of a box across the rows. A thread takes as many outputs as the box is long, on a strip
 * of lines. One sweep leaves the maxima of the windows' first parts in the target, and a second adds their last parts.
 */
import { libraryKernel } from "../../array/kernel.js";
import type { View } from "../../array/view.js";
import type { In, Int, Out } from "../../compiler/language.js";
import { ceilDivide } from "../../shape.js";
import { type BorderMode, borderIndex, orFill } from "../border.js";
import { ANY_FORMAT, decode, encode, formatOf, type Reading } from "./keys.js";
import type { AxisWindow } from "./window.js";

const LINES_PER_STRIP = 1024;

const maximaInSweeps = libraryKernel(
  function maximaInSweeps(
    k,
    source: In,
    target: Out,
    [length, inner, size, before]: readonly Int[],
    cval: number,
    isReversed: boolean,
  ) {
    const greatest = k.shared(k.keyType, k.LINES_PER_STRIP);
    const [outer, strip, block] = k.group;
    const lines = Math.min(inner - strip * k.LINES_PER_STRIP, k.LINES_PER_STRIP);
    const corner = outer * length * inner + strip * k.LINES_PER_STRIP;
    const first = block * size;
    const count = Math.min(length - first, size);
    const takeIn = (step: number, use: (key: number, line: number) => void): void => {
      const position = first - before + step;
      const start = corner + k.borderIndex(position, length) * inner;
      for (const line of k.spread(lines)) {
        const sample = k.orFill(source[start + line], position, length, cval);
        const key = Math.max(greatest[line], k.encode(sample, isReversed));
        greatest[line] = key;
        use(key, line);
      }
    };

    for (const line of k.spread(lines)) greatest[line] = 0;
    for (let step = size - 1; step >= 0; step--) {
      // Steps past the last output write to its place, and it comes after them.
      const start = corner + (first + Math.min(step, count - 1)) * inner;
      takeIn(step, (key, line) => {
        target[start + line] = k.decode(key, isReversed);
      });
    }
    for (const line of k.spread(lines)) greatest[line] = 0;
    for (let step = 1; step < count; step++) {
      const start = corner + (first + step) * inner;
      takeIn(size - 1 + step, (key, line) => {
        target[start + line] = k.decode(Math.max(key, k.encode(target[start + line], isReversed)), isReversed);
      });
    }
  },
  {
    constants: { ...ANY_FORMAT, LINES_PER_STRIP, mode: "nearest" as BorderMode },
    helpers: { borderIndex, orFill, encode, decode },
    groupSize: 1,
  },
);

export function filterInSweeps(source: View, target: View, window: AxisWindow, reading: Reading): void {
  const { lines, size, before } = window;
  const [outer, length, inner] = lines;
  const grid = [outer, ceilDivide(inner, LINES_PER_STRIP), ceilDivide(length, size)];
  maximaInSweeps
    .with({ ...formatOf(source.dtype), mode: reading.mode })
    .launch(grid, source, target, [length, inner, size, before], reading.cval, reading.isReversed);
}
