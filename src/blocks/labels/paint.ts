/** From the runs of the blocks' own labels to voxels with the final ones. */
import type { DType, TypedArray } from "../../dtype.js";
import { type Box, cellsUnder, intersection } from "../../io/boxes.js";
import { headerOf, type ImageHeader, type StoredImage } from "../../io/stored-image.js";
import { forEachOverlapped } from "../../overlap.js";
import { ceilDivide, padTo3D } from "../../shape.js";
import type { Grid } from "../plan/grid.js";
import type { RunFolder } from "../run/folder.js";
import type { RecordReader } from "../run/records.js";
import type { Painted } from "../steps/descriptions.js";

/** The part of a run that painting needs. */
interface PaintContext {
  readonly input: ImageHeader;
  readonly grid: Grid;
  readonly folder: RunFolder;
}

/** Values that are being painted: those of `box`, in an image that has every so many voxels of the volume. */
interface Canvas {
  readonly target: TypedArray;
  readonly box: Box;
  /** Powers of two. */
  readonly factors: readonly number[];
}

/** Some runs of the block `core`. */
interface Stretch {
  readonly core: Box;
  readonly starts: Int32Array;
  readonly values: Int32Array;
  readonly ids: Int32Array;
}

const BLOCKS_AT_ONCE = 4;
/** More are read only if a single layer has them. */
const MOST_RUNS_READ = 2 ** 18;
/** Runs shorter than this are filled faster by a loop. */
const LEAST_FILL = 32;

/** The run that holds a voxel, searched in growing steps from an earlier one. */
export function runAt(starts: Int32Array, place: number, earlier: number): number {
  let run = earlier;
  for (let step = 1; step > 0; ) {
    const isBeyond = run + step >= starts.length || starts[run + step] > place;
    if (!isBeyond) run += step;
    step = isBeyond ? step >> 1 : 2 * step;
  }
  return run;
}

/** Paints the objects in `part` of the canvas, and leaves its background as it is. */
function paintRows({ core, starts, values, ids }: Stretch, canvas: Canvas, part: Box): void {
  const target = canvas.target as Int32Array;
  const [[firstZ, firstY, firstX], [depth, height, width]] = [padTo3D(part.start, 0), padTo3D(part.shape, 1)];
  const [[coreZ, coreY, coreX], [, coreHeight, coreWidth]] = [padTo3D(core.start, 0), padTo3D(core.shape, 1)];
  const [[boxZ, boxY, boxX], [, boxHeight, boxWidth]] = [padTo3D(canvas.box.start, 0), padTo3D(canvas.box.shape, 1)];
  const [stepZ, stepY, stepX] = padTo3D(canvas.factors, 1);
  const shift = 31 - Math.clz32(stepX);
  let run = 0;
  for (let z = firstZ; z < firstZ + depth; z++) {
    for (let y = firstY; y < firstY + height; y++) {
      const from = ((z * stepZ - coreZ) * coreHeight + y * stepY - coreY) * coreWidth + firstX * stepX - coreX;
      const to = ((z - boxZ) * boxHeight + y - boxY) * boxWidth + firstX - boxX;
      run = runAt(starts, from, run);
      for (let x = 0; ; run++) {
        const end = run + 1 < starts.length ? Math.min((starts[run + 1] - from + stepX - 1) >>> shift, width) : width;
        const id = ids[values[run]];
        if (id !== 0 && end - x >= LEAST_FILL) target.fill(id, to + x, to + end);
        else if (id !== 0) for (let place = to + x; place < to + end; place++) target[place] = id;
        if (end === width) break;
        x = end;
      }
    }
  }
}

/** The voxels of the canvas that lie in a block. */
function partIn({ start, shape }: Box, { box, factors }: Canvas): Box {
  const firsts = start.map((first, axis) => ceilDivide(first, factors[axis]));
  const lengths = firsts.map((first, axis) => ceilDivide(start[axis] + shape[axis], factors[axis]) - first);
  return intersection({ start: firsts, shape: lengths }, box);
}

async function paintBlock(record: RecordReader, core: Box, ids: Int32Array, canvas: Canvas): Promise<void> {
  const { start, shape } = partIn(core, canvas);
  if (shape.includes(0)) return;
  const [step] = canvas.factors;
  const layers = await record.read<Int32Array>("layers", start[0] * step - core.start[0], (shape[0] - 1) * step + 2);
  const runsIn = (first: number, last: number): number => layers[last * step + 1] - layers[first * step] + 1;
  for (let first = 0, last = 0; first < shape[0]; first = ++last) {
    while (last + 1 < shape[0] && runsIn(first, last + 1) <= MOST_RUNS_READ) last++;
    const [starts, values] = await Promise.all(
      ["starts", "values"].map((name) => record.read<Int32Array>(name, layers[first * step], runsIn(first, last))),
    );
    const part = { start: start.with(0, start[0] + first), shape: shape.with(0, last + 1 - first) };
    paintRows({ core, starts, values, ids }, canvas, part);
  }
}

/** With `factors`, which are powers of two, it has only every so many voxels along each axis. */
export function paintedImage(
  { input, grid, folder }: PaintContext,
  { runs, ids }: Painted,
  dtype: DType,
  factors: readonly number[] = grid.shape.map(() => 1),
): StoredImage {
  /** The lists of the blocks that were read last, since a writer comes back to them for each layer. */
  let recent = new Map<number, Promise<Int32Array>>();

  return {
    ...headerOf(input),
    shape: grid.shape.map((length, axis) => ceilDivide(length, factors[axis])),
    dtype,
    chunkShape: grid.blockShape.with(0, 1),
    async readBox(box, target) {
      if (box.shape.includes(0)) return;
      const spanned = {
        start: box.start.map((first, axis) => first * factors[axis]),
        shape: box.shape.map((length, axis) => (length - 1) * factors[axis] + 1),
      };
      const tables = new Map<number, Promise<Int32Array>>();
      async function paintCell({ start }: Box): Promise<void> {
        const block = grid.blockAt(start);
        const reading = recent.get(block) ?? folder.withRecord(ids, block, (record) => record.read<Int32Array>("ids"));
        tables.set(block, reading);
        const table = await reading;
        await folder.withRecord(runs, block, (record) =>
          paintBlock(record, grid.boxOf(block), table, { target, box, factors }),
        );
      }
      (target as Int32Array).fill(0);
      await forEachOverlapped(cellsUnder(spanned, grid.blockShape), BLOCKS_AT_ONCE, paintCell);
      recent = tables;
    },
  };
}
