// The pages of one image.
import { describeShape } from "../../shape.js";
import { checkRange } from "../byte-source.js";
import { damaged, truncated, unsupported } from "../format-error.js";
import type { Directory } from "./directory.js";
import { isContiguous, type Page, pageAxes, readPage, segmentRowBytes } from "./page.js";

/** At least one. They need not all exist at once. */
export type Pages = Pick<Page[], "length" | "at">;

export function firstOf(pages: Pages): Page {
  return pages.at(0) as Page;
}

function describePage(page: Page): string {
  const { axes, shape } = pageAxes(page);
  return `${axes} ${describeShape(shape)} ${page.dtype}`;
}

/** The pages of `directories`, which must all have the shape and type of `first`. */
export async function readAlikePages(directories: Directory[], first: Page): Promise<Page[]> {
  const pages: Page[] = [];
  const expected = describePage(first);
  const sources = new Set(directories.map(({ source }) => source));
  let unspentBytes = [...sources].reduce((sum, { size }) => sum + size, 0);
  for (const directory of directories) {
    const page = directory === first.directory ? first : await directory.namingFile(() => readPage(directory));
    if (describePage(page) !== expected) {
      throw unsupported(
        "a TIFF whose pages differ in size or type",
        `Page ${first.number} is ${expected}, and page ${page.number} is ${describePage(page)}.`,
      );
    }
    // Each segment is known to fit in the file, but many could point at the same bytes.
    unspentBytes -=
      (page.planes * page.height * page.width * page.interleaved * page.bits) / 8 / page.codec.maxExpansion;
    if (unspentBytes < 0) throw damaged("its pages claim more pixels than the file can hold");
    pages.push(page);
  }
  return pages;
}

export function checkPageCount(declared: number, found: number, declaredBy: string): void {
  if (found < declared) throw truncated(`its ${declaredBy} declares ${declared} pages, but it has ${found}`);
  if (found > declared) {
    throw damaged(`its ${declaredBy} covers only ${declared} of its ${found} pages`);
  }
}

/** The pages of a stack that has only one directory, and the pixels of the others right after those of the first. */
export function followingPages(first: Page, count: number, declaredBy: string): Pages {
  if (!isContiguous(first)) checkPageCount(count, 1, declaredBy);
  const pageBytes = first.planes * first.height * segmentRowBytes(first);
  checkRange(
    first.directory.source,
    first.offsets[0],
    count * pageBytes,
    `the ${count} pages that its ${declaredBy} declares`,
  );
  return {
    length: count,
    at: (index) => ({
      ...first,
      number: index + 1,
      offsets: first.offsets.map((offset) => offset + index * pageBytes),
    }),
  };
}
