/** One pass over an array: each group loads a block of lines, transforms them in its own memory, and stores them. */
import { deviceGroup, type LibraryKernel, libraryKernel } from "../../array/kernel.js";
import type { Float, In, Int, Out } from "../../compiler/language.js";
import type { ComplexType, FloatType } from "../../dtype.js";
import type { Block } from "./block.js";
import { CPU_LINES, cpuBlock } from "./cpu-block.js";
import { gpuBlock, LOADS_IN_FLIGHT } from "./gpu-block.js";
import { FINE_BITS, PACKING_HELPERS, type Packing, type PackingThread } from "./packings.js";

/** Lengths are not among these, so a few compiled kernels serve them all. */
interface PassConstants {
  readonly dtype: ComplexType;
  readonly partType: FloatType;
  readonly cells: number;
  /** The butterflies that are compiled in. */
  readonly radices: readonly number[];
  readonly reads: Packing;
  readonly writes: Packing;
  /** Whether the pass is one of several, and its blocks' lines are interleaved parts of the array's. */
  readonly isPartial: boolean;
  readonly hasBefore: boolean;
  readonly hasAfter: boolean;
}

interface PassThread extends PackingThread, PassConstants {
  block(width: number, lines: number): Block;
  transformBlock(block: Block, size: number, stages: readonly number[], twiddles: Table): void;
}

type Table = In<ComplexType>;

/** Cooley and Tukey's decimation in time, in place. The rows start in digit-reversed order, and end in their own. */
function transformBlock(k: PassThread, block: Block, size: number, stages: readonly number[], twiddles: Table): void {
  const merge = (radix: number, span: number): void =>
    block.forEach((size / radix) | 0, (item) => {
      const phase = item % span;
      const rows = k.unroll(radix).map((leg) => (item - phase) * radix + phase + leg * span);
      const turns = k.unroll(1, radix).map((leg) => twiddles[leg * span + phase]);
      return (line) => {
        const values = rows.map((row) => block.get(row, line));
        const turned = values.map((value, leg) => (leg === 0 ? value : k.times(value, turns[leg - 1])));
        for (const [leg, value] of k.butterfly(turned).entries()) block.set(rows[leg], line, value);
      };
    });
  for (let stage = 0, span = 1; span < size; stage++) {
    const wanted = stages.map((radix) => k.int32(radix))[stage];
    for (const radix of k.radices) if (wanted === radix) merge(radix, span);
    span *= wanted;
    k.barrier();
  }
}

/**
 * Lines of `length` take passes of Stockham's algorithm, each with a radix of `size`; `done` is the product of the
 * earlier ones. `before` and `after` multiply the samples, and a `sign` of -1 makes the transform an inverse one.
 */
function fourierPass(
  k: PassThread,
  source: In,
  target: Out,
  twiddles: Table,
  order: In<"int32">,
  roots: Table,
  before: Table,
  after: Table,
  stages: readonly Int[],
  lines: readonly Int[],
  ends: readonly Int[],
  [sign, scale]: readonly Float[],
): void {
  const [length, size, done, inner, lineCount, width] = lines.map((count) => k.int32(count));
  const [sourceLength, sourceCount, targetLength] = ends.map((count) => k.int32(count));
  const firstLine = k.group[0] * width;
  const block = k.block(width, Math.min(width, lineCount - firstLine));
  const parts = k.isPartial ? (length / size) | 0 : 1;
  const locate = (line: number, storedLength: number): number[] => {
    const slab = ((firstLine + line) / inner) | 0;
    const outer = k.isPartial ? (slab / parts) | 0 : slab;
    const start = outer * storedLength * inner + firstLine + line - slab * inner;
    const part = slab - outer * parts;
    return k.isPartial ? [start, part, part % done] : [start];
  };

  const rootStep = k.isPartial ? 2 * ((parts / done) | 0) : 0;
  block.move(size, parts * inner, {
    locate: (line) => locate(line, sourceLength),
    take: (row, _line, [start, part = 0, phase = 0]) => {
      const position = part + row * parts;
      const at = k.samplesOf(source, start, inner, sourceCount);
      const sample = k.repacked(k.reads, at, position, length, roots);
      const { re, im } = k.hasBefore ? k.times(sample, before[Math.min(position, before.length - 1)]) : sample;
      const value = { re, im: sign * im };
      return k.isPartial ? k.times(value, k.rootOfUnity(roots, row * phase * rootStep)) : value;
    },
    put: (row, line, _place, value) => block.set(order[row], line, value),
  });
  k.barrier();
  k.transformBlock(block, size, stages, twiddles);

  const isUntangled = k.writes === "untangled";
  block.move(isUntangled ? size + 1 : size, done * inner, {
    locate: (line) => locate(line, targetLength),
    take: (row, line) => k.repacked(isUntangled ? k.writes : "plain", (at) => block.get(at, line), row, length, roots),
    put: (row, _line, [start, part = 0, phase = 0], { re, im }) => {
      const position = k.isPartial ? (part - phase) * size + phase + row * done : row;
      if (position >= (k.writes === "pairs" ? targetLength >> 1 : targetLength)) return;
      const scaled = { re: scale * re, im: sign * (scale * im) };
      const value = k.hasAfter ? k.times(scaled, after[position]) : scaled;
      if (k.writes === "pairs") {
        target[start + 2 * position * inner] = value.re;
        target[start + (2 * position + 1) * inner] = value.im;
      } else if (target.dtype === k.dtype) (target as Out<ComplexType>)[start + position * inner] = value;
      else target[start + position * inner] = value.re;
    },
  });
}

type PassParameters = typeof fourierPass extends (k: never, ...args: infer Args) => void ? Args : never;

function passKernel(block: typeof gpuBlock | typeof cpuBlock): LibraryKernel<PassParameters, PassConstants> {
  return libraryKernel(fourierPass as (k: unknown, ...args: PassParameters) => void, {
    constants: { FINE_BITS, LOADS_IN_FLIGHT, CPU_LINES },
    helpers: { ...PACKING_HELPERS, transformBlock, block },
    groupSize: deviceGroup,
  }) as LibraryKernel<PassParameters, PassConstants>;
}

export const gpuPass = passKernel(gpuBlock);
export const cpuPass = passKernel(cpuBlock);
