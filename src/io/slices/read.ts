/** A folder of numbered files as one image. */
import type { TypedArray } from "../../dtype.js";
import { describeShape, sizeOf } from "../../shape.js";
import { type Box, indicesIn, placeIn, wholeBox } from "../boxes.js";
import type { ByteSource } from "../byte-source.js";
import { calibrate, lengthsOf, noteMissingDepth } from "../calibration.js";
import { type Folder, withinPart } from "../folder.js";
import { FormatError, listSome, unsupported } from "../format-error.js";
import type { Format } from "../formats.js";
import { axisLength } from "../host-image.js";
import type { ImageFile } from "../image-file.js";
import { type Job, runJobs } from "../jobs.js";
import { atIndex } from "../select.js";
import { headerOf, type StoredImage } from "../stored-image.js";
import { arrange, findSequence, type Numbering, patternOf } from "./numbering.js";

interface FileFormats {
  formatOf(source: ByteSource): Promise<Format | undefined>;
  open(source: ByteSource): Promise<ImageFile>;
}

const IMAGE_EXTENSION = /\.(tiff?|npy|nii|nii\.gz)$/i;
const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** The files that are images, or are named like them: a slice that is damaged must not be passed over. */
async function findImages(folder: Folder, { formatOf }: FileFormats): Promise<Map<string, ByteSource>> {
  const images = new Map<string, ByteSource>();
  const others = new Map<string, ByteSource>();
  let foreign: Format | undefined;
  for (const name of (await folder.list()).filter((entry) => !entry.startsWith(".")).sort(naturally)) {
    await withinPart(name, async () => {
      const source = await folder.file(name);
      if (!source) return;
      const format = IMAGE_EXTENSION.test(name) ? undefined : await formatOf(source);
      const isImage = IMAGE_EXTENSION.test(name) || (format?.open !== undefined && format.name !== "gzip");
      (isImage ? images : others).set(name, source);
      if (!isImage) foreign ??= format;
    });
  }
  if (images.size === 0) {
    if (foreign) throw unsupported(`a folder of ${foreign.name} files`, "Convert them to TIFF.");
    throw new FormatError("this folder is no Zarr, and holds no TIFF, NIfTI or .npy slices.");
  }
  const spellingOf = (name: string): string => name.replace(/\d+/g, "/");
  const spellings = new Set([...images.keys()].map(spellingOf));
  return new Map([...images, ...[...others].filter(([name]) => spellings.has(spellingOf(name)))]);
}

function describeSlice({ axes, shape, dtype, scaling }: StoredImage): string {
  const scaled = scaling ? ` with slope ${scaling.slope} and intercept ${scaling.intercept}` : "";
  return `${axes} ${describeShape(shape)} ${dtype}${scaled}`;
}

/** Drops the axes that the numbering supplies, which a file may have only with a length of 1. */
function asSlice(file: StoredImage, outerAxes: string): StoredImage {
  return [...outerAxes].reduce((slice, letter) => {
    if (axisLength(slice, letter) > 1) {
      const remedy = "Name the files one by one, or number them as time points or channels, as in t1 or c1.";
      throw new FormatError(`this is no single slice, but ${describeSlice(file)}. ${remedy}`);
    }
    return slice.axes.includes(letter) ? atIndex(slice, slice.axes.indexOf(letter), 0) : slice;
  }, file);
}

function stacked({ names, axes, shape }: Numbering, slices: StoredImage[]): StoredImage {
  const rank = shape.length;
  function* jobsFor(box: Box, target: TypedArray): Generator<Job> {
    const outer = { start: box.start.slice(0, rank), shape: box.shape.slice(0, rank) };
    const inner = { start: box.start.slice(rank), shape: box.shape.slice(rank) };
    const size = sizeOf(inner.shape);
    for (const index of indicesIn(outer)) {
      const [slice, start] = [placeIn(wholeBox(shape), index), placeIn(outer, index) * size];
      yield () => withinPart(names[slice], () => slices[slice].readBox(inner, target.subarray(start, start + size)));
    }
  }
  return {
    ...headerOf(slices[0]),
    shape: [...shape, ...slices[0].shape],
    axes: axes + slices[0].axes,
    chunkShape: [...shape.map(() => 1), ...slices[0].chunkShape],
    readBox: (box, target) => runJobs(jobsFor(box, target)),
  };
}

/** An OME-TIFF may itself say how the files of the folder belong together. */
async function openAsOneFile(images: Map<string, ByteSource>, formats: FileFormats) {
  const [[name, source]] = images;
  const file = await formats.open(source).catch((error) => {
    // If it is one of the slices, the error comes up again.
    if (!(error instanceof FormatError)) throw error;
  });
  if (file?.details.files === undefined) return undefined;
  const unread = images.size - Number(file.details.files);
  const notes = unread > 0 ? [`${name} describes the image, which leaves out ${unread} of the files.`] : [];
  return { ...file, notes: [...file.notes, ...notes] };
}

export async function openSlices(folder: Folder, formats: FileFormats): Promise<ImageFile> {
  const images = await findImages(folder, formats);
  const whole = await openAsOneFile(images, formats);
  if (whole) return whole;

  const numbering = arrange(findSequence([...images.keys()]));
  const { names, axes } = numbering;
  const notes = new Set(numbering.notes);
  const leftOut = [...images.keys()].filter((name) => patternOf(name) !== patternOf(names[0]));
  if (leftOut.length > 0) notes.add(`Not named like the slices, and so not read: ${listSome(leftOut)}.`);

  const files: ImageFile[] = [];
  const slices: StoredImage[] = [];
  for (const name of names) {
    const file = await withinPart(name, () => formats.open(images.get(name) as ByteSource));
    files.push(file);
    slices.push(await withinPart(name, async () => asSlice(file, axes)));
    if (describeSlice(file) !== describeSlice(files[0])) {
      const [expected, found] = [files[0], file].map(describeSlice);
      throw new FormatError(`its slices differ: ${names[0]} is ${expected}, but ${name} is ${found}.`);
    }
    if (`${file.spacing} ${file.unit}` !== `${files[0].spacing} ${files[0].unit}`) {
      notes.add(`The slices differ in their calibration. That of ${names[0]} is used.`);
    }
    for (const note of file.notes) notes.add(note);
  }

  const [first] = files;
  const image = stacked(numbering, slices);
  const lengths = first.lengths ?? lengthsOf(first);
  return {
    ...image,
    ...calibrate(image.axes, lengths),
    format: `folder of ${first.format} slices`,
    details: { ...first.details, files: names.length, first: names[0], last: names[names.length - 1] },
    notes: [...notes, ...noteMissingDepth(image.axes, lengths)],
    async close() {
      for (const file of files) await file.close?.();
    },
  };
}
