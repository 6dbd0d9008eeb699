/** From the pieces in all blocks to the objects of the volume, in memory that follows their number. */

import type { TypedArray } from "../../dtype.js";
import { OutOfMemoryError } from "../../errors.js";
import type { Measures } from "../../image/regions/measures.js";
import type { Box } from "../../io/boxes.js";
import { MAX_ELEMENTS, type Shape } from "../../shape.js";
import { placeTest } from "../boxes.js";
import type { Run } from "../run/run.js";
import type { Painted, StepOf } from "../steps/descriptions.js";
import { joined, orderOf, picked } from "./order.js";
import { blankMeasures, poolBlock, readMeasures } from "./pool-measures.js";

/** The objects in their order, a row each. */
export interface Merged {
  /** The name of the step that found them. */
  readonly step: string;
  readonly keys: Float64Array;
  readonly measures: Measures;
  readonly guesses: readonly Box[];
  /** The rows of objects whose marker its own block did not find, which takes devices that round differently. */
  readonly orphans: readonly number[];
  /** The row of each of a block's pieces, or -1 for one without voxels there. */
  rowsIn(block: number): Int32Array;
}

interface AllPieces {
  /** Where each block's pieces start in the lists, and the end. */
  readonly offsets: readonly number[];
  readonly keys: Float64Array;
  readonly heights: Float32Array;
  readonly kinds: TypedArray;
  readonly counts: Float64Array;
  readonly guesses: Float64Array;
}

const PIECE_LISTS = ["keys", "heights", "kinds", "counts", "guesses"] as const;

async function readPieces(run: Run, step: string): Promise<AllPieces> {
  const blocks: TypedArray[][] = [];
  const offsets = [0];
  for await (const lists of run.records(step, (record) => Promise.all(PIECE_LISTS.map((name) => record.read(name))))) {
    offsets.push(offsets[blocks.push(lists) - 1] + lists[0].length);
    if (offsets[blocks.length] >= MAX_ELEMENTS)
      throw new OutOfMemoryError(run.context.folder.operation, "There are more objects than int32 labels can number.");
  }
  const lists = PIECE_LISTS.map((name, place) => [name, joined(blocks.map((own) => own[place]))]);
  return { offsets, ...Object.fromEntries(lists) };
}

/** Gives pieces that touch, and are of one kind, the least of their keys. */
async function joinAtSeams(
  run: Run,
  step: string,
  { offsets, keys, kinds, counts }: AllPieces,
  connectivity: number,
): Promise<void> {
  const ids = await run.publish("pieces", step, (block) => ({
    ids: Int32Array.from({ length: offsets[block + 1] - offsets[block] + 1 }, (_, own) => own && offsets[block] + own),
  }));
  const seams = await run.perform("seams", {
    kind: "seams",
    pieces: { type: "painted", runs: step, ids },
    connectivity,
  });
  const parents = Int32Array.from(counts.keys());
  const rootOf = (given: number): number => {
    let piece = given;
    while (parents[piece] !== piece) piece = parents[piece] = parents[parents[piece]];
    return piece;
  };
  for await (const pairs of run.records(seams, (record) => record.read<Int32Array>("pairs"))) {
    for (let pair = 0; pair < pairs.length; pair += 2) {
      const [a, b] = [rootOf(pairs[pair] - 1), rootOf(pairs[pair + 1] - 1)];
      if (kinds[a] === kinds[b]) parents[keys[a] < keys[b] ? b : a] = keys[a] < keys[b] ? a : b;
    }
  }
  for (let piece = 0; piece < keys.length; piece++) keys[piece] = keys[rootOf(piece)];
}

/** The row of each piece, and the key of each row. */
async function numberObjects(
  run: Run,
  { keys, heights, counts }: AllPieces,
): Promise<{ rows: Int32Array; keys: Float64Array }> {
  const rows = new Int32Array(keys.length).fill(-1);
  const firsts = new Int32Array(keys.length);
  let count = 0;
  const byKey = await orderOf(run.device, keys);
  for (let place = 0; place < byKey.length; place++) {
    const piece = byKey[place];
    if (counts[piece] === 0) continue;
    if (count === 0 || keys[piece] !== keys[firsts[count - 1]]) firsts[count++] = piece;
    rows[piece] = count - 1;
  }
  const ascending = picked(keys, firsts.subarray(0, count));
  if (heights.length === 0) return { rows, keys: ascending };

  const order = await orderOf(run.device, ascending, picked(heights, firsts.subarray(0, count)));
  const ranks = new Int32Array(count);
  for (let rank = 0; rank < count; rank++) ranks[order[rank]] = rank;
  for (let piece = 0; piece < rows.length; piece++) if (rows[piece] >= 0) rows[piece] = ranks[rows[piece]];
  return { rows, keys: picked(ascending, order) };
}

function boxesIn(numbers: Float64Array, ndim: number): Box[] {
  const part = (place: number): number[] => [...numbers.subarray(ndim * place, ndim * (place + 1))];
  return Array.from({ length: numbers.length / (2 * ndim) }, (_, box) => ({
    start: part(2 * box),
    shape: part(2 * box + 1),
  }));
}

/** Flags those of a block's objects whose keys are places within it. */
function flagAtHome(isAtHome: Uint8Array, rows: Int32Array, keys: Float64Array, core: Box, whole: Shape): void {
  const isInCore = placeTest(core, whole);
  for (const row of rows) if (row >= 0 && isInCore(keys[row])) isAtHome[row] = 1;
}

/** Performs a step, and merges what it found. */
export async function findObjects(run: Run, title: string, description: StepOf<"objects">): Promise<Merged> {
  const { method } = description;
  const { grid } = run.context;
  const step = await run.perform(title, description);
  const pieces = await readPieces(run, step);
  if (method.type === "connected" && grid.has(1)) await joinAtSeams(run, step, pieces, method.connectivity);
  const { rows, keys } = await numberObjects(run, pieces);
  const { offsets } = pieces;
  const rowsIn = (block: number): Int32Array => rows.subarray(offsets[block], offsets[block + 1]);

  let measures: Measures | undefined;
  let last: Measures | undefined;
  const isAtHome = new Uint8Array(keys.length).fill(Number(!("reach" in method)));
  for await (const [block, own] of run.records(
    step,
    async (record, block) => [block, await readMeasures(record)] as const,
  )) {
    last = own;
    if (own.counts.length === 0) continue;
    measures ??= blankMeasures(own, keys.length);
    const core = grid.boxOf(block);
    poolBlock(measures, own, rowsIn(block), core, grid.shape);
    if ("reach" in method) flagAtHome(isAtHome, rowsIn(block), keys, core, grid.shape);
  }
  const orphans = isAtHome.includes(0) ? [...isAtHome.keys()].filter((row) => !isAtHome[row]) : [];
  return {
    step,
    keys,
    measures: measures ?? (last as Measures),
    guesses: boxesIn(pieces.guesses, grid.shape.length),
    orphans,
    rowsIn,
  };
}

/** A block's table from its own labels to `labels`, which are by row. */
export function idsIn({ rowsIn }: Merged, block: number, labels: ArrayLike<number>, background = 0): Int32Array {
  const rows = rowsIn(block);
  const ids = new Int32Array(rows.length + 1).fill(background, 0, 1);
  for (let piece = 0; piece < rows.length; piece++) if (rows[piece] >= 0) ids[piece + 1] = labels[rows[piece]];
  return ids;
}

/** The volume in which each object has its entry of `labels`. `about` must tell these from any others for the objects. */
export async function paintWith(
  run: Run,
  merged: Merged,
  about: unknown,
  labels: ArrayLike<number>,
  background = 0,
): Promise<Painted> {
  const ids = await run.publish("ids", [merged.step, about], (block) => ({
    ids: idsIn(merged, block, labels, background),
  }));
  return { type: "painted", runs: merged.step, ids };
}
