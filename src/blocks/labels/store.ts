/** Shares the painting, compressing and writing of a run's labels among threads. */
import { availableParallelism } from "node:os";
import { type DType, itemSize } from "../../dtype.js";
import { type Box, cellsUnder, intersection, wholeBox } from "../../io/boxes.js";
import { Scratch } from "../../io/jobs.js";
import { ThreadPool } from "../../io/node/threads.js";
import { headerOf } from "../../io/stored-image.js";
import { forEachOverlapped, takingTurns } from "../../overlap.js";
import { type Shape, sizeOf } from "../../shape.js";
import { hostBytes } from "../plan/memory.js";
import type { StepContext } from "../steps/context.js";
import type { Painted } from "../steps/descriptions.js";
import { type FileTarget, type LabelTask, performTask, type StoreTarget } from "./task.js";

/** Fewer labels are written in about the time that threads take to start. */
const LEAST_SHARED_BYTES = 2 ** 26;
const MOST_THREADS = 16;
/** About the most that a thread holds, with its engine and its garbage, and the share of the memory that all may take. */
const THREAD_BYTES = { file: 96 * 2 ** 20, store: 160 * 2 ** 20 };
const MEMORY_SHARE = 1 / 4;
/** With one in waiting, a thread does not idle while this one is busy. */
const TASKS_PER_THREAD = 2;

/** A slab is written while it is still in the cache, and those of a task share the blocks' lists of ids. */
const SLAB_BYTES = 2 ** 23;
const SLABS_PER_TASK = 8;
/** Chunks side by side are painted from the same runs. With more, a block would have too few tasks for all threads. */
const CHUNKS_PER_TASK = 4;

const pool = new ThreadPool<LabelTask, true>(new URL("./worker.js", import.meta.url));

/** A single one would only stand in for this thread. A guard is a function, which cannot be sent. */
function threadsFor({ grid, folder, memory }: StepContext, dtype: DType, threadBytes: number): number {
  if (folder.guard || sizeOf(grid.shape) * itemSize(dtype) < LEAST_SHARED_BYTES) return 0;
  const affordable = Math.floor((MEMORY_SHARE * (memory ?? hostBytes())) / threadBytes);
  const threads = Math.min(affordable, availableParallelism(), MOST_THREADS);
  return threads > 1 ? threads : 0;
}

/** Each list of boxes is a task. */
async function share(
  context: StepContext,
  { labels, header, target }: Pick<LabelTask, "labels" | "header" | "target">,
  lists: Iterable<Box[]>,
  onValues?: (count: number) => void,
): Promise<void> {
  const { grid, folder } = context;
  const common = {
    operation: folder.operation,
    folder: folder.path,
    blockShape: grid.blockShape,
    labels,
    header,
    target,
  };
  const threads = threadsFor(context, header.dtype, THREAD_BYTES["layout" in target ? "store" : "file"]);
  const [inTurn, scratch] = [takingTurns(), new Scratch()];
  async function perform(boxes: Box[]): Promise<void> {
    const task = { ...common, boxes };
    if (!(await pool.ask(task, threads))) await inTurn(() => performTask(task, scratch, folder.guard));
    for (const { shape } of boxes) onValues?.(sizeOf(shape));
  }
  await forEachOverlapped(lists, TASKS_PER_THREAD * threads, perform);
}

/** `box` in pieces along a grid of `shape`, in C order and so many to a list. */
function* piecesOf(box: Box, shape: Shape, perList: number): Generator<Box[]> {
  const list: Box[] = [];
  for (const cell of cellsUnder(box, shape)) if (list.push(intersection(cell, box)) === perList) yield list.splice(0);
  if (list.length > 0) yield list;
}

export function paintIntoFile(
  context: StepContext,
  labels: Painted,
  dtype: DType,
  target: FileTarget,
  onValues?: (count: number) => void,
): Promise<void> {
  const header = { ...headerOf(context.input), dtype };
  const { shape } = header;
  const room = SLAB_BYTES / itemSize(dtype);
  const slab = shape.map((length, axis) => Math.min(Math.floor(room / sizeOf(shape.slice(axis + 1))) || 1, length));
  return share(context, { labels, header, target }, piecesOf(wholeBox(shape), slab, SLABS_PER_TASK), onValues);
}

/** `box` is whole chunks. Labels are not averaged, so each level is painted from the runs and none is read back. */
export function paintIntoStore(context: StepContext, labels: Painted, target: StoreTarget, box: Box): Promise<void> {
  const { chunkShape } = target.layout.levels[target.level];
  const strip = chunkShape.with(-1, CHUNKS_PER_TASK * chunkShape[chunkShape.length - 1]);
  return share(context, { labels, header: headerOf(target.layout), target }, piecesOf(box, strip, 1));
}
