// A written TIFF is its header, its directories, and then the array as it lies in memory, one strip per plane.
import { isFloat, isSigned, itemSize } from "../../dtype.js";
import { ArgumentError, describeValue } from "../../errors.js";
import { describeShape, sizeOf } from "../../shape.js";
import { byteWindows } from "../byte-source.js";
import { axisLength, axisSpacing, type HostImage } from "../host-image.js";
import { directoryBytes, encodeDirectory, encodeHeader, type Field } from "./encode-directory.js";
import { describeForImageJ, fitsImageJ } from "./imagej.js";
import { describeForOme, fitsOme } from "./ome.js";
import { packBooleans } from "./packed-bits.js";
import { resolutionFraction } from "./resolution.js";
import { describeAsShaped } from "./shaped.js";
import {
  BIG,
  CLASSIC,
  Photometric,
  PlanarConfiguration,
  ResolutionUnit,
  SampleFormat,
  UNCOMPRESSED,
  type Variant,
} from "./tags.js";

export interface TiffOptions {
  requireOme: boolean;
  /** The size of the largest classic TIFF. Tests lower it to reach the large forms with small images. */
  classicLimit?: number;
}

interface Geometry {
  pages: number;
  planesPerPage: number;
  rowLength: number;
  bits: number;
  planeBytes: number;
}

interface Layout {
  variant: Variant;
  directories: number;
  /** What only the first directory has. */
  metadata: Field[];
}

const MAX_SAMPLES = 0xffff;

/** The pieces of a TIFF file, in ImageJ's convention where the image allows, else in OME's, else in tifffile's. */
export function encodeTiff(image: HostImage, { requireOme, classicLimit = 2 ** 32 - 1 }: TiffOptions): Uint8Array[] {
  checkStorable(image, requireOme);
  const geometry = geometryOf(image);
  const pixelBytes = geometry.pages * geometry.planesPerPage * geometry.planeBytes;
  const resolution = resolutionFields(image);
  const forImageJ = !requireOme && resolution && fitsImageJ(image) && geometry.planeBytes <= classicLimit / 2;
  let metadata: Field[];
  if (forImageJ) metadata = [descriptionField(describeForImageJ(image)), ...resolution];
  else if (fitsOme(image)) metadata = [descriptionField(describeForOme(image)), ...(resolution ?? [])];
  else metadata = [descriptionField(describeAsShaped(image)), ...(resolution ?? refuseSpacing(image))];

  const layout: Layout = { variant: CLASSIC, directories: geometry.pages, metadata };
  if (pixelOffset(image, geometry, layout) + pixelBytes > classicLimit) {
    // ImageJ reads no BigTIFF. It finds the other pages of a large stack by counting on from the first.
    if (forImageJ) layout.directories = 1;
    else layout.variant = BIG;
  }
  const pixels = image.dtype === "bool" ? packBooleans(image.data as Uint8Array, geometry.rowLength) : image.data;
  return [encodeStructure(image, geometry, layout), ...byteWindows(pixels)];
}

function refuse(argument: string, expected: string, received: string, remedy: string): never {
  throw new ArgumentError("writeImage", { argument, expected, received, remedy });
}

function refuseSpacing({ spacing }: HostImage): never {
  refuse("image.spacing", "within what TIFF's 32-bit fractions hold", describeValue(spacing), "Use another unit.");
}

function checkStorable(image: HostImage, requireOme: boolean): void {
  const { axes, shape, dtype } = image;
  const useNpy = "A .npy file holds any array.";
  if (!/^[^S]*(YXS?|SYX)$/.test(axes)) {
    refuse("image.axes", "axes that end in YX, YXS or SYX for a TIFF", describeValue(axes), useNpy);
  }
  if (sizeOf(shape) === 0 || axisLength(image, "S") > MAX_SAMPLES) {
    refuse("image.shape", `non-empty, with at most ${MAX_SAMPLES} samples, for a TIFF`, describeShape(shape), useNpy);
  }
  if (requireOme && !fitsOme(image)) {
    const expected = "without 64-bit integers and with axes among T, Z, C, Y, X and S for OME-TIFF";
    refuse("image", expected, `${dtype} with axes ${axes}`, "A name that ends in plain .tif holds it.");
  }
}

function geometryOf(image: HostImage): Geometry {
  const samples = axisLength(image, "S");
  const [height, width] = [axisLength(image, "Y"), axisLength(image, "X")];
  const interleaved = image.axes.endsWith("S");
  const rowLength = interleaved ? width * samples : width;
  const bits = image.dtype === "bool" ? 1 : 8 * itemSize(image.dtype);
  return {
    pages: sizeOf(image.shape) / (height * width * samples),
    planesPerPage: interleaved ? 1 : samples,
    rowLength,
    bits,
    planeBytes: height * Math.ceil((rowLength * bits) / 8),
  };
}

function descriptionField(text: string): Field {
  return ["ImageDescription", "Ascii", new TextEncoder().encode(`${text}\0`)];
}

function resolutionFields(image: HostImage): Field[] | undefined {
  const [y, x] = [..."YX"].map((axis) => resolutionFraction(axisSpacing(image, axis) ?? 1));
  if (!y || !x) return undefined;
  return [
    ["XResolution", "Rational", x],
    ["YResolution", "Rational", y],
    ["ResolutionUnit", "Short", [ResolutionUnit.None]],
  ];
}

function sampleFormat({ dtype }: HostImage): number {
  if (isFloat(dtype)) return SampleFormat.Float;
  return isSigned(dtype) ? SampleFormat.Signed : SampleFormat.Unsigned;
}

function pageFields(image: HostImage, geometry: Geometry, layout: Layout, page: number, pixelsAt: number): Field[] {
  const { planesPerPage, planeBytes, bits } = geometry;
  const samples = axisLength(image, "S");
  const isColour = (samples === 3 || samples === 4) && bits > 1;
  const extraSamples = samples - (isColour ? 3 : 1);
  const offsetType = layout.variant === BIG ? "Long8" : "Long";
  const offsets = Array.from(
    { length: planesPerPage },
    (_, plane) => pixelsAt + (page * planesPerPage + plane) * planeBytes,
  );
  const fields: Field[] = [
    ["ImageWidth", "Long", [axisLength(image, "X")]],
    ["ImageLength", "Long", [axisLength(image, "Y")]],
    ["BitsPerSample", "Short", Array(samples).fill(bits)],
    ["Compression", "Short", [UNCOMPRESSED]],
    ["Photometric", "Short", [isColour ? Photometric.Rgb : Photometric.MinIsBlack]],
    ["StripOffsets", offsetType, offsets],
    ["SamplesPerPixel", "Short", [samples]],
    ["RowsPerStrip", "Long", [axisLength(image, "Y")]],
    ["StripByteCounts", offsetType, Array(planesPerPage).fill(planeBytes)],
    ["PlanarConfiguration", "Short", [planesPerPage > 1 ? PlanarConfiguration.Planar : PlanarConfiguration.Chunky]],
    ["SampleFormat", "Short", Array(samples).fill(sampleFormat(image))],
  ];
  if (extraSamples > 0) fields.push(["ExtraSamples", "Short", Array(extraSamples).fill(0)]);
  return page === 0 ? [...fields, ...layout.metadata] : fields;
}

function pixelOffset(image: HostImage, geometry: Geometry, layout: Layout): number {
  const [first, later] = [0, 1].map((page) =>
    directoryBytes(pageFields(image, geometry, layout, page, 0), layout.variant),
  );
  return layout.variant.header + first + (layout.directories - 1) * later;
}

/** Everything before the pixels. */
function encodeStructure(image: HostImage, geometry: Geometry, layout: Layout): Uint8Array {
  const { variant, directories } = layout;
  const bytes = new Uint8Array(pixelOffset(image, geometry, layout));
  bytes.set(encodeHeader(variant));
  for (let page = 0, offset = variant.header; page < directories; page++) {
    const fields = pageFields(image, geometry, layout, page, bytes.length);
    const end = offset + directoryBytes(fields, variant);
    bytes.set(encodeDirectory(fields, variant, offset, page + 1 < directories ? end : 0), offset);
    offset = end;
  }
  return bytes;
}
