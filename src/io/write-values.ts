import { loadAtomicWriting } from "#io/platform";
import { itemSize } from "../dtype.js";
import { forEachRun, wholeBox } from "./boxes.js";
import { byteWindows } from "./byte-source.js";
import type { WriteJob } from "./image-format.js";
import { type AnyImage, type Slab, slabsOf } from "./slabs.js";
import type { ImageHeader } from "./stored-image.js";

/** A file that is being made, and can be filled in any order. */
export interface OutputFile {
  /** For other threads. */
  readonly descriptor: number;
  writeAt(bytes: Uint8Array, offset: number): Promise<void>;
}

/** Makes the job's file whole or not at all. */
export async function fillFile(job: WriteJob, fill: (file: OutputFile) => Promise<void>): Promise<void> {
  const { fillAtomically } = await loadAtomicWriting(job.operation, job.path);
  await fillAtomically(job.operation, job.path, fill, job);
}

/** The parts of a slab that are contiguous in the image, each with its place there. */
export function runsOf({ shape }: ImageHeader, { box, values }: Slab): [place: number, values: Slab["values"]][] {
  const runs: [number, Slab["values"]][] = [];
  forEachRun(wholeBox(shape), box, (place, from, length) => runs.push([place, values.subarray(from, from + length)]));
  return runs;
}

/** Writes `head`, and then the values in C order. Going by the source's chunks, it reads each of them once. */
export function writeAfterHead(head: Uint8Array, image: AnyImage, job: WriteJob): Promise<void> {
  return fillFile(job, async (file) => {
    await file.writeAt(head, 0);
    if ("readBox" in image && image.writeValues)
      return await image.writeValues(file.descriptor, head.length, job.onSlab);
    for await (const slab of slabsOf(image, job)) {
      for (const [place, values] of runsOf(image, slab)) {
        let offset = head.length + place * itemSize(image.dtype);
        for (const bytes of byteWindows(values)) {
          await file.writeAt(bytes, offset);
          offset += bytes.length;
        }
      }
    }
  });
}
