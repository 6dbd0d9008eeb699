import { itemSize } from "../../dtype.js";
import { takingTurns } from "../../overlap.js";
import { sizeOf } from "../../shape.js";
import { type ByteSource, checkRange } from "../byte-source.js";
import { calibrate } from "../calibration.js";
import type { GzipSource } from "../compression/gzip-source.js";
import { contiguousArray, noteUnreadBytes } from "../contiguous.js";
import { damaged } from "../format-error.js";
import type { ImageFile } from "../image-file.js";
import { describeByteOrder } from "../samples.js";
import { AXES } from "./header-layout.js";
import { type NiftiHeader, readNiftiHeader } from "./read-header.js";

function endOf({ dataOffset, lengths, samples, dtype }: NiftiHeader): number {
  return dataOffset + sizeOf(lengths) * samples * itemSize(dtype);
}

function imageOf(source: ByteSource, header: NiftiHeader, compression: string): ImageFile {
  const { lengths, samples, dtype, littleEndian, unit, slope, intercept } = header;
  const named = lengths
    .map((length, axis) => [AXES[axis], length] as const)
    // A file cannot have a fifth axis without a fourth, even if it is no time series.
    .filter(([letter, length]) => letter !== "T" || length > 1 || lengths.length === 4)
    .reverse();
  if (samples > 1) named.push(["S", samples]);
  const [axes, shape] = [named.map(([letter]) => letter).join(""), named.map(([, length]) => length)];
  const [X, Y, Z] = header.voxelSizes.map((value) => ({ value, unit }));
  return {
    shape,
    dtype,
    axes,
    ...calibrate(axes, { Z, Y, X }),
    ...((slope !== 1 || intercept !== 0) && { scaling: { slope, intercept } }),
    ...contiguousArray({ source, offset: header.dataOffset, dtype, littleEndian }, shape),
    format: `NIfTI-${header.version}`,
    details: { compression, byteOrder: describeByteOrder(littleEndian) },
    notes: noteUnreadBytes(source, endOf(header)),
  };
}

export async function openNifti(source: ByteSource): Promise<ImageFile> {
  const header = await readNiftiHeader(source);
  checkRange(source, 0, endOf(header), "the voxels");
  return imageOf(source, header, "none");
}

export async function openGzippedNifti(source: GzipSource): Promise<ImageFile> {
  const header = await readNiftiHeader(source);
  if (endOf(header) > source.size) {
    throw damaged(`its NIfTI header claims ${endOf(header)} bytes, which is more than its gzip data can hold`);
  }
  await source.declareSize(endOf(header));
  const image = imageOf(source, header, "gzip");
  // Boxes that were read at once would keep sending each other back to the start.
  const inTurn = takingTurns();
  return {
    ...image,
    readBox: (box, target) => inTurn(() => image.readBox(box, target).then(() => source.verify())),
    close: () => source.close(),
  };
}
