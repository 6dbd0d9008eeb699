/** From a table with an entry per run back to voxels. A GPU thread makes four voxels; the CPU fills run by run. */
import { gather } from "../../array/index-lists.js";
import { libraryKernel } from "../../array/kernel.js";
import type { NDArray } from "../../array/ndarray.js";
import { wordsOf } from "../../array/words.js";
import type { Workspace } from "../../array/workspace.js";
import type { In, Int, Out, Thread } from "../../compiler/language.js";
import { type DType, itemSize } from "../../dtype.js";
import { ceilDivide } from "../../shape.js";
import { forEachPiece, inQuads, type Objects, type RunIndex, type Runs } from "./runs.js";

/** The table's entries for the four voxels from `first` on. */
function lookUpQuad(k: Thread, table: In<"int32">, first: number, ...[foreground, starts, before]: RunIndex): number[] {
  const [word, bit] = [first >> 5, first & 31];
  const [inside, begun, earlier] = [foreground[word] >>> bit, starts[word], before[word]];
  return k
    .unroll(4)
    .map((step) => table[(earlier + k.popcount(begun << (31 - step - bit))) * k.int32((inside >>> step) & 1)]);
}

const helpers = { lookUpQuad };

const paintQuads = libraryKernel(
  function paintQuads(k, table: In<"int32">, labels: Out<"int32">, ...index: RunIndex) {
    const first = 4 * k.index[0];
    k.store4(labels, first, k.lookUpQuad(table, first, ...index));
  },
  { helpers },
);

/** Narrow elements are stored as whole words, which is much faster on a GPU. */
const replaceQuads = libraryKernel(
  function replaceQuads(k, flags: In<"int32">, source: In, value: number, target: Out, ...index: RunIndex) {
    const [quad] = k.index;
    const old = k.load4(source, 4 * quad);
    const values = k.lookUpQuad(flags, 4 * quad, ...index).map((flag, step) => (flag !== 0 ? value : old[step]));
    if (k.bytes >= 4) k.store4(target, 4 * quad, values);
    else {
      const [perWord, bits] = [4 / k.bytes, 8 * k.bytes];
      for (const word of k.unroll(k.bytes)) {
        target[quad * k.bytes + word] = k
          .unroll(perWord)
          .reduce((packed, step) => packed | ((values[word * perWord + step] & (2 ** bits - 1)) << (step * bits)), 0);
      }
    }
  },
  { constants: { bytes: 4 }, helpers },
);

/** With `replaces`, the table holds flags as for `replaceQuads`, and otherwise labels. */
const paintPieces = libraryKernel(
  function paintPieces(k, table: In<"int32">, source: In, value: number, target: Out, ...index: RunIndex) {
    const [word] = k.index;
    const paint = (run: number, begin: number, length: Int): void => {
      const entry = table[run];
      for (const i of k.spread(begin, begin + length))
        target[i] = !k.replaces ? entry : entry !== 0 ? value : source[i];
    };
    paint(0, 32 * word, Math.min(target.length - 32 * word, 32));
    k.forEachPiece(word, index, (run, piece) => {
      if (k.replaces && table[run] === table[0]) return;
      paint(run, 32 * word + 31 - Math.clz32(piece & -piece), k.popcount(piece));
    });
  },
  { constants: { replaces: false }, helpers: { forEachPiece } },
);

/** A label image in which each run has its entry of `table`. */
export function paintRuns(work: Workspace, { image, index }: Runs, table: NDArray<"int32">): NDArray<"int32"> {
  const labels = work.empty(image.shape, "int32");
  if (work.device.capabilities.wideGroups)
    paintQuads.launch([ceilDivide(image.size, 4)], table, inQuads(labels), ...index);
  else paintPieces.launch(index[0].shape, table, table, 0, labels.ravel(), ...index);
  return labels;
}

/** A copy of the image with `value` in each object whose flag is not 0. The first flag is the background's. */
export function replaceObjects<D extends DType>(
  work: Workspace,
  { image, index, owners }: Objects,
  flags: NDArray<"int32">,
  value: number,
): NDArray<D> {
  const result = work.empty(image.shape, image.dtype as D);
  const table = gather(flags, owners);
  if (work.device.capabilities.wideGroups) {
    const bytes = itemSize(image.dtype);
    const target = bytes < 4 ? wordsOf(result) : inQuads(result);
    replaceQuads.with({ bytes }).launch([ceilDivide(image.size, 4)], table, inQuads(image), value, target, ...index);
  } else
    paintPieces.with({ replaces: true }).launch(index[0].shape, table, image.ravel(), value, result.ravel(), ...index);
  return result;
}
