import type { ByteSource } from "../byte-source.js";
import { calibrate, noteMissingDepth } from "../calibration.js";
import type { Folder } from "../folder.js";
import { checkChoice, countsOf, type ImageFile, noteOtherSeries, type OpenOptions } from "../image-file.js";
import { describeByteOrder } from "../samples.js";
import { type Directory, readDirectories } from "./directory.js";
import { isImageJ, readImageJStack } from "./imagej.js";
import { readOmeSeries } from "./ome-stack.js";
import { isOme } from "./ome-xml.js";
import { type Page, readPage } from "./page.js";
import { firstOf } from "./pages.js";
import { pixelsOf } from "./pixels.js";
import { readPlainStack } from "./plain.js";
import { atLevel, countLevels } from "./pyramid.js";
import { checkOtherSeries, findSeries, withoutPreviews } from "./series.js";
import { parseShaped, readShapedStack } from "./shaped.js";
import type { ChosenSeries } from "./stack.js";

async function readSeries(directories: Directory[], options: OpenOptions, folder?: Folder): Promise<ChosenSeries> {
  const unmarked = await withoutPreviews(directories);
  const firstDescription = await unmarked[0].description();
  if (isOme(firstDescription)) return await readOmeSeries(directories, firstDescription, options, folder);

  const all = await findSeries(unmarked);
  const chosen = checkChoice("series", options.series, all.length);
  const fullSize = all[chosen];
  const description = await fullSize[0].description();
  const file = { directories, fullSize, first: await readPage(fullSize[0]), description };
  const shaped = parseShaped(description);
  const read = isImageJ(description)
    ? readImageJStack(file)
    : shaped
      ? readShapedStack(file, shaped)
      : readPlainStack(file);
  const stack = await read;
  await checkOtherSeries(all, chosen);
  const split = `Its pages make up ${all.length} images, as they differ in size, type or description.`;
  return {
    stack,
    format: isImageJ(description) ? "ImageJ TIFF" : "TIFF",
    counts: { series: all.length },
    notes: noteOtherSeries(all.length, options).map((note) => `${split} ${note}`),
  };
}

function describeStorage({ codec, bits, littleEndian, directory }: Page) {
  return {
    compression: codec.name === "uncompressed" ? "none" : codec.name,
    storage: directory.count("TileWidth") > 0 ? "tiles" : "strips",
    bits,
    byteOrder: describeByteOrder(littleEndian),
    container: directory.isBig ? "BigTIFF" : "classic TIFF",
  };
}

function noteDoubtfulByteOrder({ bits, dtype, littleEndian }: Page): string[] {
  if (bits !== 24 || dtype === "float32" || !littleEndian) return [];
  return ["Its 24-bit values were read low byte first, as libtiff has them. Some programs write them the other way."];
}

export async function openTiff(source: ByteSource, options: OpenOptions, folder?: Folder): Promise<ImageFile> {
  const { stack, format, counts, notes } = await readSeries(await readDirectories(source), options, folder);
  const levels = countLevels(stack);
  const { pages, shape, axes, lengths } = await atLevel(stack, checkChoice("level", options.level, levels));
  const first = firstOf(pages);
  return {
    shape,
    dtype: first.dtype,
    axes,
    ...calibrate(axes, lengths),
    lengths,
    ...pixelsOf(pages, shape),
    format,
    details: { ...describeStorage(first), pages: pages.length, ...countsOf({ ...counts, levels }) },
    notes: [...notes, ...noteDoubtfulByteOrder(first), ...noteMissingDepth(axes, lengths)],
  };
}
