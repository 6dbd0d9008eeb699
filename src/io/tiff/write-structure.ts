// The directories of a TIFF that is being written, in ImageJ's convention, OME's or tifffile's.
import { isFloat, isSigned, itemSize } from "../../dtype.js";
import { ceilDivide, sizeOf } from "../../shape.js";
import { axisLength, axisSpacing } from "../host-image.js";
import type { ImageHeader } from "../stored-image.js";
import { directoryBytes, encodeDirectory, type Field } from "./encode-directory.js";
import { describeForImageJ } from "./imagej.js";
import { describeForOme, fitsOme } from "./ome.js";
import { resolutionFraction } from "./resolution.js";
import { describeAsShaped } from "./shaped.js";
import { BIG, Photometric, PlanarConfiguration, ResolutionUnit, SampleFormat, type Variant } from "./tags.js";

export interface Geometry {
  pages: number;
  planesPerPage: number;
  height: number;
  rowLength: number;
  rowBytes: number;
  bits: number;
}

export interface Strips {
  /** The value of the tag. */
  compression: number;
  rows: number;
  /** Strips are numbered through all planes of all pages. */
  locate(strip: number): [offset: number, length: number];
}

export interface Structure {
  variant: Variant;
  directories: number;
  /** What only the first directory has. */
  metadata: Field[];
}

export function geometryOf(image: ImageHeader): Geometry {
  const samples = axisLength(image, "S");
  const [height, width] = [axisLength(image, "Y"), axisLength(image, "X")];
  const interleaved = image.axes.endsWith("S");
  const rowLength = interleaved ? width * samples : width;
  const bits = image.dtype === "bool" ? 1 : 8 * itemSize(image.dtype);
  return {
    pages: sizeOf(image.shape) / (height * width * samples),
    planesPerPage: interleaved ? 1 : samples,
    height,
    rowLength,
    rowBytes: ceilDivide(rowLength * bits, 8),
    bits,
  };
}

/** Undefined if the spacing is beyond TIFF's fractions. */
export function resolutionFields(image: ImageHeader): Field[] | undefined {
  const [y, x] = [..."YX"].map((axis) => resolutionFraction(axisSpacing(image, axis) ?? 1));
  if (!y || !x) return undefined;
  return [
    ["XResolution", "Rational", x],
    ["YResolution", "Rational", y],
    ["ResolutionUnit", "Short", [ResolutionUnit.None]],
  ];
}

export function metadataFields(image: ImageHeader, forImageJ: boolean): Field[] {
  const describe = forImageJ ? describeForImageJ : fitsOme(image) ? describeForOme : describeAsShaped;
  const description = new TextEncoder().encode(`${describe(image)}\0`);
  return [["ImageDescription", "Ascii", description], ...(resolutionFields(image) ?? [])];
}

function sampleFormat({ dtype }: ImageHeader): number {
  if (isFloat(dtype)) return SampleFormat.Float;
  return isSigned(dtype) ? SampleFormat.Signed : SampleFormat.Unsigned;
}

function pageFields(image: ImageHeader, strips: Strips, { variant, metadata }: Structure, page: number): Field[] {
  const { planesPerPage, height, bits } = geometryOf(image);
  const samples = axisLength(image, "S");
  const isColour = (samples === 3 || samples === 4) && bits > 1;
  const extraSamples = samples - (isColour ? 3 : 1);
  const offsetType = variant === BIG ? "Long8" : "Long";
  const count = planesPerPage * ceilDivide(height, strips.rows);
  const extents = Array.from({ length: count }, (_, strip) => strips.locate(page * count + strip));
  const fields: Field[] = [
    ["ImageWidth", "Long", [axisLength(image, "X")]],
    ["ImageLength", "Long", [height]],
    ["BitsPerSample", "Short", Array(samples).fill(bits)],
    ["Compression", "Short", [strips.compression]],
    ["Photometric", "Short", [isColour ? Photometric.Rgb : Photometric.MinIsBlack]],
    ["StripOffsets", offsetType, extents.map(([offset]) => offset)],
    ["SamplesPerPixel", "Short", [samples]],
    ["RowsPerStrip", "Long", [strips.rows]],
    ["StripByteCounts", offsetType, extents.map(([, length]) => length)],
    ["PlanarConfiguration", "Short", [planesPerPage > 1 ? PlanarConfiguration.Planar : PlanarConfiguration.Chunky]],
    ["SampleFormat", "Short", Array(samples).fill(sampleFormat(image))],
  ];
  if (extraSamples > 0) fields.push(["ExtraSamples", "Short", Array(extraSamples).fill(0)]);
  return page === 0 ? [...fields, ...metadata] : fields;
}

/** The length of all directories, which does not depend on where the strips lie. */
export function structureBytes(image: ImageHeader, strips: Omit<Strips, "locate">, structure: Structure): number {
  const anywhere: Strips = { ...strips, locate: () => [0, 0] };
  const [first, later] = [0, 1].map((page) =>
    directoryBytes(pageFields(image, anywhere, structure, page), structure.variant),
  );
  return first + (structure.directories - 1) * later;
}

/** All directories, to lie at `start` in the file. */
export function encodeStructure(image: ImageHeader, strips: Strips, structure: Structure, start: number): Uint8Array {
  const { variant, directories } = structure;
  const bytes = new Uint8Array(structureBytes(image, strips, structure));
  for (let page = 0, offset = start; page < directories; page++) {
    const fields = pageFields(image, strips, structure, page);
    const end = offset + directoryBytes(fields, variant);
    bytes.set(encodeDirectory(fields, variant, offset, page + 1 < directories ? end : 0), offset - start);
    offset = end;
  }
  return bytes;
}
