/**
 * A volume as runs: stretches of one value along x. They are numbered from 1 in C order, and 0 stands for all of the
 * background. Three words per 32 voxels tell any voxel's run, so that all other work is done on the list of runs.
 */
import { packFlags } from "../../array/compact.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { scanToTotal } from "../../array/scan.js";
import { wordsOf } from "../../array/words.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Int, Out, Thread } from "../../compiler/language.js";
import { type DType, integerRange } from "../../dtype.js";
import { ceilDivide, roundUp } from "../../shape.js";

/** Per 32 voxels in C order: the bits of those in a run, the bits of those that start one, and the runs so far. */
export type RunIndex = [foreground: In<"uint32">, starts: In<"uint32">, before: In<"int32">];

export interface Runs {
  readonly image: NDArray;
  readonly index: [NDArray<"uint32">, NDArray<"uint32">, NDArray<"int32">];
  /** The flat index of each run's first voxel, from run 1 on. */
  readonly firsts: NDArray<"int32">;
}

/** Runs sorted into objects, which are numbered from 1 to `count`. */
export interface Objects extends Runs {
  /** The object of each run, from run 0 on, whose object is 0. */
  readonly owners: NDArray<"int32">;
  readonly count: number;
}

/** Kernel helper: the run of a voxel. */
export function runAt(k: Thread, voxel: number, ...[foreground, starts, before]: RunIndex): number {
  const [word, bit] = [voxel >> 5, voxel & 31];
  const run = before[word] + k.popcount(starts[word] << (31 - bit));
  return (foreground[word] >>> bit) & 1 ? run : 0;
}

/** Kernel helper: calls `use` with each run that reaches into a word, and with the bits that it has there. */
export function forEachPiece(
  _k: Thread,
  word: number,
  [foreground, starts, before]: RunIndex,
  use: (run: number, piece: number) => void,
): void {
  let [rest, begun] = [foreground[word], starts[word]];
  for (let run = before[word]; rest !== 0; run++) {
    const piece = rest & ~begun & (begun - 1);
    if (piece !== 0) use(run, piece);
    rest ^= piece;
    begun &= begun - 1;
  }
}

/** A plain array as a list that can be taken four elements at a time. */
export function inQuads<D extends DType>(array: NDArray<D>): NDArray<D> {
  return array.reinterpret(array.dtype, [roundUp(array.size, 4)]);
}

/** The bits of the 32 voxels from `first` on that are in the foreground, and of those that differ from the one before. */
function compareFlags(k: Thread & { packFlags(...args: unknown[]): number }, ...args: Comparison): number[] {
  const [words, first, size, background] = args;
  const flags = k.packFlags(words, first, size);
  const previous = words[Math.max((first >> 2) - 1, 0)] >>> 24;
  return [background === 1 ? ~flags : flags, flags ^ ((flags << 1) | previous)];
}

function compareValues(k: Thread, ...[values, first, size, background]: Comparison): number[] {
  const quads = k.unroll(8).map((quad) => k.load4(values, Math.min(first + 4 * quad, (size - 1) & ~3)));
  let previous = values[Math.max(first - 1, 0)];
  let [inside, changes] = [k.uint32(0), k.uint32(0)];
  for (const bit of k.unroll(32)) {
    const value = quads[bit >> 2][bit & 3];
    inside |= k.uint32(value !== background) << bit;
    changes |= k.uint32(value !== previous) << bit;
    previous = value;
  }
  return [inside, changes];
}

type Comparison = [elements: In<"uint32">, first: number, size: number, background: number];

const packRuns = libraryKernel(
  function packRuns(
    k,
    elements: In,
    size: Int,
    width: Int,
    background: number,
    hasBackground: boolean,
    foreground: Out<"uint32">,
    starts: Out<"uint32">,
    counts: Out<"int32">,
  ) {
    const [word] = k.index;
    const first = 32 * word;
    const args: Comparison = [elements as In<"uint32">, first, size, background];
    let [inside, changes] = k.isMask ? k.compareFlags(...args) : k.compareValues(...args);
    const all = k.uint32(0xffffffff);
    inside = (hasBackground ? inside : all) & (all >>> Math.max(32 - (size - first), 0));
    const x = first % width;
    for (let bit = x === 0 ? 0 : width - x; bit < 32; bit += Math.min(width, 32)) changes |= k.uint32(1) << bit;
    foreground[word] = inside;
    starts[word] = inside & changes;
    counts[word] = k.popcount(inside & changes);
  },
  { constants: { isMask: false }, helpers: { packFlags, compareFlags, compareValues } },
);

const listRuns = libraryKernel(function listRuns(k, starts: In<"uint32">, before: In<"int32">, firsts: Out<"int32">) {
  const [word] = k.index;
  let run = before[word];
  for (let rest = starts[word]; rest !== 0; rest &= rest - 1) firsts[run++] = 32 * word + 31 - Math.clz32(rest & -rest);
});

/** The runs of a plain bool or integer array. Those of a bool array are its true voxels, unless `background` is 1. */
export async function findRuns(work: Workspace, image: NDArray, background = 0): Promise<Runs> {
  const words = ceilDivide(image.size, 32);
  const [foreground, starts] = [work.empty([words], "uint32"), work.empty([words], "uint32")];
  // The scan leaves the total in the spare last element, whatever that held.
  const before = work.empty([words + 1], "int32");
  const isMask = image.dtype === "bool";
  const [least, greatest] = integerRange(image.dtype);
  const isPossible = background >= least && background <= greatest;
  const [elements, width] = [isMask ? wordsOf(image) : inQuads(image), image.shape.at(-1) ?? 1];
  packRuns
    .with({ isMask })
    .launch(
      [words],
      elements,
      image.size,
      width,
      isPossible ? background : 0,
      isMask || isPossible,
      foreground,
      starts,
      before,
    );
  const count = await scanToTotal(before);
  const firsts = work.empty([count], "int32");
  listRuns.launch([words], starts, before, firsts);
  return { image, index: [foreground, starts, before], firsts };
}
