// The smaller copies of an image, which each page lists as its SubIFDs.
import { damaged } from "../format-error.js";
import type { Directory } from "./directory.js";
import { readPage } from "./page.js";
import { firstOf, readAlikePages } from "./pages.js";
import { findPixelAxes } from "./pixels.js";
import type { Stack } from "./stack.js";

export function countLevels({ pages }: Stack): number {
  return 1 + firstOf(pages).directory.count("SubIfds");
}

/** A whole factor, if rounding explains the rest. */
function reductionOf(full: number, reduced: number): number {
  const whole = Math.round(full / reduced);
  return Math.abs(full / whole - reduced) < 1 ? whole : full / reduced;
}

export async function atLevel(stack: Stack, level: number): Promise<Stack> {
  if (level === 0) return stack;
  const full = firstOf(stack.pages);
  const directories: Directory[] = [];
  for (let index = 0; index < stack.pages.length; index++) {
    const { directory } = stack.pages.at(index) ?? full;
    if (index > 0 && directory === full.directory) throw damaged(`level ${level} has only one of its pages`);
    directories.push(await directory.child(level - 1));
  }
  const first = await readPage(directories[0]);
  const hasSameSamples = first.planes === full.planes && first.interleaved === full.interleaved;
  if (!hasSameSamples || first.width > full.width || first.height > full.height) {
    throw damaged(`level ${level} is no smaller copy of its image`);
  }
  const [yAxis, xAxis] = findPixelAxes(stack.shape, full).inPlane;
  const { Z, Y, X } = stack.lengths;
  return {
    ...stack,
    pages: await readAlikePages(directories, first),
    shape: stack.shape.map((length, axis) => (axis === yAxis ? first.height : axis === xAxis ? first.width : length)),
    lengths: {
      Z,
      Y: { ...Y, value: Y.value && Y.value * reductionOf(full.height, first.height) },
      X: { ...X, value: X.value && X.value * reductionOf(full.width, first.width) },
    },
  };
}
