// Which pages of a file belong to one image, where no OME-XML says so.
import { sizeOf } from "../../shape.js";
import { UnsupportedError } from "../format-error.js";
import type { Directory } from "./directory.js";
import { readPage } from "./page.js";
import { parseShaped } from "./shaped.js";
import type { TagName } from "./tags.js";

const REDUCED_OR_MASK = 0b101;
const SIZE_TAGS: TagName[] = ["ImageWidth", "ImageLength", "SamplesPerPixel"];
const TYPE_TAGS: TagName[] = ["BitsPerSample", "SampleFormat"];

/** Leaves out the pages that are marked as thumbnails, masks or lower levels of a pyramid. */
export async function withoutPreviews(directories: Directory[]): Promise<Directory[]> {
  const unmarked: Directory[] = [];
  for (const directory of directories) {
    if (((await directory.integer("NewSubfileType", 0)) & REDUCED_OR_MASK) === 0) unmarked.push(directory);
  }
  return unmarked.length > 0 ? unmarked : directories;
}

async function valuesOf(directory: Directory, names: TagName[]): Promise<number[]> {
  const values: number[] = [];
  for (const name of names) values.push(await directory.integer(name, 1));
  return values;
}

/** Pages of one size and type make a series, unless tifffile's description starts another stack among them. */
export async function findSeries(directories: Directory[]): Promise<Directory[][]> {
  const isShaped = parseShaped(await directories[0].description()) !== undefined;
  const all: Directory[][] = [];
  const latest = new Map<string, { members: Directory[]; isStack: boolean }>();
  for (const directory of directories) {
    const size = await valuesOf(directory, SIZE_TAGS);
    const kind = `${size} ${await valuesOf(directory, TYPE_TAGS)}`;
    const shaped = isShaped ? parseShaped(await directory.description()) : undefined;
    const isStack = shaped !== undefined && sizeOf(shaped.shape) > sizeOf(size);
    let series = latest.get(kind);
    if (!series || isStack || (shaped && series.isStack)) {
      series = { members: [], isStack };
      latest.set(kind, series);
      all.push(series.members);
    }
    series.members.push(directory);
  }
  return all;
}

/** A page whose size was damaged must not pass for another series, which would leave a stack one slice short. */
export async function checkOtherSeries(all: Directory[][], chosen: number): Promise<void> {
  for (const [first] of all.toSpliced(chosen, 1)) {
    await readPage(first).catch((error) => {
      if (!(error instanceof UnsupportedError)) throw error;
    });
  }
}
