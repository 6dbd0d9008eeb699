// Which pages of a file make up its image.
import { describeShape } from "../../shape.js";
import { type ByteSource, checkRange } from "../byte-source.js";
import { damaged, truncated, unsupported } from "../format-error.js";
import { RAW } from "./codecs.js";
import type { Directory } from "./directory.js";
import { type Page, pageAxes, readPage, segmentRegion, segmentRowBytes } from "./page.js";

const REDUCED_OR_MASK = 0b101;

/** Leaves out thumbnails, masks and the lower levels of a pyramid. */
export async function withoutPreviews(directories: Directory[]): Promise<Directory[]> {
  const unmarked: Directory[] = [];
  for (const directory of directories) {
    if (((await directory.integer("NewSubfileType", 0)) & REDUCED_OR_MASK) === 0) unmarked.push(directory);
  }
  const candidates = unmarked.length > 0 ? unmarked : directories;
  const [width, height] = await dimensions(candidates[0]);
  const kept: Directory[] = [];
  for (const directory of candidates) {
    // Not every writer marks its previews, so a page in the same proportions at half the size or less counts as one.
    const [pageWidth, pageHeight] = await dimensions(directory);
    const scale = pageWidth / width;
    const isPreview =
      pageWidth < width && pageWidth <= Math.ceil(width / 2) && Math.abs(pageHeight - height * scale) <= 1;
    if (!isPreview) kept.push(directory);
  }
  return kept;
}

async function dimensions(directory: Directory): Promise<[number, number]> {
  return [await directory.integer("ImageWidth"), await directory.integer("ImageLength")];
}

function describePage(page: Page): string {
  const { axes, shape } = pageAxes(page);
  return `${axes} ${describeShape(shape)} ${page.dtype}`;
}

/** The pages of `directories`, which must all have the shape and type of `first`. */
export async function readAlikePages(source: ByteSource, directories: Directory[], first: Page): Promise<Page[]> {
  const pages: Page[] = [];
  const expected = describePage(first);
  let leastStoredBytes = 0;
  for (const directory of directories) {
    const page = directory.pageNumber === first.number ? first : await readPage(source, directory);
    if (describePage(page) !== expected) {
      throw unsupported(
        "a TIFF whose pages differ in size or type",
        `Page ${first.number} is ${expected}, and page ${page.number} is ${describePage(page)}.`,
      );
    }
    // Each segment is known to fit in the file, but many could point at the same bytes.
    leastStoredBytes +=
      (page.planes * page.height * page.width * page.interleaved * page.bits) / 8 / page.codec.maxExpansion;
    if (leastStoredBytes > source.size) throw damaged("its pages claim more pixels than the file can hold");
    pages.push(page);
  }
  return pages;
}

export function checkPageCount(declared: number, found: number, declaredBy: string): void {
  if (found < declared) throw truncated(`its ${declaredBy} declares ${declared} pages, but it has ${found}`);
  if (found > declared) {
    throw unsupported("a TIFF with several images", `Its ${declaredBy} covers ${declared} of its ${found} pages.`);
  }
}

/** The pages of a stack that has only one directory, and the pixels of the others right after those of the first. */
export function followingPages(source: ByteSource, first: Page, count: number, declaredBy: string): Page[] {
  let end = first.offsets[0];
  let contiguous = first.codec === RAW && first.segmentWidth === first.width;
  for (const [segment, offset] of first.offsets.entries()) {
    contiguous &&= offset === end;
    end += segmentRegion(first, segment).rows * segmentRowBytes(first);
  }
  if (!contiguous) checkPageCount(count, 1, declaredBy);
  const pageBytes = end - first.offsets[0];
  checkRange(source, first.offsets[0], count * pageBytes, `the ${count} pages that its ${declaredBy} declares`);
  return Array.from({ length: count }, (_, index) => ({
    ...first,
    number: index + 1,
    offsets: first.offsets.map((offset) => offset + index * pageBytes),
  }));
}
