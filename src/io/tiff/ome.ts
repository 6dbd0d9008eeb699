// OME-TIFF: XML in the first description says which page holds which plane.
import type { DType } from "../../dtype.js";
import { sizeOf } from "../../shape.js";
import { NO_UNIT, unitSymbol } from "../calibration.js";
import { axisLength, axisSpacing, spatialAxes } from "../host-image.js";
import type { ImageHeader } from "../stored-image.js";
import { escapeXml } from "./xml.js";

const NAMESPACE = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
const TYPE_NAMES: Partial<Record<DType, string>> = { bool: "bit", float32: "float", float64: "double" };

export function fitsOme({ axes, dtype }: ImageHeader): boolean {
  return /^[TZC]*(YXS?|SYX)$/.test(axes) && dtype !== "int64" && dtype !== "uint64";
}

export function describeForOme(image: ImageHeader): string {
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
