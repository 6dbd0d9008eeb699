// OME-TIFF: XML in the first description says which page holds which plane.
import type { DType } from "../../dtype.js";
import { sizeOf } from "../../shape.js";
import { type Length, NO_UNIT, unitSymbol } from "../calibration.js";
import { damaged, truncated, unsupported } from "../format-error.js";
import { axisLength, axisSpacing, type HostImage, spatialAxes } from "../host-image.js";
import type { Directory } from "./directory.js";
import { readAlikePages } from "./pages.js";
import { type Stack, stackAxes, type TiffFile } from "./stack.js";
import { escapeXml, scanElements, type XmlElement } from "./xml.js";

const NAMESPACE = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
const TYPE_NAMES: Partial<Record<DType, string>> = { bool: "bit", float32: "float", float64: "double" };
const EXPORT_ONE = "Save the image that you need as a single file, for example with Fiji.";

export function isOme(description: string): boolean {
  return /^\s*</.test(description) && /<(\w+:)?OME[\s>]/.test(description);
}

function readInteger({ name, attributes }: XmlElement, key: string, fallback?: number): number {
  const value = Number(attributes.get(key) ?? fallback);
  if (!Number.isSafeInteger(value) || value < 0) throw damaged(`its OME-XML has no valid ${key} in ${name}`);
  return value;
}

function findOnlyImage(elements: XmlElement[]): XmlElement {
  const named = (name: string) => elements.filter((element) => element.name === name);
  const ownId = named("OME")[0]?.attributes.get("UUID");
  const files = new Set(named("UUID").map(({ text, attributes }) => text || ownId || attributes.get("FileName")));
  if (ownId) files.add(ownId);
  if (files.size > 1 || named("BinaryOnly").length > 0) throw unsupported("multi-file OME-TIFF", EXPORT_ONE);
  if (elements.some(({ name }) => name.startsWith("ModuloAlong"))) {
    throw unsupported("OME-TIFF with extra axes (Modulo annotations)");
  }
  const images = named("Pixels");
  if (images.length > 1) throw unsupported(`OME-TIFF with several images (${images.length} here)`, EXPORT_ONE);
  if (images.length === 0) throw damaged("its OME-XML describes no pixels");
  return images[0];
}

function outerAxes(pixels: XmlElement, { first }: TiffFile): [string, number][] {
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

/** The directory of each plane, in C order. */
function assignDirectories(runs: XmlElement[], outer: [string, number][], directories: Directory[]): Directory[] {
  const count = sizeOf(outer.map(([, length]) => length));
  const tooFew = (needed: number) =>
    truncated(`its OME-XML declares ${needed} pages, but it has ${directories.length}`);
  if (count > directories.length) throw tooFew(count);
  if (runs.length === 0) return directories.slice(0, count);

  const assigned = new Array<Directory | undefined>(count).fill(undefined);
  for (const run of runs) {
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
    if (firstPage + length > directories.length) throw tooFew(firstPage + length);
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

export async function readOmeStack(file: TiffFile): Promise<Stack> {
  const elements = [...scanElements(file.description)];
  const pixels = findOnlyImage(elements);
  const outer = outerAxes(pixels, file);
  const runs = elements.filter(({ name }) => name === "TiffData");
  return {
    pages: await readAlikePages(file.source, assignDirectories(runs, outer, file.directories), file.first),
    ...stackAxes(outer, file.first),
    lengths: { Z: physicalSize(pixels, "Z"), Y: physicalSize(pixels, "Y"), X: physicalSize(pixels, "X") },
  };
}

export function fitsOme({ axes, dtype }: HostImage): boolean {
  return /^[TZC]*(YXS?|SYX)$/.test(axes) && dtype !== "int64" && dtype !== "uint64";
}

export function describeForOme(image: HostImage): string {
  const outer = [...image.axes.replace(/[SYX]/g, "")];
  const samples = axisLength(image, "S");
  const channels = axisLength(image, "C");
  const attributes: Record<string, string | number | boolean | undefined> = {
    ID: "Pixels:0",
    DimensionOrder: [...new Set([..."XY", ...outer.reverse(), ..."CZT"])].join(""),
    Type: TYPE_NAMES[image.dtype] ?? image.dtype,
    BigEndian: false,
    Interleaved: samples > 1 && image.axes.endsWith("S"),
  };
  for (const axis of "XYZCT") attributes[`Size${axis}`] = axis === "C" ? channels * samples : axisLength(image, axis);
  for (const axis of image.spacing ? spatialAxes(image.axes) : []) {
    attributes[`PhysicalSize${axis}`] = axisSpacing(image, axis);
    // The schema knows units only by their symbols, and takes a missing one for µm.
    attributes[`PhysicalSize${axis}Unit`] = unitSymbol(image.unit ?? NO_UNIT);
  }
  const pixels = Object.entries(attributes).map(([key, value]) => `${key}="${escapeXml(String(value))}"`);
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<OME xmlns="${NAMESPACE}" Creator="voxkiln"><Image ID="Image:0"><Pixels ${pixels.join(" ")}>`,
    ...Array.from(
      { length: channels },
      (_, index) => `<Channel ID="Channel:0:${index}" SamplesPerPixel="${samples}"/>`,
    ),
    `<TiffData IFD="0" PlaneCount="${sizeOf(outer.map((axis) => axisLength(image, axis)))}"/>`,
    "</Pixels></Image></OME>",
  ].join("");
}
