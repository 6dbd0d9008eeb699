/** A block's labels wait for their final numbers on disk, as runs of equal values in C order. */
import { flatNonzero } from "../../array/compact.js";
import { gather } from "../../array/index-lists.js";
import type { NDArray } from "../../array/ndarray.js";
import type { DType, TypedArray } from "../../dtype.js";
import { flagFirsts } from "../../image/label-rows.js";
import { type Box, cellsUnder, forEachRun, intersection } from "../../io/boxes.js";
import { overlapped } from "../../io/overlap.js";
import { headerOf, type StoredImage } from "../../io/stored-image.js";
import { sizeOf } from "../../shape.js";
import type { StepContext } from "../steps/context.js";
import type { Painted } from "../steps/descriptions.js";

export interface Runs {
  readonly starts: Int32Array;
  readonly values: Int32Array;
  /** For each layer along the first axis, the run in which it starts. Then the number of runs. */
  readonly layers: Int32Array;
}

const BLOCKS_AT_ONCE = 4;

export async function encodeRuns(labels: NDArray<"int32">): Promise<Runs> {
  using flat = labels.ravel();
  using flags = flagFirsts(flat);
  using places = await flatNonzero(flags);
  using found = gather(flat, places);
  const [starts, values] = await Promise.all([places.read(), found.read()]);
  const [depth] = labels.shape;
  const layers = new Int32Array(depth + 1).fill(starts.length);
  for (let layer = 0, run = 0; layer < depth; layer++) {
    while (starts[run + 1] <= layer * (labels.size / depth)) run++;
    layers[layer] = run;
  }
  return { starts, values, layers };
}

/** Runs shorter than this are filled faster by a loop. */
const LEAST_FILL = 32;

function paint(
  { starts, values }: Omit<Runs, "layers">,
  ids: Int32Array,
  core: Box,
  target: Int32Array,
  box: Box,
): void {
  let next = 0;
  forEachRun(core, box, (from, to, length) => {
    target.fill(0, to, to + length);
    let run = next;
    while (run + 1 < starts.length && starts[run + 1] <= from) run++;
    for (let at = from; ; run++) {
      const runEnd = run + 1 < starts.length ? starts[run + 1] : Infinity;
      const [end, id] = [Math.min(runEnd, from + length), ids[values[run]]];
      if (id !== 0 && end - at >= LEAST_FILL) target.fill(id, to + at - from, to + end - from);
      else if (id !== 0) for (let place = to + at - from; place < to + end - from; place++) target[place] = id;
      at = end;
      if (end === from + length) break;
    }
    next = run;
  });
}

export function paintedImage({ input, grid, folder }: StepContext, { runs, ids }: Painted, dtype: DType): StoredImage {
  /** The lists of the blocks that were read last, since a writer comes back to them for each layer. */
  let recent = new Map<number, Promise<Int32Array>>();
  const idsOf = (block: number): Promise<Int32Array> =>
    recent.get(block) ?? folder.withRecord(ids, block, (record) => record.read("ids"));

  async function paintBlock(block: number, table: Promise<Int32Array>, box: Box, target: TypedArray): Promise<void> {
    const core = grid.boxOf(block);
    const { start, shape } = intersection(core, box);
    const readRuns = folder.withRecord(runs, block, async (record) => {
      const layers = await record.read<Int32Array>("layers", start[0] - core.start[0], shape[0] + 1);
      const [first, count] = [layers[0], layers[shape[0]] - layers[0] + 1];
      return {
        starts: await record.read<Int32Array>("starts", first, count),
        values: await record.read<Int32Array>("values", first, count),
      };
    });
    paint(...(await Promise.all([readRuns, table])), core, target as Int32Array, box);
  }

  return {
    ...headerOf(input),
    dtype,
    chunkShape: grid.blockShape.with(0, 1),
    async readBox(box, target) {
      if (sizeOf(box.shape) === 0) return;
      const blocks = [...cellsUnder(box, grid.blockShape)].map(({ start }) => grid.blockAt(start));
      const tables = new Map<number, Promise<Int32Array>>();
      const work = (block: number): Promise<void> => {
        tables.set(block, idsOf(block));
        return paintBlock(block, tables.get(block) as Promise<Int32Array>, box, target);
      };
      for await (const _ of overlapped(blocks, BLOCKS_AT_ONCE, work));
      recent = tables;
    },
  };
}
