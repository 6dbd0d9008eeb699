// Uncompressed, a TIFF is its header, its directories, and then the array in C order, one strip per plane.
// Compressed, its directories come last, when the strips' lengths and the need for BigTIFF are known.

import { loadCompression } from "#io/platform";
import { bytesOf, type TypedArray } from "../../dtype.js";
import { describeValue } from "../../errors.js";
import { overlapped } from "../../overlap.js";
import { ceilDivide, describeShape, roundUp, type Shape, sizeOf } from "../../shape.js";
import { type Refusal, refusalFor } from "../arguments.js";
import { axisLength } from "../host-image.js";
import { NPY_HOLDS_ALL, type Planner, type WriteJob } from "../image-format.js";
import { type AnyImage, type Slab, slabsOf } from "../slabs.js";
import type { ImageHeader } from "../stored-image.js";
import { fillFile, runsOf, writeAfterHead } from "../write-values.js";
import { ALIGNMENT, encodeHeader } from "./encode-directory.js";
import { fitsImageJ } from "./imagej.js";
import { fitsOme } from "./ome.js";
import { packBooleans } from "./packed-bits.js";
import { BIG, CLASSIC, UNCOMPRESSED } from "./tags.js";
import {
  encodeStructure,
  geometryOf,
  metadataFields,
  resolutionFields,
  type Strips,
  type Structure,
  structureBytes,
} from "./write-structure.js";

interface Settings {
  suitsImageJ: boolean;
  classicLimit: number;
}

const MAX_SAMPLES = 0xffff;
const MAX_SIDE = 2 ** 32 - 1;
const DEFLATE = 8;
const STRIP_BYTES = 2 ** 18;
/** Enough to keep Node's thread pool busy while finished strips are written. */
const STRIPS_AT_ONCE = 16;

/** In ImageJ's convention where the image allows, else in OME's, else in tifffile's. */
export function tiffPlanner({ requireOme }: { requireOme: boolean }): Planner {
  return (operation, header, { compression, classicTiffLimit: classicLimit = 2 ** 32 - 1 }) => {
    checkStorable(operation, header, requireOme);
    const { height, rowBytes } = geometryOf(header);
    const suitsImageJ =
      !requireOme && fitsImageJ(header) && !!resolutionFields(header) && height * rowBytes <= classicLimit / 2;
    const write = compression === "deflate" ? writeDeflated : writeUncompressed;
    return { changes: [], write: (image, job) => write(image, job, { suitsImageJ, classicLimit }) };
  };
}

function checkStorable(operation: string, image: ImageHeader, requireOme: boolean): void {
  const { axes, shape, dtype, spacing } = image;
  const refuse: Refusal = refusalFor(operation);
  if (!/^[^S]*(YXS?|SYX)$/.test(axes)) {
    refuse("image.axes", "axes that end in YX, YXS or SYX for a TIFF", describeValue(axes), NPY_HOLDS_ALL);
  }
  if (sizeOf(shape) === 0 || axisLength(image, "S") > MAX_SAMPLES || Math.max(...shape) > MAX_SIDE) {
    const expected = `non-empty, with at most ${MAX_SAMPLES} samples and axes shorter than 2^32, for a TIFF`;
    refuse("image.shape", expected, describeShape(shape), NPY_HOLDS_ALL);
  }
  if (requireOme && !fitsOme(image)) {
    const expected = "without 64-bit integers and with axes among T, Z, C, Y, X and S for OME-TIFF";
    refuse("image", expected, `${dtype} with axes ${axes}`, "A name that ends in plain .tif holds it.");
  }
  if (!fitsOme(image) && !resolutionFields(image)) {
    refuse("image.spacing", "within what TIFF's 32-bit fractions hold", describeValue(spacing), "Use another unit.");
  }
}

/** The shape of so many whole rows of one plane. */
function bandOf({ shape, axes }: ImageHeader, rows: number): Shape {
  const y = axes.indexOf("Y");
  return shape.map((length, axis) => (axis < y ? 1 : axis === y ? rows : length));
}

function encodeRows(image: ImageHeader, values: TypedArray): Uint8Array {
  return image.dtype === "bool" ? packBooleans(values as Uint8Array, geometryOf(image).rowLength) : bytesOf(values);
}

function writeUncompressed(image: AnyImage, job: WriteJob, { suitsImageJ, classicLimit }: Settings): Promise<void> {
  const { pages, planesPerPage, height, rowLength, rowBytes } = geometryOf(image);
  const planeBytes = height * rowBytes;
  const form = { compression: UNCOMPRESSED, rows: height };
  const structure: Structure = { variant: CLASSIC, directories: pages, metadata: metadataFields(image, suitsImageJ) };
  const headBytes = (): number => structure.variant.header + structureBytes(image, form, structure);
  if (headBytes() + pages * planesPerPage * planeBytes > classicLimit) {
    // ImageJ reads no BigTIFF. It finds the other pages of a large stack by counting on from the first.
    if (suitsImageJ) structure.directories = 1;
    else structure.variant = BIG;
  }
  const { variant } = structure;
  const head = new Uint8Array(headBytes());
  const strips: Strips = { ...form, locate: (plane) => [head.length + plane * planeBytes, planeBytes] };
  head.set(encodeHeader(variant, variant.header));
  head.set(encodeStructure(image, strips, structure, variant.header), variant.header);
  if (image.dtype !== "bool") return writeAfterHead(head, image, job);
  return fillFile(job, async (file) => {
    await file.writeAt(head, 0);
    for await (const slab of slabsOf(image, { ...job, grain: bandOf(image, 1) })) {
      for (const [place, values] of runsOf(image, slab)) {
        await file.writeAt(encodeRows(image, values), head.length + (place / rowLength) * rowBytes);
      }
    }
  });
}

function* stripsIn(image: ImageHeader, slab: Slab, rows: number): Generator<[strip: number, values: TypedArray]> {
  const { height, rowLength } = geometryOf(image);
  for (const [place, values] of runsOf(image, slab)) {
    for (let from = 0; from < values.length; ) {
      const row = (place + from) / rowLength;
      const [plane, y] = [Math.floor(row / height), row % height];
      const end = from + Math.min(rows, height - y) * rowLength;
      yield [plane * ceilDivide(height, rows) + y / rows, values.subarray(from, end)];
      from = end;
    }
  }
}

async function writeDeflated(image: AnyImage, job: WriteJob, { suitsImageJ, classicLimit }: Settings): Promise<void> {
  const { deflate } = await loadCompression(job.operation, job.path);
  const { pages, planesPerPage, height, rowBytes } = geometryOf(image);
  // A power of two is the likeliest to divide the height of the source's chunks.
  const rows = Math.min(2 ** Math.floor(Math.log2(Math.max(STRIP_BYTES / rowBytes, 1))), height);
  const count = pages * planesPerPage * ceilDivide(height, rows);
  const [offsets, lengths] = [new Float64Array(count), new Float64Array(count)];
  const strips: Strips = { compression: DEFLATE, rows, locate: (strip) => [offsets[strip], lengths[strip]] };
  const compress = async ([strip, values]: [number, TypedArray]): Promise<[number, Uint8Array]> => [
    strip,
    await deflate(encodeRows(image, values)),
  ];

  await fillFile(job, async (file) => {
    let end = BIG.header;
    for await (const slab of slabsOf(image, { ...job, grain: bandOf(image, rows) })) {
      for await (const [strip, bytes] of overlapped(stripsIn(image, slab, rows), STRIPS_AT_ONCE, compress)) {
        [offsets[strip], lengths[strip]] = [end, bytes.length];
        await file.writeAt(bytes, end);
        end += bytes.length;
      }
    }
    const start = roundUp(end, ALIGNMENT);
    let structure: Structure = { variant: CLASSIC, directories: pages, metadata: metadataFields(image, suitsImageJ) };
    if (start + structureBytes(image, strips, structure) > classicLimit) {
      structure = { variant: BIG, directories: pages, metadata: metadataFields(image, false) };
    }
    await file.writeAt(encodeStructure(image, strips, structure, start), start);
    await file.writeAt(encodeHeader(structure.variant, start), 0);
  });
}
