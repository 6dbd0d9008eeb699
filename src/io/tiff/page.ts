// How the pixels of one page are stored, checked against the file before any of them is read.
import { type DType, isFloat } from "../../dtype.js";
import { checkRange } from "../byte-source.js";
import { damaged, unsupported } from "../format-error.js";
import { type Codec, codecFor, RAW } from "./codecs.js";
import type { Directory } from "./directory.js";
import { Photometric, PlanarConfiguration, Predictor, SampleFormat } from "./tags.js";

/** A page has one plane, or one per sample if it is planar. A plane is cut into segments: strips or tiles. */
export interface Page {
  directory: Directory;
  number: number;
  width: number;
  height: number;
  planes: number;
  /** Samples per pixel within a plane. */
  interleaved: number;
  /** Bits per stored sample; `dtype` is wider for packed samples and short floats. */
  bits: number;
  dtype: DType;
  littleEndian: boolean;
  /** The bits of each stored byte run from low to high. */
  reversedBits: boolean;
  codec: Codec;
  predictor: number;
  segmentWidth: number;
  segmentHeight: number;
  offsets: number[];
  byteCounts: number[];
}

export function segmentsPerPlane({ width, height, segmentWidth, segmentHeight }: Page): number {
  return Math.ceil(width / segmentWidth) * Math.ceil(height / segmentHeight);
}

/** Without the padding at the lower edge. */
function segmentRows(page: Page, segment: number): number {
  const across = Math.ceil(page.width / page.segmentWidth);
  const top = Math.floor((segment % segmentsPerPlane(page)) / across) * page.segmentHeight;
  return Math.min(page.segmentHeight, page.height - top);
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
  if (kind === "uint" && bits === 1) return "bool";
  const isKnown = kind === "float" ? [16, 24, 32, 64].includes(bits) : bits >= 1 && bits <= 64;
  if (!isKnown) throw unsupported(`a TIFF of ${bits}-bit ${kind} samples`);
  return `${kind}${Math.max(2 ** Math.ceil(Math.log2(bits)), kind === "float" ? 32 : 8)}` as DType;
}

/** libtiff stores 24-bit integers in the file's byte order, but tifffile always puts the high byte first. */
async function hasLowByteFirst(directory: Directory, bits: number, dtype: DType): Promise<boolean> {
  if (bits !== 24 || isFloat(dtype)) return directory.littleEndian;
  const { firstInFile } = directory;
  const isByTifffile =
    (await firstInFile.text("Software", 8)).startsWith("tifffile") ||
    (await firstInFile.text("ImageDescription", 16)).startsWith('{"shape": [');
  return directory.littleEndian && !isByTifffile;
}

async function refuseExoticStorage(directory: Directory): Promise<void> {
  if ((await directory.integer("Photometric", 0)) === Photometric.YCbCr) throw unsupported("YCbCr colour");
  if ((await directory.integer("ImageDepth", 1)) !== 1) throw unsupported("a TIFF with volumetric pages (ImageDepth)");
}

function checkPredictor({ predictor, codec, dtype, bits }: Page): void {
  if (predictor === Predictor.None) return;
  // Readers disagree on whether these apply, and on what they would mean.
  if (codec === RAW) throw unsupported("a predictor on uncompressed data");
  // The horizontal predictor takes floats as integers of their width.
  const fits =
    predictor === Predictor.Horizontal
      ? [8, 16, 32, 64].includes(bits)
      : predictor === Predictor.FloatingPoint && isFloat(dtype);
  if (!fits) throw unsupported(`predictor ${predictor} on ${bits}-bit ${dtype} data`);
}

function checkSegments(page: Page): void {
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
    checkRange(page.directory.source, offsets[segment], byteCounts[segment], what);
    const needed = segmentRows(page, segment) * segmentRowBytes(page);
    if (needed > byteCounts[segment] * codec.maxExpansion) {
      throw damaged(`page ${number} claims ${needed} bytes of pixels in ${byteCounts[segment]} ${codec.name} bytes`);
    }
  }
}

/** Whether its pixels are uncompressed, and lie in the file in order and without gaps. */
export function isContiguous(page: Page): boolean {
  if (page.codec !== RAW || page.segmentWidth !== page.width) return false;
  const rowBytes = segmentRowBytes(page);
  return page.offsets.every(
    (offset, segment, all) => segment === 0 || offset === all[segment - 1] + segmentRows(page, segment - 1) * rowBytes,
  );
}

/** A stack may have a million strips, which would cost memory, and a read each. */
function withStripsJoined(page: Page): Page {
  if (!isContiguous(page)) return page;
  const planeBytes = page.height * segmentRowBytes(page);
  const offsets = Array.from({ length: page.planes }, (_, plane) => page.offsets[0] + plane * planeBytes);
  return { ...page, segmentHeight: page.height, offsets, byteCounts: offsets.map(() => planeBytes) };
}

export async function readPage(directory: Directory): Promise<Page> {
  const codec = codecFor(await directory.integer("Compression", 1));
  await refuseExoticStorage(directory);
  const width = await directory.integer("ImageWidth");
  const height = await directory.integer("ImageLength");
  const samples = await directory.integer("SamplesPerPixel", 1);
  const bits = await sameForAllSamples(directory, "BitsPerSample");
  const dtype = sampleType(await sameForAllSamples(directory, "SampleFormat"), bits);
  const planar = (await directory.integer("PlanarConfiguration", 1)) === PlanarConfiguration.Planar;
  const tiled = directory.count("TileWidth") > 0;
  const page: Page = {
    directory,
    number: directory.pageNumber,
    width,
    height,
    planes: planar ? samples : 1,
    interleaved: planar ? 1 : samples,
    bits,
    dtype,
    littleEndian: await hasLowByteFirst(directory, bits, dtype),
    reversedBits: (await directory.integer("FillOrder", 1)) === 2,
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
    page.byteCounts = page.offsets.map((_, segment) => segmentRows(page, segment) * segmentRowBytes(page));
  }
  checkPredictor(page);
  checkSegments(page);
  return withStripsJoined(page);
}
