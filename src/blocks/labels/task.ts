/** Some boxes of a run's labels on their way to disk, as plain data that any thread can act on. */
import { writeSync } from "node:fs";
import { bytesOf, itemSize, type TypedArray, typedArrayClass } from "../../dtype.js";
import { type Box, placeIn, wholeBox } from "../../io/boxes.js";
import type { PathGuard } from "../../io/folder.js";
import type { Scratch } from "../../io/jobs.js";
import type { ImageHeader } from "../../io/stored-image.js";
import type { ZarrLayout } from "../../io/zarr/write-layout.js";
import { ZarrWriter } from "../../io/zarr/write-steps.js";
import { type Shape, sizeOf } from "../../shape.js";
import { Grid } from "../plan/grid.js";
import { RunFolder } from "../run/folder.js";
import type { Painted } from "../steps/descriptions.js";
import { paintedImage } from "./paint.js";

/** An open file that takes the values in C order. Each box must be one run of them. */
export interface FileTarget {
  readonly descriptor: number;
  readonly offset: number;
}

/** A level of an OME-Zarr store. Each box must be whole chunks. */
export interface StoreTarget {
  readonly path: string;
  readonly layout: ZarrLayout;
  readonly level: number;
}

export interface LabelTask {
  readonly operation: string;
  /** The run's. */
  readonly folder: string;
  readonly blockShape: Shape;
  readonly labels: Painted;
  /** That of the labels at their full size. */
  readonly header: ImageHeader;
  readonly target: FileTarget | StoreTarget;
  readonly boxes: readonly Box[];
}

type BoxWriter = (box: Box, values: TypedArray) => Promise<void> | void;

async function writerFor({ operation, header, target }: LabelTask, guard?: PathGuard): Promise<BoxWriter> {
  if ("layout" in target) {
    const writer = await ZarrWriter.open(operation, target.path, target.layout, target.path, guard);
    return (box, values) => writer.writeBox(target.level, box, values);
  }
  // Node's pool has too few threads to write for all of ours.
  return (box, values) => {
    const bytes = bytesOf(values);
    const offset = target.offset + placeIn(wholeBox(header.shape), box.start) * itemSize(header.dtype);
    for (let done = 0; done < bytes.length; )
      done += writeSync(target.descriptor, bytes, done, bytes.length - done, offset + done);
  };
}

/** Doing it twice leaves the same bytes. */
export async function performTask(task: LabelTask, scratch: Scratch, guard?: PathGuard): Promise<void> {
  const { operation, header, target } = task;
  const grid = new Grid(header.shape, task.blockShape);
  const context = { input: header, grid, folder: new RunFolder(operation, task.folder, guard) };
  const factors = "layout" in target ? target.layout.levels[target.level].factors : undefined;
  const image = paintedImage(context, task.labels, header.dtype, factors);
  const write = await writerFor(task, guard);
  for (const box of task.boxes) {
    const length = sizeOf(box.shape);
    const values = new (typedArrayClass(header.dtype))(scratch.take(length * itemSize(header.dtype)).buffer, 0, length);
    await image.readBox(box, values);
    await write(box, values);
  }
}
