// One image of an OME-TIFF as a stack of pages.
import { sizeOf } from "../../shape.js";
import type { Length } from "../calibration.js";
import type { Folder } from "../folder.js";
import { damaged, truncated } from "../format-error.js";
import { checkChoice, noteOtherSeries, type OpenOptions } from "../image-file.js";
import type { Directory } from "./directory.js";
import { findOmeFiles } from "./ome-files.js";
import { readInteger } from "./ome-xml.js";
import { type Page, readPage } from "./page.js";
import { readAlikePages } from "./pages.js";
import { withoutPreviews } from "./series.js";
import { type ChosenSeries, stackAxes } from "./stack.js";
import { readElement, type XmlElement, type XmlTag } from "./xml.js";

const ALL_PAGES: XmlTag = { name: "TiffData", rest: "" };

function tooFew(needed: number, found: number, fileName = "it"): Error {
  return truncated(`its OME-XML declares ${needed} pages, but ${fileName} has ${found}`);
}

function outerAxes(pixels: XmlElement, first: Page): [string, number][] {
  const order = pixels.attributes.get("DimensionOrder") ?? "";
  if (!order.startsWith("XY") || [...order].sort().join("") !== "CTXYZ") {
    throw damaged("its OME-XML has no valid DimensionOrder");
  }
  const [width, height] = [readInteger(pixels, "SizeX"), readInteger(pixels, "SizeY")];
  if (width !== first.width || height !== first.height) {
    throw damaged(
      `its OME-XML declares ${width} by ${height} pixels, but its pages have ${first.width} by ${first.height}`,
    );
  }
  return [...order.slice(2)].reverse().map((axis) => {
    // SizeC also counts the samples within a page.
    const length = readInteger(pixels, `Size${axis}`) / (axis === "C" ? first.planes * first.interleaved : 1);
    if (!Number.isInteger(length) || length < 1) throw damaged(`the Size${axis} of its OME-XML does not fit its pages`);
    return [axis, length];
  });
}

/** The directory of each plane, in C order. `files` has for each run all pages of the file that it refers to. */
function assignDirectories(runs: XmlTag[], files: Directory[][], outer: [string, number][]): Directory[] {
  const count = sizeOf(outer.map(([, length]) => length));
  const available = [...new Set(files)].reduce((sum, file) => sum + file.length, 0);
  if (count > available) throw tooFew(count, available);

  const assigned = new Array<Directory | undefined>(count).fill(undefined);
  for (const [place, directories] of files.entries()) {
    const run = readElement(runs[place]);
    let firstPlane = 0;
    for (const [axis, length] of outer) {
      const index = readInteger(run, `First${axis}`, 0);
      if (index >= length) throw damaged(`its OME-XML places a page outside the ${axis} axis`);
      firstPlane = firstPlane * length + index;
    }
    const firstPage = readInteger(run, "IFD", 0);
    const implied = run.attributes.has("IFD") ? 1 : directories.length;
    const stated = readInteger(run, run.attributes.has("NumPlanes") ? "NumPlanes" : "PlaneCount", implied);
    const length = Math.min(stated, count - firstPlane);
    if (firstPage + length > directories.length)
      throw tooFew(firstPage + length, directories.length, directories[0].fileName);
    for (let i = 0; i < length; i++) {
      if (assigned[firstPlane + i]) throw damaged("its OME-XML assigns two pages to one plane");
      assigned[firstPlane + i] = directories[firstPage + i];
    }
  }
  const found = assigned.filter((directory) => directory !== undefined);
  if (found.length < count) throw damaged(`its OME-XML assigns pages to only ${found.length} of ${count} planes`);
  return found;
}

function physicalSize({ attributes }: XmlElement, axis: string): Length {
  return {
    value: Number(attributes.get(`PhysicalSize${axis}`)),
    unit: attributes.get(`PhysicalSize${axis}Unit`) ?? "µm",
  };
}

async function noteUnusedPages(own: Directory[], used: Directory[]): Promise<string[]> {
  const usedSet = new Set(used);
  const unused = (await withoutPreviews(own)).filter((directory) => !usedSet.has(directory)).length;
  return unused > 0 ? [`Its OME-XML leaves out ${unused} of its ${own.length} pages, which were not read.`] : [];
}

export async function readOmeSeries(
  own: Directory[],
  description: string,
  options: OpenOptions,
  folder?: Folder,
): Promise<ChosenSeries> {
  const { images, isOwn, directoriesOf } = await findOmeFiles(own, description, folder);
  // Where each stage position has its own file, that is the image that was meant.
  const firstOwn = images.findIndex(({ runs }) => runs.some(isOwn));
  const chosen = checkChoice("series", options.series ?? Math.max(firstOwn, 0), images.length);
  const [pixels, stated] = [readElement(images[chosen].pixels), images[chosen].runs];
  const [runs, files] = stated.length === 0 ? [[ALL_PAGES], [own]] : [stated, []];
  for (const run of stated) files.push(await directoriesOf(run));

  const [firstFile] = files;
  const firstIndex = readInteger(readElement(runs[0]), "IFD", 0);
  if (firstIndex >= firstFile.length) throw tooFew(firstIndex + 1, firstFile.length, firstFile[0].fileName);
  const first = await readPage(firstFile[firstIndex]);
  const outer = outerAxes(pixels, first);
  const directories = assignDirectories(runs, files, outer);
  const notes = images.length > 1 ? noteOtherSeries(images.length, options) : await noteUnusedPages(own, directories);
  return {
    stack: {
      pages: await readAlikePages(directories, first),
      ...stackAxes(outer, first),
      lengths: { Z: physicalSize(pixels, "Z"), Y: physicalSize(pixels, "Y"), X: physicalSize(pixels, "X") },
    },
    format: "OME-TIFF",
    counts: { series: images.length, files: new Set(files).size },
    notes: notes.map((note) => (chosen > 0 ? `This file holds series ${chosen}. ${note}` : note)),
  };
}
