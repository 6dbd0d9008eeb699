// ImageJ's description: lines of key=value, escaped like Java properties.
import { sizeOf } from "../../shape.js";
import { NO_UNIT } from "../calibration.js";
import { damaged } from "../format-error.js";
import { axisLength, axisSpacing } from "../host-image.js";
import type { ImageHeader } from "../stored-image.js";
import { checkPageCount, followingPages, readAlikePages } from "./pages.js";
import { readResolution } from "./resolution.js";
import { type Stack, stackAxes, type TiffFile } from "./stack.js";

type Properties = Map<string, string>;

const DECLARED_BY = "ImageJ description";
const COUNT_KEYS: Record<string, string> = { C: "channels", Z: "slices", T: "frames" };

export function isImageJ(description: string): boolean {
  return /^(ImageJ|SCIFIO)=/.test(description);
}

function parseProperties(description: string): Properties {
  const properties: Properties = new Map();
  for (const [, key, escaped] of description.matchAll(/^(\w+)=(.*)$/gm)) {
    const value = escaped
      .trim()
      .replace(/\\(?:u([\da-fA-F]{4})|(.))/g, (_, code, character) =>
        code ? String.fromCharCode(Number.parseInt(code, 16)) : character,
      );
    if (value) properties.set(key, value);
  }
  return properties;
}

function readCount(properties: Properties, key: string): number {
  const count = Number(properties.get(key) ?? 1);
  if (!Number.isSafeInteger(count) || count < 1) throw damaged(`its ${DECLARED_BY} has an invalid number of ${key}`);
  return count;
}

function outerAxes(properties: Properties, { first, fullSize }: TiffFile): [string, number][] {
  const order = (properties.get("order") ?? "czt").toUpperCase().replace(/^XY|\(DEFAULT\)$/g, "");
  if ([...order].sort().join("") !== "CTZ") throw damaged(`its ${DECLARED_BY} has an invalid order of axes`);
  const counts = new Map([...order].reverse().map((axis) => [axis, readCount(properties, COUNT_KEYS[axis])]));
  const declared = sizeOf([...counts.values()]);
  const images = readCount(properties, "images");
  if (declared === 1) return [["Z", images > 1 ? images : fullSize.length]];

  // Bio-Formats counts the samples of a colour page as channels.
  const samples = first.planes * first.interleaved;
  const singleDirectory = fullSize.length === 1 && images > 1 && first.planes === 1;
  if (samples > 1 && counts.get("C") === samples && declared === fullSize.length * samples && !singleDirectory) {
    return [...counts.set("C", 1)];
  }
  if (properties.has("images") && images !== declared) {
    throw damaged(`its ${DECLARED_BY} declares ${images} images, but channels, slices and frames for ${declared}`);
  }
  return [...counts];
}

async function readLengths(
  properties: Properties,
  { fullSize }: TiffFile,
  hasDepth: boolean,
): Promise<Stack["lengths"]> {
  const { X, Y } = await readResolution(fullSize[0], properties.get("unit"));
  // As in ImageJ, a size that is not stated is 1, and a stack taken downwards has no negative spacing.
  const depth = Math.abs(Number(properties.get("spacing"))) || (hasDepth ? 1 : undefined);
  return {
    Z: { value: depth, unit: properties.get("zunit") ?? X.unit },
    Y: { value: Y.value ?? 1, unit: properties.get("yunit") ?? X.unit },
    X: { value: X.value ?? 1, unit: X.unit },
  };
}

export async function readImageJStack(file: TiffFile): Promise<Stack> {
  const { fullSize, first } = file;
  const properties = parseProperties(file.description);
  const outer = outerAxes(properties, file);
  const count = sizeOf(outer.map(([, length]) => length));
  const singleDirectory = count > 1 && file.directories.length === 1;
  if (!singleDirectory) checkPageCount(count, fullSize.length, DECLARED_BY);
  const pages = singleDirectory ? followingPages(first, count, DECLARED_BY) : await readAlikePages(fullSize, first);
  const { shape, axes } = stackAxes(outer, first);
  return { pages, shape, axes, lengths: await readLengths(properties, file, axes.includes("Z")) };
}

export function fitsImageJ(image: ImageHeader): boolean {
  // OME-Zarr often has all of T, C and Z, and the place of one of length 1 makes no difference.
  const axes = image.axes.replace(/[TZC]/g, (axis) => (axisLength(image, axis) > 1 ? axis : ""));
  if (/^T?Z?C?YXS$/.test(axes)) return image.dtype === "uint8" && axisLength(image, "S") === 3;
  return /^T?Z?C?YX$/.test(axes) && ["uint8", "uint16", "int16", "float32"].includes(image.dtype);
}

export function describeForImageJ(image: ImageHeader): string {
  const counts = [..."CZT"].map((axis) => [COUNT_KEYS[axis], axisLength(image, axis)] as const);
  const real = counts.filter(([, count]) => count > 1);
  // ImageJ ignores a description without a version. tifffile writes this one too.
  const lines = ["ImageJ=1.11a", `images=${sizeOf(real.map(([, count]) => count))}`];
  lines.push(...real.map(([key, count]) => `${key}=${count}`));
  if (real.length > 1) lines.push("hyperstack=true");
  if (axisLength(image, "C") > 1 && !image.axes.includes("S")) lines.push("mode=grayscale");
  if (image.spacing) lines.push(`unit=${escapeProperty(image.unit ?? NO_UNIT)}`);
  const depth = axisSpacing(image, "Z");
  if (depth !== undefined) lines.push(`spacing=${depth}`);
  return `${lines.join("\n")}\n`;
}

function escapeProperty(text: string): string {
  const toEscape = (character: string) => `\\u${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  return text.replace(/[^ -~]|[\\=]|^ | $/g, toEscape);
}
