// How the pixels of one page are stored, checked against the file before any of them is read.
import { type DType, isDType } from "../../dtype.js";
import { type ByteSource, checkRange } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";
import { type Codec, codecFor, RAW } from "./codecs.js";
import type { Directory } from "./directory.js";
import { Photometric, PlanarConfiguration, Predictor, SampleFormat } from "./tags.js";

/** A page has one plane, or one per sample if it is planar. A plane is cut into segments: strips or tiles. */
export interface Page {
  number: number;
  width: number;
  height: number;
  planes: number;
  /** Samples per pixel within a plane. */
  interleaved: number;
  /** Bits per stored sample; `dtype` is wider for packed samples and half floats. */
  bits: number;
  dtype: DType;
  littleEndian: boolean;
  codec: Codec;
  predictor: number;
  segmentWidth: number;
  segmentHeight: number;
  offsets: number[];
  byteCounts: number[];
}

/** The part of a plane that a segment covers, without the padding at the edges. */
export interface Region {
  top: number;
  left: number;
  rows: number;
  columns: number;
}

export function segmentsPerPlane({ width, height, segmentWidth, segmentHeight }: Page): number {
  return Math.ceil(width / segmentWidth) * Math.ceil(height / segmentHeight);
}

export function segmentRegion(page: Page, segment: number): Region {
  const across = Math.ceil(page.width / page.segmentWidth);
  const top = Math.floor((segment % segmentsPerPlane(page)) / across) * page.segmentHeight;
  const left = (segment % across) * page.segmentWidth;
  const rows = Math.min(page.segmentHeight, page.height - top);
  return { top, left, rows, columns: Math.min(page.segmentWidth, page.width - left) };
}

/** The decoded bytes in one row of a segment. Packed rows start on a byte. */
export function segmentRowBytes({ segmentWidth, interleaved, bits }: Page): number {
  return Math.ceil((segmentWidth * interleaved * bits) / 8);
}

/** The axes of a page, as tifffile names them. */
export function pageAxes({ width, height, planes, interleaved }: Page): { axes: string; shape: number[] } {
  if (planes > 1) return { axes: "SYX", shape: [planes, height, width] };
  if (interleaved > 1) return { axes: "YXS", shape: [height, width, interleaved] };
  return { axes: "YX", shape: [height, width] };
}

async function sameForAllSamples(directory: Directory, name: "BitsPerSample" | "SampleFormat"): Promise<number> {
  const values = await directory.integers(name);
  if (values.some((value) => value !== values[0])) throw unsupported("a TIFF whose samples differ in size or type");
  return values[0] ?? 1;
}

function sampleType(format: number, bits: number): DType {
  const kinds: Record<number, string> = {
    [SampleFormat.Unsigned]: "uint",
    [SampleFormat.Signed]: "int",
    [SampleFormat.Float]: "float",
    [SampleFormat.Undefined]: "uint",
  };
  const kind = kinds[format];
  if (!kind) throw unsupported(format === 5 || format === 6 ? "a TIFF of complex values" : `sample format ${format}`);
  const name = `${kind}${bits}`;
  if (isDType(name)) return name;
  if (name === "float16") return "float32";
  if (name === "uint1") return "bool";
  if (kind === "uint" && bits > 1 && bits < 16) return bits < 8 ? "uint8" : "uint16";
  throw unsupported(`a TIFF of ${bits}-bit ${kind} samples`);
}

async function refuseExoticStorage(directory: Directory): Promise<void> {
  if ((await directory.integer("Photometric", 0)) === Photometric.YCbCr) throw unsupported("YCbCr colour");
  if ((await directory.integer("FillOrder", 1)) !== 1) throw unsupported("a reversed bit order (FillOrder 2)");
  if ((await directory.integer("ImageDepth", 1)) !== 1) throw unsupported("a TIFF with volumetric pages (ImageDepth)");
}

function checkPredictor({ predictor, codec, dtype, bits }: Page): void {
  if (predictor === Predictor.None) return;
  // Readers disagree on whether these apply, and on what they would mean.
  if (codec === RAW) throw unsupported("a predictor on uncompressed data");
  const fitting = dtype.startsWith("float") ? Predictor.FloatingPoint : Predictor.Horizontal;
  if (predictor !== fitting || bits % 8 !== 0) throw unsupported(`predictor ${predictor} on ${bits}-bit ${dtype} data`);
}

function checkSegments(source: ByteSource, page: Page): void {
  const { number, offsets, byteCounts, codec } = page;
  const expected = segmentsPerPlane(page) * page.planes;
  if (offsets.length !== expected || byteCounts.length !== expected) {
    const listed = offsets.length === expected ? byteCounts.length : offsets.length;
    throw damaged(
      `page ${number} claims ${page.width} by ${page.height} pixels in ${expected} parts, but lists ${listed}`,
    );
  }
  const what = `the pixels of page ${number}`;
  for (let segment = 0; segment < expected; segment++) {
    if (offsets[segment] === 0 || byteCounts[segment] === 0) throw damaged(`some of ${what} were never written`);
    checkRange(source, offsets[segment], byteCounts[segment], what);
    const needed = segmentRegion(page, segment).rows * segmentRowBytes(page);
    if (needed > byteCounts[segment] * codec.maxExpansion) {
      throw damaged(`page ${number} claims ${needed} bytes of pixels in ${byteCounts[segment]} ${codec.name} bytes`);
    }
  }
}

export async function readPage(source: ByteSource, directory: Directory): Promise<Page> {
  const codec = codecFor(await directory.integer("Compression", 1));
  await refuseExoticStorage(directory);
  const width = await directory.integer("ImageWidth");
  const height = await directory.integer("ImageLength");
  const samples = await directory.integer("SamplesPerPixel", 1);
  const bits = await sameForAllSamples(directory, "BitsPerSample");
  const planar = (await directory.integer("PlanarConfiguration", 1)) === PlanarConfiguration.Planar;
  const tiled = directory.count("TileWidth") > 0;
  const page: Page = {
    number: directory.pageNumber,
    width,
    height,
    planes: planar ? samples : 1,
    interleaved: planar ? 1 : samples,
    bits,
    dtype: sampleType(await sameForAllSamples(directory, "SampleFormat"), bits),
    littleEndian: directory.littleEndian,
    codec,
    predictor: await directory.integer("Predictor", Predictor.None),
    segmentWidth: tiled ? await directory.integer("TileWidth") : width,
    segmentHeight: tiled
      ? await directory.integer("TileLength")
      : Math.min((await directory.integer("RowsPerStrip", height)) || height, height),
    offsets: await directory.integers(tiled ? "TileOffsets" : "StripOffsets"),
    byteCounts: await directory.integers(tiled ? "TileByteCounts" : "StripByteCounts"),
  };
  if (width * height * samples * page.segmentWidth * page.segmentHeight === 0) {
    throw damaged(`page ${page.number} has a size of zero`);
  }
  // Old writers leave out the byte counts where the size implies them.
  if (codec === RAW && page.byteCounts.length === 0) {
    page.byteCounts = page.offsets.map((_, segment) => segmentRegion(page, segment).rows * segmentRowBytes(page));
  }
  checkPredictor(page);
  checkSegments(source, page);
  return page;
}
